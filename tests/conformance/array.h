/* Packed arrays on the host, and the two ways to get one: from text, or from a seed. */
#ifndef TESTS_CONFORMANCE_ARRAY_H
#define TESTS_CONFORMANCE_ARRAY_H

#include <stdio.h>
#include <tandem/tandem.h>

typedef struct array {
    tdm_dtype type;
    int rank;
    int64_t shape[TDM_MAX_RANK];
    int64_t count;
    void *data;     /* to free() */
    bool immediate; /* one double, to be passed as tdm_scalar() */
} array;

/* Whatever allocates in this directory ends the program if it cannot. */
void *checked(void *allocation);

array new_array(tdm_dtype type, int rank, const int64_t *shape);
array array_like(const array *model);
array immediate_array(double value);
size_t bytes_in(const array *a);

/* Reads "[type] [shape]: numbers", where the header is optional and the type defaults to `real`:
 *
 *     "1 2 3"               a vector         "1 2; 3 4"    a matrix     "1 2;"    one row
 *     "i32 2x1x2: 1 2 3 4"  any shape        "0x3:"        no elements  "= 2.5"   an immediate
 *     "f16: #3C00 nan"      16 raw bits
 */
array parse_array(const char *text, tdm_dtype real);

void print_shape(FILE *to, const array *a);
void print_position(FILE *to, const array *a, int64_t i);
void print_element(FILE *to, const array *a, int64_t i);

typedef enum value_kind {
    ORDINARY, /* between -2 and 2 with every digit in use; integers up to 100 */
    POSITIVE, /* between 0.5 and 2 */
    WHOLE,    /* -3 to 3, whose sums are exact in any order */
    PEAKS,    /* negative, with a few equal greatest values far apart */
    LOGITS,   /* between -130 and -70, where exp() underflows in float */
    MASKED,   /* logits, most of them -inf */
    EXTREME,  /* every magnitude, rounding ties, limits, zeros, infinities and NaN */
    SPREAD,   /* magnitudes whose squares mostly overflow or underflow */
    DOMINANT, /* square matrices, whose triangles are well conditioned and positive definite */
    INDICES,  /* below `parameter`, and some -1 */
    CONSTANT, /* `parameter` */
} value_kind;

typedef struct recipe {
    value_kind values;
    double parameter;
    bool hostile; /* adds a few NaN and infinities, or bad indices */
    uint64_t seed;
} recipe;

void generate(array *a, recipe from);

#endif
