/* What the files of Kaldi's format share. */
#ifndef CORE_IO_KALDI_H
#define CORE_IO_KALDI_H

#include "core/io/formats.h"

#define KALDI_MARKER "\0B"
#define BLOCKS_START "<CuBlockMatrix>"
#define BLOCKS_END "</CuBlockMatrix>"

enum { MARKER_BYTES = sizeof KALDI_MARKER - 1 };

/* After any marker. */
format_reader read_kaldi_binary, read_kaldi_text;

/* Adds an entry to the last row of a sparse matrix, whose columns must rise. */
tdm_status add_rising_entry(parcel *p, source *s, int64_t col, double value, tdm_dtype type);

/* Begins a row of a sparse matrix. */
tdm_status add_row(parcel *p, source *s, int64_t cols);

#endif
