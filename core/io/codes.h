/* Kaldi's compressed matrices. Every rounding is Kaldi's, so that the bytes and values are too. */
#ifndef CORE_IO_CODES_H
#define CORE_IO_CODES_H

#include "core/list.h"

enum { KNOTS = 4 }; /* of a column, each a uint16_t */

/* As it lies in a file. */
typedef struct codes_header {
    float low, range;
    int32_t rows, cols;
} codes_header;

typedef struct codes {
    tdm_compression form; /* TDM_COMPRESS_QUARTILES, _16_BITS or _8_BITS */
    codes_header header;
    list payload; /* as it lies in a file */
} codes;

size_t payload_bytes(const codes *c);

/* The values are row-major. Encoding needs the header's extents, and takes any method. */
void decode_values(float *values, const codes *c);
tdm_status encode_values(codes *c, const float *values, tdm_compression method);

#endif
