/* The formats. Each is seen by its first bytes, read into a parcel, and written from one. A writer
 * refuses what it must before its first byte. */
#ifndef CORE_IO_FORMATS_H
#define CORE_IO_FORMATS_H

#include "core/io/parcel.h"
#include "core/io/scan.h"

typedef tdm_status format_reader(parcel *p, source *s, const tdm_load_options *options);
typedef tdm_status format_writer(sink *s, parcel *p, const tdm_save_options *options);

/* The type in which to read numbers from text that names none. */
static inline tdm_dtype text_type(const tdm_load_options *options)
{
    return options->type == TDM_F32 ? TDM_F32 : TDM_F64;
}

bool sees_npy(source *s);
format_reader read_npy;
format_writer write_npy;

bool sees_market(source *s);
format_reader read_market;
format_writer write_market;

bool sees_bmat(source *s);
format_reader read_bmat;
format_writer write_bmat;

/* Where a Kaldi object stands. Only the first of several in a binary stream has the marker. */
typedef enum kaldi_place { KALDI_FIRST, KALDI_AFTER_BINARY, KALDI_IN_TABLE } kaldi_place;

/* Whether one begins so far ahead. Integers in text have no sign to be told by. */
bool sees_kaldi(source *s, size_t distance);
tdm_status read_kaldi(parcel *p, source *s, const tdm_load_options *options, kaldi_place place);
tdm_status write_kaldi(sink *s, parcel *p, const tdm_save_options *options, kaldi_place place);

/* Of a packed matrix with so many values, or -1 if there is none. */
int64_t packed_order(int64_t count);

#endif
