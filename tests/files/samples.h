/* Small files of every form, spelt out from each format's description. */
#ifndef TESTS_FILES_SAMPLES_H
#define TESTS_FILES_SAMPLES_H

#include "tests/files/objects.h"

typedef struct sample {
    const char *name;     /* its extension gives the format */
    const char *spelling; /* for spelt() */
    const char *holds;    /* as described() */
    enum {
        TEXT = 1,
        WRITTEN = 2, /* saving what it holds gives these bytes */
    } traits;
    tdm_save_options how; /* beyond `text` */
} sample;

extern const sample samples[];
extern const int sample_count;

/* How files begin. A .npy file gives the length of its header. */
#define NPY(length) "`93`NUMPY`01 00 h" #length "`"
#define HEADER(descr, fortran, shape)                                                              \
    "{'descr': '" descr "', 'fortran_order': " fortran ", 'shape': " shape "}\n"
#define MTX "%%MatrixMarket matrix "

#endif
