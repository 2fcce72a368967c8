/* One thread's product on OpenBLAS. Its own pool would fight OpenMP's for the cores, at many times
 * the cost, so it is held to the calling thread. */
#include "backends/common/element.h"
#include "backends/cpu/gemm.h"

#include <cblas.h>
#include <limits.h>
#include <omp.h>

/* The setting is the whole process's, so the host may have changed it since the last call. */
void gemm_silence_blas_pool(void)
{
    if (openblas_get_parallel() == OPENBLAS_THREAD && openblas_get_num_threads() != 1)
        openblas_set_num_threads(1);
}

/* An OpenBLAS that is built on OpenMP follows this thread's setting, which is the host's. */
int gemm_enter_blas(void)
{
    int host_threads = omp_get_max_threads();
    omp_set_num_threads(1);
    return host_threads;
}

void gemm_leave_blas(int host_threads)
{
    omp_set_num_threads(host_threads);
}

/* A matrix as BLAS takes it. The stride between the lines of a matrix that has only one is unused,
 * and is replaced by one that fits an int. */
typedef struct blas_matrix {
    enum CBLAS_TRANSPOSE transpose;
    int leading;
} blas_matrix;

static blas_matrix describe(cpu_grid grid, int64_t rows, int64_t cols)
{
    if (grid.col_stride == 1)
        return (blas_matrix){CblasNoTrans, (int)(rows > 1 ? grid.row_stride : cols)};
    return (blas_matrix){CblasTrans, (int)(cols > 1 ? grid.col_stride : rows)};
}

static void call_gemm(const cpu_product *p)
{
    blas_matrix a = describe(p->a, p->m, p->k);
    blas_matrix b = describe(p->b, p->k, p->n);
    blas_matrix out = describe(p->out, p->m, p->n);

    if (p->type == TDM_F32)
        cblas_sgemm(CblasRowMajor, a.transpose, b.transpose, (int)p->m, (int)p->n, (int)p->k,
                    (float)p->alpha, p->a.data, a.leading, p->b.data, b.leading, (float)p->beta,
                    p->out.data, out.leading);
    else
        cblas_dgemm(CblasRowMajor, a.transpose, b.transpose, (int)p->m, (int)p->n, (int)p->k,
                    p->alpha, p->a.data, a.leading, p->b.data, b.leading, p->beta, p->out.data,
                    out.leading);
}

/* For n == 1, where gemm would pack all of a to use it once. */
static void call_gemv(cpu_product p)
{
    blas_matrix a = describe(p.a, p.m, p.k);
    int rows = (int)(a.transpose == CblasTrans ? p.k : p.m);
    int cols = (int)(a.transpose == CblasTrans ? p.m : p.k);
    int b_step = p.k > 1 ? (int)p.b.row_stride : 1;
    int out_step = p.m > 1 ? (int)p.out.row_stride : 1;

    /* gemv applies beta through scal, which in some releases keeps a NaN. */
    for (int64_t row = 0; p.beta == 0 && row < p.m; row++)
        store_real(p.out.data, p.type, row * out_step, 0);

    if (p.type == TDM_F32)
        cblas_sgemv(CblasRowMajor, a.transpose, rows, cols, (float)p.alpha, p.a.data, a.leading,
                    p.b.data, b_step, (float)p.beta, p.out.data, out_step);
    else
        cblas_dgemv(CblasRowMajor, a.transpose, rows, cols, p.alpha, p.a.data, a.leading, p.b.data,
                    b_step, p.beta, p.out.data, out_step);
}

static void call_blas(const cpu_product *p)
{
    if (p->n == 1)
        call_gemv(*p);
    else if (p->m == 1)
        call_gemv(gemm_transposed(p));
    else
        call_gemm(p);
}

/* How much of a dimension with these two strides BLAS can take at once, its sizes being ints. */
static int64_t reach(int64_t stride, int64_t other_stride)
{
    return larger(stride, other_stride) > INT_MAX ? 1 : 1 << 30;
}

void gemm_by_blas(const cpu_product *p)
{
    int64_t rows = reach(p->out.row_stride, p->a.row_stride);
    int64_t cols = reach(p->out.col_stride, p->b.col_stride);
    int64_t terms = reach(p->a.col_stride, p->b.row_stride);

    int host_threads = gemm_enter_blas();

    for (int64_t row = 0; row < p->m; row += rows) {
        for (int64_t col = 0; col < p->n; col += cols) {
            cpu_product block = gemm_cols(gemm_rows(*p, row, rows), col, cols);
            for (int64_t term = 0; term < p->k; term += terms) {
                cpu_product piece = gemm_terms(block, term, terms);
                call_blas(&piece);
            }
        }
    }
    gemm_leave_blas(host_threads);
}
