/* TDM_CHOLESKY and TDM_SOLVE_TRIANGULAR, on LAPACK and the BLAS.
 *
 * Threads share a batch of small matrices. A large one is cut in two, again and again, so that
 * nearly all of its work is products, which the threads share instead.
 */
#include "backends/common/element.h"
#include "backends/cpu/gemm.h"

#include <cblas.h>
#include <float.h>
#include <lapacke.h>

/* Up to this order, a triangle goes to the libraries whole. */
enum { LEAF = 96 };

/* With fewer lines, a thread would spend its time reading the triangle. */
enum { LEAST_SHARE = 32 };

/* A block of a matrix that lies by columns. Its extents fit an int, as its square fits in memory.
 */
typedef struct block {
    tdm_dtype type;
    char *data;
    int64_t rows, cols, pitch;
} block;

static block matrix_of(const tdm_operand *x, int64_t matrix)
{
    char *data = (char *)x->data + matrix * x->strides[0] * cpu_size_of(x->type);
    return (block){x->type, data, x->shape[1], x->shape[2], x->shape[1]};
}

static block within(block x, int64_t row, int64_t rows, int64_t col, int64_t cols)
{
    return (block){x.type, x.data + (row + col * x.pitch) * cpu_size_of(x.type), rows, cols,
                   x.pitch};
}

static double diagonal_at(block x, int64_t i)
{
    return load_real(x.data, x.type, i * (x.pitch + 1));
}

/* A lower triangle, cut in two. */
typedef struct halves {
    int64_t first, second; /* their orders */
    block top, side, bottom;
} halves;

static halves halve(block x)
{
    int64_t first = round_up(x.rows / 2, CPU_LINE / 4);
    int64_t second = x.rows - first;
    return (halves){first, second, within(x, 0, first, 0, first),
                    within(x, first, second, 0, first), within(x, first, second, first, second)};
}

/* Who does a piece of the work: all threads, or the one that is running a part. */
typedef struct crew {
    const cpu_multiplier *multiplier;
    int part;
} crew;

enum { ALL_THREADS = -1 };

static int count_parts(crew by, int64_t items, double products)
{
    return by.part == ALL_THREADS ? cpu_count_parts(by.multiplier->self, items, products / 4) : 1;
}

/* out -= a b, or a b'. The product itself is its transpose, which lies by rows. */
static void subtract_product(crew by, block out, block a, block b, bool transposed)
{
    const cpu_grid right = {b.data, b.pitch, 1};
    const cpu_product p = {out.type,
                           out.cols,
                           out.rows,
                           a.cols,
                           .alpha = -1,
                           .beta = 1,
                           .out = {out.data, out.pitch, 1},
                           .a = transposed ? cpu_flipped(right) : right,
                           .b = {a.data, a.pitch, 1}};
    if (by.part == ALL_THREADS)
        gemm_run(by.multiplier, &p);
    else
        gemm_run_part(by.multiplier, &p, by.part);
}

/* ---- Solving t y = x from the left, or y t' = x from the right, in place ---- */

typedef struct solving {
    const cpu_multiplier *multiplier;
    block t, x;
    bool from_left;
} solving;

/* Some of the independent lines of x. */
static block lines_of(block x, bool from_left, int64_t first, int64_t count)
{
    return from_left ? within(x, 0, x.rows, first, count) : within(x, first, count, 0, x.cols);
}

static void solve_leaf(block t, block all, bool from_left)
{
    enum { MOST_AT_ONCE = 1 << 30 };
    enum CBLAS_SIDE side = from_left ? CblasLeft : CblasRight;
    enum CBLAS_TRANSPOSE transpose = from_left ? CblasNoTrans : CblasTrans;
    int64_t lines = from_left ? all.cols : all.rows;
    int host_threads = gemm_enter_blas();

    for (int64_t first = 0; first < lines; first += MOST_AT_ONCE) {
        block x = lines_of(all, from_left, first, smaller(lines - first, MOST_AT_ONCE));
        if (x.type == TDM_F32)
            cblas_strsm(CblasColMajor, side, CblasLower, transpose, CblasNonUnit, (int)x.rows,
                        (int)x.cols, 1, (float *)t.data, (int)t.pitch, (float *)x.data,
                        (int)x.pitch);
        else
            cblas_dtrsm(CblasColMajor, side, CblasLower, transpose, CblasNonUnit, (int)x.rows,
                        (int)x.cols, 1, (double *)t.data, (int)t.pitch, (double *)x.data,
                        (int)x.pitch);
    }
    gemm_leave_blas(host_threads);
}

static cpu_task solve_lines;

/* Threads that take lines of their own never wait for each other. With few lines, they share the
 * products instead. */
static void solve(crew by, block t, block x, bool from_left)
{
    int64_t lines = from_left ? x.cols : x.rows;
    int parts = count_parts(by, lines, (double)lines * (double)(t.rows * t.rows));
    if (parts > 1 && (t.rows <= LEAF || lines / parts >= LEAST_SHARE)) {
        cpu_run_parts(by.multiplier->self, parts, lines, solve_lines,
                      &(solving){by.multiplier, t, x, from_left});
        return;
    }
    if (t.rows <= LEAF) {
        solve_leaf(t, x, from_left);
        return;
    }

    halves h = halve(t);
    block early = lines_of(x, !from_left, 0, h.first);
    block late = lines_of(x, !from_left, h.first, h.second);
    solve(by, h.top, early, from_left);
    subtract_product(by, late, from_left ? h.side : early, from_left ? early : h.side, !from_left);
    solve(by, h.bottom, late, from_left);
}

static void solve_lines(const void *context, cpu_part part)
{
    const solving *s = context;
    solve((crew){s->multiplier, part.index}, s->t,
          lines_of(s->x, s->from_left, part.first, part.end - part.first), s->from_left);
}

/* ---- Factoring ---- */

static void subtract_square_by_blas(block out, block a)
{
    int host_threads = gemm_enter_blas();
    if (out.type == TDM_F32)
        cblas_ssyrk(CblasColMajor, CblasLower, CblasNoTrans, (int)a.rows, (int)a.cols, -1,
                    (float *)a.data, (int)a.pitch, 1, (float *)out.data, (int)out.pitch);
    else
        cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, (int)a.rows, (int)a.cols, -1,
                    (double *)a.data, (int)a.pitch, 1, (double *)out.data, (int)out.pitch);
    gemm_leave_blas(host_threads);
}

/* out -= a a', in the lower triangle of the columns from `first` to before `end`. */
static void subtract_square(crew by, block out, block a, int64_t first, int64_t end)
{
    int64_t width = end - first, below = out.rows - end;
    block square = within(out, first, width, first, width);
    block upper = within(a, first, width, 0, a.cols);
    if (below > 0)
        subtract_product(by, within(out, end, below, first, width),
                         within(a, end, below, 0, a.cols), upper, true);

    if (width <= LEAF || !by.multiplier->kernels) {
        subtract_square_by_blas(square, upper);
        return;
    }
    subtract_square(by, square, upper, 0, halve(square).first);
    subtract_square(by, square, upper, halve(square).first, width);
}

typedef struct squaring {
    const cpu_multiplier *multiplier;
    block out, a;
    int parts;
} squaring;

/* Where a part's columns start, if each part is to have as much of the triangle. */
static int64_t first_column(const squaring *s, int part)
{
    double rest = (double)s->out.rows * sqrt(1 - (double)part / s->parts);
    return smaller(s->out.rows, round_up(s->out.rows - (int64_t)rest, CPU_LINE / 8));
}

static void subtract_share(const void *context, cpu_part part)
{
    const squaring *s = context;
    int64_t first = first_column(s, part.index), end = first_column(s, part.index + 1);
    if (first < end)
        subtract_square((crew){s->multiplier, part.index}, s->out, s->a, first, end);
}

static bool factor_leaf(block a)
{
    int order = (int)a.rows;
    int host_threads = gemm_enter_blas();
    lapack_int failure =
        a.type == TDM_F32
            ? LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'L', order, (float *)a.data, (int)a.pitch)
            : LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', order, (double *)a.data, (int)a.pitch);
    gemm_leave_blas(host_threads);

    /* OpenBLAS lets a NaN through. */
    for (int col = 0; col < order; col++)
        failure |= !(diagonal_at(a, col) > 0 && diagonal_at(a, col) < INFINITY);
    return !failure;
}

static bool factor(crew by, block a)
{
    if (a.rows <= LEAF)
        return factor_leaf(a);

    halves h = halve(a);
    if (!factor(by, h.top))
        return false;
    solve(by, h.top, h.side, false);
    int parts = count_parts(by, h.second, (double)h.first * (double)(h.second * h.second) / 2);
    cpu_run_parts(by.multiplier->self, parts, parts, subtract_share,
                  &(squaring){by.multiplier, h.bottom, h.side, parts});
    return factor(by, h.bottom);
}

/* ---- Batches ---- */

typedef struct batch_job {
    const tdm_layer *self;
    const tdm_call *call;
    const cpu_multiplier *multiplier;
    bool shares_batch; /* and not the work on each matrix */
} batch_job;

static bool solve_if_regular(crew by, block t, block x)
{
    double least_normal = t.type == TDM_F32 ? FLT_MIN : DBL_MIN;
    for (int64_t i = 0; i < t.rows; i++)
        if (fabs(diagonal_at(t, i)) < least_normal)
            return false;
    solve(by, t, x, true);
    return true;
}

static void run_matrices(const void *context, cpu_part part)
{
    const batch_job *job = context;
    const tdm_operand *operands = job->call->operands;
    const crew by = {job->multiplier, job->shares_batch ? part.index : ALL_THREADS};

    for (int64_t i = part.first; i < part.end; i++) {
        block out = matrix_of(&operands[0], i);
        if (job->call->primitive == TDM_CHOLESKY
                ? factor(by, out)
                : solve_if_regular(by, matrix_of(&operands[1], i), out))
            continue;

        cpu_note_bad_index(job->self, i);
        for (int64_t at = 0; at < out.rows * out.cols; at++)
            store_real(out.data, out.type, at, NAN);
    }
}

static tdm_status run_batch(tdm_layer *self, const tdm_call *call, tdm_fault_kind fault)
{
    const tdm_operand *out = &call->operands[0];
    int64_t batch = out->shape[0];
    int64_t order = out->shape[1];
    cpu_multiplier multiplier = {.self = self};
    const batch_job job = {self, call, &multiplier, .shares_batch = order <= LEAF && batch > 1};
    int parts = 1;
    gemm_silence_blas_pool();

    cpu_product largest = {out->type, out->shape[2], order, .k = order};
    if (job.shares_batch) {
        parts = (int)smaller(batch, gemm_count_parts(self, &largest, batch));
    } else {
        tdm_status status =
            gemm_prepare(self, &multiplier, &largest, gemm_count_parts(self, &largest, 1));
        if (status != TDM_OK)
            return status;
    }
    cpu_run_parts(self, parts, batch, run_matrices, &job);
    cpu_raise_fault(self, call, fault, batch);
    return TDM_OK;
}

tdm_status cpu_cholesky(tdm_layer *self, const tdm_call *call)
{
    return run_batch(self, call, TDM_FAULT_INDEFINITE);
}

tdm_status cpu_solve_triangular(tdm_layer *self, const tdm_call *call)
{
    return run_batch(self, call, TDM_FAULT_SINGULAR);
}
