/* The inner loops, as tables: one for each instruction set and working type.
 *
 * Kernels run on the calling thread, need no alignment beyond the element's, and touch nothing past
 * the counts that they are given. Strides are in elements.
 */
#ifndef BACKENDS_CPU_KERNELS_KERNELS_H
#define BACKENDS_CPU_KERNELS_KERNELS_H

#include "backends/common/cuts.h"

#include <math.h>
#include <tandem/call.h>

/* For functions that must be inlined, so that their constant arguments fold away. */
#define INLINE static inline __attribute__((always_inline))

/* Bytes in a cache line, which is also the widest vector. */
enum { CPU_LINE = 64 };

/* A chain of operations runs on a strip of this many vectors at a time. */
enum { CPU_STRIP_VECTORS = 8, CPU_STRIP_BYTES = CPU_STRIP_VECTORS * CPU_LINE };

/* Packed values of the working type. */
typedef struct cpu_values {
    const void *data;
    bool uniform;  /* `data` is one line of equal values that stands for any number of them */
    bool fleeting; /* `data` has only the strip that a chain is working on */
} cpu_values;

/* Rows and columns of elements, anywhere in memory. */
typedef struct cpu_grid {
    void *data;
    int64_t row_stride;
    int64_t col_stride;
} cpu_grid;

static inline cpu_grid cpu_flipped(cpu_grid grid)
{
    return (cpu_grid){grid.data, grid.col_stride, grid.row_stride};
}

/* One step of a chain. `out` may be one of the arguments. */
typedef struct cpu_operation {
    tdm_opcode opcode;
    bool fleeting;      /* `out` has room for one strip */
    bool streams;       /* `out` is better written past the caches */
    void *out;          /* NULL if only the next step needs the result */
    cpu_values x, y, z; /* no data where unused, or for an x that is the previous step's result */
    const void *x_factor, *y_factor; /* for + - * /: uniform lines that scale them first, or NULL */
    const void *ahead;               /* as many values to fetch meanwhile, or NULL */
} cpu_operation;

/* The leaders so far, in a search of several lines for their greatest values. */
typedef struct cpu_leaders {
    void *values;
    int64_t *positions;
} cpu_leaders;

/* Whether a later value takes the lead: the first NaN wins, and else the first of equals. */
static inline bool cpu_beats(double challenger, double leader)
{
    return !(challenger <= leader) & !isnan(leader);
}

/* Random values are made in batches that start at a multiple of this position. */
enum { CPU_RANDOM_BATCH = 32 };

typedef struct cpu_draw {
    uint64_t seed;
    uint64_t number;
    double parameters[2]; /* low and high, or mean and standard deviation */
} cpu_draw;

typedef void cpu_generator(void *out, const cpu_draw *draw, int64_t first_batch, int64_t batches);

/* out = alpha a b + beta out, where a is m x k, b is k x n and `out` is row-major. */
typedef struct cpu_product {
    tdm_dtype type;
    int64_t m, n, k;
    double alpha, beta;
    cpu_grid out, a, b;
} cpu_product;

typedef struct cpu_indices {
    const void *data;
    bool wide; /* TDM_I64, and not TDM_I32 */
} cpu_indices;

/* The same where a is sparse. `out` and b have packed rows of `width`. */
typedef struct cpu_sparse_product {
    const int32_t *offsets;
    cpu_indices indices;
    const void *values;
    int64_t entries, width;
    double alpha, beta;
    cpu_grid out, b;
    bool streams; /* past the caches; the rows of `out` are then whole lines */
} cpu_sparse_product;

/* The operands of TDM_SAMPLED_GEMM. */
typedef struct cpu_sampled_product {
    void *out;
    cpu_indices rows, cols;
    cpu_grid a, b;
    int64_t k;
    double alpha, beta;
} cpu_sampled_product;

/* The grids that one tap of a window joins. */
typedef struct cpu_tap {
    int64_t rows, cols;
    cpu_grid to, from;
    cpu_grid leaders; /* of int32_t: the number of the tap that leads each window, or -1 */
    int32_t number;
} cpu_tap;

typedef struct cpu_isa cpu_isa;

typedef struct cpu_kernels {
    const cpu_isa *isa;
    tdm_dtype type;
    int64_t size; /* of an element */

    void (*operate)(const cpu_operation *chain, int length, int64_t count);
    void (*convert_from)(void *out, const void *in, tdm_dtype in_type, int64_t count);
    void (*convert_to)(void *out, tdm_dtype out_type, const void *in, int64_t count);

    /* These fill one line: with *value, and with the x for which `opcode` of x and y is y. */
    void (*spread)(void *line, const void *value);
    void (*identity)(void *line, tdm_opcode opcode);

    /* Folds each packed row to one value, pairwise, by TDM_OP_ADD, _MAXIMUM or _MINIMUM. */
    void (*fold_rows)(tdm_opcode opcode, void *out, const void *in, int64_t rows, int64_t cols);

    /* The rest are for floating types only, and take packed rows. */

    /* out[i, j] = exp(in[i, j] - values[i]), in[i, j] - values[i], and in[i, j] * values[i]. */
    void (*exponentiate_rows)(void *out, const void *in, const void *values, int64_t rows,
                              int64_t cols);
    void (*shift_rows)(void *out, const void *in, const void *values, int64_t rows, int64_t cols);
    void (*scale_rows)(void *out, const void *in, const void *values, int64_t rows, int64_t cols);

    /* Each row, or each column, continues a line from position `start`. */
    void (*argmax_rows)(cpu_leaders leaders, const void *in, int64_t rows, int64_t cols,
                        int64_t start);
    void (*argmax_columns)(cpu_leaders leaders, const void *in, int64_t rows, int64_t cols,
                           int64_t start);

    /* The first position of a NaN or of a value above `threshold`, or else `count`. */
    int64_t (*find_above)(const void *in, int64_t count, double threshold);

    /* `a` is row-major, and b comes as panels: k packed rows of `panel_width` columns each. */
    void (*multiply_panels)(const cpu_product *product, const void *panels);
    int64_t panel_width;

    /* Adds a row to each of a finished product's, and perhaps keeps only the positive part. */
    void (*add_bias)(const cpu_product *product, const void *bias, bool rectifies);

    /* Stores the rows that end between two cuts, without any entries before the first. */
    void (*multiply_sparse)(const cpu_sparse_product *product, row_cut from, row_cut to);
    void (*multiply_sampled)(const cpu_sampled_product *product, int64_t first, int64_t end);

    /* to += from: everywhere, and where the tap leads. The third lets `from` take the lead. */
    void (*add_tap)(const cpu_tap *tap);
    void (*add_leading_tap)(const cpu_tap *tap);
    void (*contest_tap)(const cpu_tap *tap);

    cpu_generator *uniform;
    cpu_generator *normal;
} cpu_kernels;

struct cpu_isa {
    const char *name;
    int vector_bytes;
    const cpu_kernels *f32, *f64, *i64;

    /* Copies elements of `size` bytes. */
    void (*move)(const cpu_grid *to, const cpu_grid *from, int64_t rows, int64_t cols,
                 int64_t size);

    /* Copies past the caches. Other threads may not see the bytes until this one calls fence(). */
    void (*stream)(void *to, const void *from, int64_t bytes);
    void (*fence)(void);
};

extern const cpu_isa cpu_avx512, cpu_avx2, cpu_portable;

static inline cpu_values cpu_array(const void *data)
{
    return (cpu_values){.data = data};
}

static inline cpu_values cpu_uniform_line(const void *line)
{
    return (cpu_values){line, .uniform = true};
}

/* Uniform values of a floating type, kept in `line`. */
static inline cpu_values cpu_constant(const cpu_kernels *kernels, void *line, double value)
{
    kernels->convert_from(line, &value, TDM_F64, 1);
    kernels->spread(line, line);
    return cpu_uniform_line(line);
}

/* Every field is named, since compilers clear a struct this large by an instruction that is slow to
 * start. */
static inline cpu_operation cpu_step(tdm_opcode opcode, void *out, cpu_values x, cpu_values y,
                                     const void *ahead)
{
    return (cpu_operation){opcode, false, false, out, x, y, {NULL, false, false},
                           NULL,   NULL,  ahead};
}

/* out = x `opcode` y, for `count` values. */
static inline void cpu_apply(const cpu_kernels *kernels, tdm_opcode opcode, void *out, cpu_values x,
                             cpu_values y, int64_t count)
{
    const cpu_operation step = cpu_step(opcode, out, x, y, NULL);
    kernels->operate(&step, 1, count);
}

#endif
