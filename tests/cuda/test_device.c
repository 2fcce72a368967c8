/* What only a real GPU can show. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tests/cuda/suite.h"

static double value_of(tdm_tensor t)
{
    double value = NAN;
    tdm_tensor wide = tdm_zeros(ctx, TDM_F64, t.rank, t.shape);
    assert_ok(tdm_copy(wide, t));
    assert_ok(tdm_read(&value, sizeof value, wide));
    return value;
}

static double total_of(tdm_tensor t)
{
    tdm_tensor total = tdm_vector(ctx, TDM_F64, 1);
    assert_ok(tdm_sum(total, t));
    return value_of(total);
}

static tdm_tensor cell(tdm_tensor matrix, int64_t row, int64_t col)
{
    return tdm_slice(tdm_slice(matrix, 0, row, row + 1), 1, col, col + 1);
}

static size_t free_bytes(void)
{
    size_t available = 0;
    size_t total = 0;
    ck_assert_int_eq(cudaMemGetInfo(&available, &total), cudaSuccess);
    return available;
}

START_TEST(shapes_and_scalars_compile_nothing)
{
    assert_shapes_share_kernels("cuda", "");
}
END_TEST

/* Returns its argument if the thread's context is the same after a context's whole life. */
static void *keeps_current_context(void *get_current)
{
    __typeof__(cuCtxGetCurrent) **get = get_current;
    CUcontext before = NULL;
    CUcontext after = NULL;
    tdm_context *own = NULL;
    float value = 3;

    bool ok = (*get)(&before) == CUDA_SUCCESS && tdm_open(&own, "cuda", "") == TDM_OK;
    tdm_tensor x = tdm_matrix(own, TDM_F32, 1, 1);
    ok = ok && tdm_write(x, &value, sizeof value) == TDM_OK && tdm_gemm(x, 1, x, x, 0) == TDM_OK &&
         tdm_read(&value, sizeof value, x) == TDM_OK && value == 9;
    tdm_close(own);
    return ok && (*get)(&after) == CUDA_SUCCESS && after == before ? get_current : NULL;
}

/* This thread has the last GPU current, and each new one has none. */
START_TEST(threads_work_at_once_and_keep_their_current_device)
{
    int count = 0;
    __typeof__(cuCtxGetCurrent) *get = NULL;
    ck_assert_int_eq(cudaGetDeviceCount(&count), cudaSuccess);
    ck_assert_int_eq(cudaSetDevice(count - 1), cudaSuccess);
    ck_assert_int_eq(cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", (void **)&get, 12000,
                                                      cudaEnableDefault, NULL),
                     cudaSuccess);

    pthread_t threads[3];
    for (int i = 0; i < LENGTH_OF(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, keeps_current_context, &get), 0);
    int kept = keeps_current_context(&get) != NULL;
    for (int i = 0; i < LENGTH_OF(threads); i++) {
        void *result = NULL;
        kept += pthread_join(threads[i], &result) == 0 && result;
    }
    ck_assert_int_eq(cudaSetDevice(0), cudaSuccess);
    ck_assert_int_eq(kept, LENGTH_OF(threads) + 1);
}
END_TEST

START_TEST(running_out_of_memory_leaves_the_context_usable)
{
    open_context("cuda", "");
    int64_t bytes = (int64_t)free_bytes() / 5 * 3;
    tdm_tensor first = tdm_vector(ctx, TDM_U8, bytes);
    ck_assert(tdm_valid(first));
    assert_fails(tdm_fill(tdm_vector(ctx, TDM_U8, bytes), 1), TDM_ERR_MEMORY, "out of memory");
    ck_assert_int_eq(cudaPeekAtLastError(), cudaSuccess);

    /* The pool has to give the first back to make room for this. */
    assert_ok(tdm_free(first));
    tdm_tensor second = tdm_vector(ctx, TDM_U8, bytes / 3 * 4);
    assert_ok(tdm_fill(second, 5));
    ck_assert_double_eq(total_of(tdm_slice(second, 0, bytes, bytes + 3)), 15);
}
END_TEST

/* In bytes, which any GPU has room for. */
START_TEST(every_kind_of_generated_kernel_passes_2_to_the_31_elements)
{
    const int64_t rows = 46341;
    const int64_t cols = 46343;
    open_context("cuda", "");
    tdm_tensor x = tdm_matrix(ctx, TDM_U8, rows, cols);
    tdm_tensor y = tdm_matrix(ctx, TDM_U8, cols, rows);
    tdm_tensor row = tdm_matrix(ctx, TDM_U8, 1, cols);
    assert_ok(tdm_fill(row, 1));
    assert_ok(tdm_fill(cell(x, rows - 1, cols - 2), 8));
    assert_ok(tdm_add(x, x, row));
    assert_ok(tdm_copy(y, tdm_transpose(x)));
    ck_assert_double_eq(value_of(cell(y, cols - 2, rows - 1)), 9);
    ck_assert_double_eq(total_of(y), (double)(rows * cols + 8));

    assert_ok(tdm_max(row, x));
    ck_assert_double_eq(total_of(row), (double)(cols + 8));
}
END_TEST

/* Overlapping windows make the long input from little memory. */
START_TEST(argmax_passes_2_to_the_31_elements)
{
    const int64_t width = 65536;
    const int64_t rows = 32770;
    open_context("cuda", "");
    tdm_tensor line = tdm_vector(ctx, TDM_F32, rows + width - 1);
    tdm_tensor best = tdm_matrix(ctx, TDM_I64, rows, 1);
    assert_ok(tdm_fill(tdm_slice(line, 0, rows + width - 2, rows + width - 1), 1));
    assert_ok(tdm_argmax(best, tdm_windows(line, 0, width, 1), 1));
    ck_assert_double_eq(value_of(cell(best, rows - 1, 0)), (double)(width - 1));
    ck_assert_double_eq(total_of(best), (double)(width - 1));
}
END_TEST

/* Their sizes make the ring of pinned memory go round many times. */
START_TEST(queued_uploads_keep_their_bytes)
{
    enum { LENGTH = 90001, ROUNDS = 60 };
    static float values[LENGTH];
    open_context("cuda", "");
    tdm_tensor term = tdm_vector(ctx, TDM_F32, LENGTH);
    tdm_tensor sum = tdm_vector(ctx, TDM_F32, LENGTH);
    tdm_tensor ballast = tdm_vector(ctx, TDM_F32, 1 << 27);
    for (int round = 1; round <= ROUNDS; round++) {
        for (int i = 0; i < LENGTH; i++)
            values[i] = (float)round;
        assert_ok(tdm_add(ballast, ballast, ballast));
        assert_ok(tdm_write(term, values, sizeof values));
        assert_ok(tdm_add(sum, sum, term));
    }
    ck_assert_double_eq(total_of(sum), 0.5 * ROUNDS * (ROUNDS + 1) * LENGTH);
}
END_TEST

/* All indices equal, a few long runs, and three passes of the sort. Each target's sum is exact. */
START_TEST(scatter_add_counts_millions_of_indices)
{
    const int64_t count = 3000000;
    const int64_t targets = (const int64_t[]){1, 3, 100000}[_i];
    open_context("cuda", "");
    tdm_tensor indices = tdm_vector(ctx, TDM_I64, count);
    tdm_tensor terms = tdm_matrix(ctx, TDM_F32, count, 5);
    tdm_tensor sums = tdm_matrix(ctx, TDM_F32, targets, 5);
    assert_ok(tdm_permutation(indices, tdm_rng(ctx, 1)));
    const tdm_tensor inputs[] = {indices, tdm_scalar((double)targets)};
    assert_ok(tdm_eval(indices, "a % b", 2, inputs));
    assert_ok(tdm_fill(terms, 1));
    assert_ok(tdm_scatter_add(sums, 2, terms, 0, indices));

    const tdm_tensor expected[] = {sums, tdm_scalar(2.0 * (double)count / (double)targets)};
    assert_ok(tdm_eval(sums, "a != b", 2, expected));
    ck_assert_double_eq(total_of(sums), 0);
}
END_TEST

/* The kernels have a shorter way to the rows of a factor whose pitch in bytes fits 31 bits. */
START_TEST(a_sparse_product_reaches_rows_that_lie_far_apart)
{
    open_context("cuda", "");
    tdm_tensor far = tdm_matrix(ctx, TDM_F32, 2, (1 << 29) - 4 + _i * 4);
    tdm_sparse second = tdm_sparse_from_coo(
        ctx, TDM_CSR, 1, 2, tdm_host_array(TDM_I32, 1, (int32_t[]){0}),
        tdm_host_array(TDM_I32, 1, (int32_t[]){1}), tdm_host_array(TDM_F32, 1, (float[]){3}));
    for (int width = 1; width <= 8; width++) {
        tdm_tensor b = tdm_slice(far, 1, 0, width);
        tdm_tensor out = tdm_matrix(ctx, TDM_F32, 1, width);
        assert_ok(tdm_fill(tdm_select(b, 0, 1), 2));
        assert_ok(tdm_sparse_gemm(out, 1, second, b, 0));
        ck_assert_double_eq(total_of(out), 6 * width);
    }
}
END_TEST

/* Just past one block's registers, odd, and on either side of a cluster's. Doubles have half. */
static const int64_t long_lines[] = {32772, 100003, 262144, 262148};

START_TEST(long_lines_agree_with_the_cpu)
{
    tdm_dtype type = _i % 2 ? TDM_F64 : TDM_F32;
    int64_t length = long_lines[_i / 2] / (1 + _i % 2);
    open_context("cuda", "crosscheck");
    tdm_tensor x = tdm_matrix(ctx, type, 4, length), y = tdm_zeros_like(x);
    tdm_tensor losses = tdm_vector(ctx, type, 4), labels = tdm_vector(ctx, TDM_I64, 4);
    assert_ok(tdm_write(labels, (int64_t[]){length - 1, 5000, 0, -1}, 4 * sizeof(int64_t)));
    assert_ok(tdm_normal(x, tdm_rng(ctx, 1), 0, 3));
    assert_ok(tdm_fill(tdm_slice(tdm_select(x, 0, 1), 0, 0, 4000), -INFINITY));
    assert_ok(tdm_fill(cell(x, 0, length - 2), 100));
    assert_ok(tdm_fill(cell(x, 2, length / 2), NAN));

    assert_ok(tdm_softmax(y, x, 1));
    assert_ok(tdm_log_softmax(y, tdm_reverse(x, 0), 1));
    assert_ok(tdm_softmax_cross_entropy(losses, x, x, labels, 0.5));
}
END_TEST

/* With teams of 1 to 32 threads on a stage, and just too long for one. */
static const int64_t short_lines[] = {3, 10, 33, 127, 255, 511, 513};

START_TEST(many_short_lines_agree_with_the_cpu)
{
    enum { ELEMENTS = 70000 };
    tdm_dtype type = _i % 2 ? TDM_F64 : TDM_F32;
    int64_t length = short_lines[_i / 2], shape[] = {ELEMENTS / length, length};
    open_context("cuda", "crosscheck");
    tdm_tensor all = tdm_vector(ctx, type, ELEMENTS + 1);
    tdm_tensor x = tdm_reshape(tdm_slice(all, 0, 1, 1 + shape[0] * length), 2, shape);
    assert_ok(tdm_normal(x, tdm_rng(ctx, 1), 0, 3));
    assert_ok(tdm_fill(cell(x, 0, 0), -INFINITY));
    assert_ok(tdm_fill(cell(x, 1, length - 1), NAN));
    assert_ok(tdm_fill(cell(x, shape[0] - 1, length / 2), 100));

    assert_ok(tdm_log_softmax(tdm_zeros_like(x), x, 1));
    assert_ok(tdm_softmax(x, x, 1));
}
END_TEST

void run_device_tests(void)
{
    begin_backend_group("device", "cuda");
    run_test(shapes_and_scalars_compile_nothing);
    run_test(threads_work_at_once_and_keep_their_current_device);
    run_test(running_out_of_memory_leaves_the_context_usable);
    run_test(argmax_passes_2_to_the_31_elements);
    run_rows(a_sparse_product_reaches_rows_that_lie_far_apart, 2);
    run_test(queued_uploads_keep_their_bytes);
    run_rows(scatter_add_counts_millions_of_indices, 3);
    run_rows(long_lines_agree_with_the_cpu, 2 * LENGTH_OF(long_lines));
    run_rows(many_short_lines_agree_with_the_cpu, 2 * LENGTH_OF(short_lines));

    const char *sanitizer = getenv("TANDEM_SANITIZER");
    if (sanitizer && strcmp(sanitizer, "racecheck") == 0)
        skip_group("racecheck would have to follow billions of accesses");
    run_test(every_kind_of_generated_kernel_passes_2_to_the_31_elements);
    close_context();
}
