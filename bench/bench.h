/* The benchmark's cases, and what is done with one. To add a case, add a row to cases.c, its
 * counterpart to each peer_*.py, and its targets to targets.py. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <tandem/tandem.h>

enum { MAX_OPERANDS = 14, MOST_CASES = 64 };
enum { FULL_SIDE = 8192 }; /* of the square matrix X, by which the cases are sized */

/* What an operand holds at the start. */
enum fill {
    POISON,   /* NaN, or -1 in an integer type: a result that is left unwritten shows */
    NORMAL,   /* standard normal */
    POSITIVE, /* the magnitude of that */
    SMALL,    /* standard normal over 32, as a network's first weights */
    ZEROS,    /* which are also a generator, with the seed 0 */
    INDEX,    /* uniform over the extent `bound` */
    WORD,     /* bound u^4 for uniform u, which is Zipf's law to the power 3/4 */
    DEFINITE, /* symmetric and positive definite */
};

/* Where a square sparse matrix has its entries. Their values are standard normal. */
enum pattern {
    NO_PATTERN,
    STENCIL,   /* five points, on a grid with a quarter of the side of X */
    POWER_LAW, /* at (n u^4, n v^4) for uniform u and v, where X has 64 n elements */
};

enum { DRAWS_PER_ROW = 16 }; /* of the power law, on average. Repeated positions add up. */

/* Extents are named by letters: r and c for the rows and columns of the case's matrix, k for an
 * extent as long as r that is never sampled, h and w for the sides of an image, v for a vocabulary
 * or a network's classes, u for its hidden units, p for all its parameters, and digits. */
struct operand {
    const char *shape;
    enum fill fill;
    tdm_dtype type;
    char bound;
    bool is_read_twice; /* by any method, since it does not fit a cache */
};

/* A matrix with a square image for each element: a batch of rows, and a column for each channel. */
struct images {
    int64_t batch; /* where X has its full side */
    int64_t channels, side;
};

/* Three dense layers. The case's matrix is a batch of their input. */
struct network {
    int64_t batch, inputs, units, classes;
};

struct bench_case;

struct operands {
    tdm_tensor dense[MAX_OPERANDS];
    tdm_sparse sparse;
    tdm_recording recording;
};

/* Makes the call once, and judges it. If the result is wrong, says so on standard error. */
typedef bool verifier(tdm_context *reference, const struct bench_case *c,
                      const struct operands *operands);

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
    int64_t vocabulary;     /* the matrix then has the side of X for its rows, and `width` */
    struct network network; /* which has no odd neighbour */

    const char *cuda_option; /* that the case needs; no other back end runs it */
    int16_t calls;           /* in a timed batch, where that is fixed */
    bool heats;              /* it meets a GPU's limit on power, which takes a while to act */

    /* A sparse case has these in place of `call`. Its dense matrices have a row for each of the
     * pattern's, so an odd width is a column less of work. */
    enum pattern pattern;
    tdm_status (*sparse_call)(const tdm_tensor *operands, tdm_sparse matrix);

    uint8_t private_operands; /* at the end, which the peers have no use for */
    bool is_replayed;         /* the call is recorded, and what is timed is its replay */

    /* The reference repeats one position in every `stride` of the extent `sampled`, along which the
     * work must be independent. With no such extent it repeats everything. */
    char sampled;
    bool coupled; /* the work is not independent: all is repeated, and the sample compared */
    int stride;
    double tolerance; /* as a share of an output's greatest magnitude */

    /* Where the reference cannot repeat a sample. */
    verifier *verify;
};

struct size {
    int64_t rows, cols;
    int64_t grid_height, grid_width; /* of a stencil or an image */
    int64_t vocabulary, units;
};

/* cases.c. The table ends with a row that has no name. */
extern const struct bench_case bench_cases[MOST_CASES];
tdm_status call_case(const struct bench_case *c, const struct operands *operands);

/* operands.c */
struct size case_size(const struct bench_case *c, int64_t side, bool odd);
int64_t extent(struct size size, char letter);
int operand_count(const struct bench_case *c);
int sampled_axis(const struct bench_case *c, int operand); /* or -1 */
struct operands make_operands(tdm_context *ctx, const struct bench_case *c, struct size size);
void record_call(const struct bench_case *c, struct operands *operands); /* if it is replayed */
void free_operands(const struct bench_case *c, const struct operands *operands);

/* patterns.c */
void draw_power_law(tdm_context *ctx, tdm_tensor out, tdm_tensor rng, int64_t order);
tdm_sparse make_sparse(tdm_context *ctx, enum pattern pattern, struct size size);

/* check.c. The first serves any case: it uses `verify`, or repeats a sample on the reference. */
verifier agrees_with, is_normal, is_factor;

/* One position of an axis in every `stride`, counting back from the last. */
tdm_tensor thin_out(tdm_tensor t, int axis, int64_t stride);
tdm_tensor copy_to(tdm_context *ctx, tdm_tensor t);

/* `expected` is on the reference. A NaN in either is a miss. */
bool is_near(const struct bench_case *c, int operand, tdm_tensor seen, tdm_tensor expected);

/* measure.c */
struct measurement {
    double seconds;
    int64_t bytes;                  /* the least that a call moves */
    int64_t memory;                 /* of the operands and the scratch space */
    int64_t scratch, scratch_limit; /* in bytes */
    int64_t allocations;            /* from the back end, once the calls repeat */
};

struct measurement measure(tdm_context *ctx, const struct bench_case *c, struct size size);

#endif
