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
#include <string.h>

/* Up to this order, a triangle goes to the libraries whole. */
enum { LEAF = 96 };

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

/* out -= a b, or a b'. The product itself is its transpose, which lies by rows. */
static void subtract_product(const cpu_multiplier *by, block out, block a, block b, bool transposed)
{
    cpu_grid right = {b.data, b.pitch, 1};
    gemm_run(by, &(cpu_product){out.type,
                                out.cols,
                                out.rows,
                                a.cols,
                                -1,
                                1,
                                {out.data, out.pitch, 1},
                                transposed ? cpu_flipped(right) : right,
                                {a.data, a.pitch, 1}});
}

/* ---- Solving t y = x from the left, or y t' = x from the right, in place ---- */

typedef struct solving {
    block t, x;
    bool from_left;
} solving;

/* The items are the independent lines of x. */
static void solve_lines(const void *context, cpu_part part)
{
    enum { MOST_AT_ONCE = 1 << 30 };
    const solving *s = context;
    enum CBLAS_SIDE side = s->from_left ? CblasLeft : CblasRight;
    enum CBLAS_TRANSPOSE transpose = s->from_left ? CblasNoTrans : CblasTrans;
    int host_threads = gemm_enter_blas();

    for (int64_t first = part.first; first < part.end; first += MOST_AT_ONCE) {
        int64_t count = least(part.end - first, MOST_AT_ONCE);
        block x = s->from_left ? within(s->x, 0, s->x.rows, first, count)
                               : within(s->x, first, count, 0, s->x.cols);
        if (x.type == TDM_F32)
            cblas_strsm(CblasColMajor, side, CblasLower, transpose, CblasNonUnit, (int)x.rows,
                        (int)x.cols, 1, (float *)s->t.data, (int)s->t.pitch, (float *)x.data,
                        (int)x.pitch);
        else
            cblas_dtrsm(CblasColMajor, side, CblasLower, transpose, CblasNonUnit, (int)x.rows,
                        (int)x.cols, 1, (double *)s->t.data, (int)s->t.pitch, (double *)x.data,
                        (int)x.pitch);
    }
    gemm_leave_blas(host_threads);
}

/* With no multiplier, stays on this thread. */
static void solve(const cpu_multiplier *by, block t, block x, bool from_left)
{
    int64_t lines = from_left ? x.cols : x.rows;
    if (!by || t.rows <= LEAF) {
        double work = (double)lines * (double)(t.rows * t.rows) / 4;
        cpu_run_parts(by ? by->self : NULL, by ? cpu_count_parts(by->self, lines, work) : 1, lines,
                      solve_lines, &(solving){t, x, from_left});
        return;
    }

    halves h = halve(t);
    block early = from_left ? within(x, 0, h.first, 0, lines) : within(x, 0, lines, 0, h.first);
    block late =
        from_left ? within(x, h.first, h.second, 0, lines) : within(x, 0, lines, h.first, h.second);
    solve(by, h.top, early, from_left);
    subtract_product(by, late, from_left ? h.side : early, from_left ? early : h.side, !from_left);
    solve(by, h.bottom, late, from_left);
}

/* ---- Factoring ---- */

/* out -= a a', in the lower triangle. Above it, only the leaves are written, and are cleared later.
 */
static void subtract_square(const cpu_multiplier *by, block out, block a)
{
    if (out.rows <= LEAF) {
        subtract_product(by, out, a, a, true);
        return;
    }
    halves h = halve(out);
    block upper = within(a, 0, h.first, 0, a.cols);
    block lower = within(a, h.first, h.second, 0, a.cols);
    subtract_square(by, h.top, upper);
    subtract_product(by, h.side, lower, upper, true);
    subtract_square(by, h.bottom, lower);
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
    for (int col = 0; col < order; col++) {
        failure |= !(diagonal_at(a, col) > 0 && diagonal_at(a, col) < INFINITY);
        memset(within(a, 0, col, col, 1).data, 0, col * cpu_size_of(a.type));
    }
    return !failure;
}

static bool factor(const cpu_multiplier *by, block a)
{
    if (a.rows <= LEAF)
        return factor_leaf(a);

    halves h = halve(a);
    if (!factor(by, h.top))
        return false;
    solve(by, h.top, h.side, false);
    subtract_square(by, h.bottom, h.side);
    return factor(by, h.bottom);
}

/* ---- Batches ---- */

typedef struct batch_job {
    const tdm_layer *self;
    const tdm_call *call;
    const cpu_multiplier *multiplier; /* NULL where the threads share the batch */
} batch_job;

static bool solve_if_regular(const cpu_multiplier *by, block t, block x)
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

    for (int64_t i = part.first; i < part.end; i++) {
        block out = matrix_of(&operands[0], i);
        if (job->call->primitive == TDM_CHOLESKY
                ? factor(job->multiplier, out)
                : solve_if_regular(job->multiplier, matrix_of(&operands[1], i), out))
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
    batch_job job = {self, call, NULL};
    cpu_multiplier multiplier;
    int parts = 1;
    gemm_silence_blas_pool();

    cpu_product largest = {out->type, out->shape[2], order, .k = order};
    if (order <= LEAF && batch > 1) {
        parts = (int)least(batch, gemm_count_parts(self, &largest, batch));
    } else {
        job.multiplier = &multiplier;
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
