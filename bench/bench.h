/* The benchmark's cases, and what is done with one. To add a case, add a row to cases.c, its
 * counterpart to each peer_*.py, and its targets to report.py. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <tandem/tandem.h>

enum { MAX_OPERANDS = 9 };
enum { FULL_SIDE = 8192 }; /* of the square matrix X, by which the cases are sized */

/* What an operand holds at the start. */
enum fill {
    POISON,   /* NaN, or -1 in an integer type: a result that is left unwritten shows */
    NORMAL,   /* standard normal */
    POSITIVE, /* the magnitude of that */
    INDEX,    /* uniform over the extent `bound` */
    WORD,     /* bound u^4 for uniform u, which is Zipf's law to the power 3/4 */
    DEFINITE, /* symmetric and positive definite */
    GENERATOR,
};

/* Where a square sparse matrix has its entries. Their values are standard normal. */
enum pattern {
    NO_PATTERN,
    STENCIL,   /* five points, on a grid with a quarter of the side of X */
    POWER_LAW, /* at (n u^4, n v^4) for uniform u and v, where X has 64 n elements */
    PATTERN_COUNT,
};

enum { DRAWS_PER_ROW = 16 }; /* of the power law, on average. Repeated positions add up. */

/* Extents are named by letters: r and c for the rows and columns of the case's matrix, k for an
 * extent as long as r that is never sampled, h and w for the sides of an image, v for a vocabulary,
 * and digits. */
struct operand {
    const char *shape;
    enum fill fill;
    tdm_dtype type;
    char bound;
};

/* A matrix with a square image for each element: a batch of rows, and a column for each channel. */
struct images {
    int64_t batch; /* where X has its full side */
    int64_t channels, side;
};

/* The matrix is square, with the side of X, unless one of the fields from `side` on sizes it. Its
 * odd neighbour has as many elements, to within a part in a thousand, so their times compare. */
struct bench_case {
    const char *name;
    tdm_status (*call)(const tdm_tensor *operands);
    int outputs; /* they come first */
    struct operand operands[MAX_OPERANDS];

    int64_t side;             /* a side of its own */
    int64_t divisor;          /* a share of the side of X */
    int64_t width, odd_width; /* the elements of X, in rows of this width */
    struct images images;
    int64_t vocabulary; /* the matrix then has the side of X for its rows, and `width` */

    int calls; /* in a timed batch, where that is fixed */

    /* A sparse case has these in place of `call`. Its dense matrices have a row for each of the
     * pattern's, so an odd width is a column less of work. */
    enum pattern pattern;
    tdm_status (*sparse_call)(const tdm_tensor *operands, tdm_sparse matrix);

    /* The reference repeats one position in every `stride` of the extent `sampled`, along which the
     * work must be independent. With no such extent it repeats everything. */
    char sampled;
    bool coupled; /* the work is not independent: all is repeated, and the sample compared */
    int stride;
    double tolerance; /* as a share of an output's greatest magnitude */

    /* Where the reference cannot repeat a sample: judges the operands after one call. */
    bool (*verify)(tdm_context *reference, const struct bench_case *c, const tdm_tensor *operands);
};

struct size {
    int64_t rows, cols;
    int64_t grid_height, grid_width; /* of a stencil or an image */
    int64_t vocabulary;
};

struct operands {
    tdm_tensor dense[MAX_OPERANDS];
    tdm_sparse sparse;
};

/* cases.c. The table ends with a row that has no name. */
extern const struct bench_case bench_cases[];
tdm_status call_case(const struct bench_case *c, const struct operands *operands);

/* operands.c */
struct size case_size(const struct bench_case *c, int64_t side, bool odd);
int64_t extent(struct size size, char letter);
int operand_count(const struct bench_case *c);
int sampled_axis(const struct bench_case *c, int operand); /* or -1 */
tdm_tensor make_operand(tdm_context *ctx, const struct operand *operand, struct size size,
                        tdm_tensor rng);

/* patterns.c */
void draw_power_law(tdm_context *ctx, tdm_tensor out, tdm_tensor rng, int64_t order);
tdm_sparse make_sparse(tdm_context *ctx, enum pattern pattern, struct size size);

/* check.c. Makes the call on `operands` and on a sample of them copied to `reference`. If the two
 * disagree, says so on standard error. */
bool agrees_with(tdm_context *reference, const struct bench_case *c,
                 const struct operands *operands);

/* These serve as `verify`. */
bool is_normal(tdm_context *reference, const struct bench_case *c, const tdm_tensor *operands);
bool is_factor(tdm_context *reference, const struct bench_case *c, const tdm_tensor *operands);

#endif
