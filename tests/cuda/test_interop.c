/* Working beside a program that has CUDA code of its own. */
#include <cuda_runtime_api.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

#include "tests/cuda/suite.h"

#define assert_cuda(call) ck_assert_int_eq(call, cudaSuccess)

/* Holds a stream up until it is opened. A call that wrongly waits is let go in the end, too late.
 */
static struct {
    sem_t opened;
    bool timed_out;
} gate;

static void wait_at_gate(void *unused)
{
    (void)unused;
    struct timespec limit = {time(NULL) + 20, 0};
    gate.timed_out = sem_timedwait(&gate.opened, &limit) != 0;
}

static void close_gate(cudaStream_t stream)
{
    sem_init(&gate.opened, 0, 0);
    assert_cuda(cudaLaunchHostFunc(stream, wait_at_gate, NULL));
}

static void open_gate_and_finish(void)
{
    sem_post(&gate.opened);
    assert_ok(tdm_sync(ctx));
    ck_assert(!gate.timed_out);
}

START_TEST(only_this_devices_memory_can_be_wrapped)
{
    const int64_t length = 4;
    float host[4] = {1, 2, 3, 4};
    void *device = NULL;
    open_context("cuda", "");
    assert_cuda(cudaMalloc(&device, sizeof host));
    assert_cuda(cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice));
    assert_cuda(cudaDeviceSynchronize());

    tdm_tensor t = tdm_wrap(ctx, "cuda", device, TDM_F32, 1, &length, NULL);
    assert_ok(tdm_multiply(t, t, t));
    assert_ok(tdm_sync(ctx));
    assert_ok(tdm_free(t));
    assert_cuda(cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost));
    ck_assert_float_eq(host[3], 16);

    const int64_t endless = (int64_t)1 << 40;
    assert_fails(tdm_fill(tdm_wrap(ctx, "cuda", host, TDM_F32, 1, &length, NULL), 0),
                 TDM_ERR_ARGUMENT, "is not in a GPU's memory");
    assert_fails(tdm_fill(tdm_wrap(ctx, "cuda", device, TDM_F32, 1, &endless, NULL), 0),
                 TDM_ERR_ARGUMENT, "is not in a GPU's memory");
    assert_fails(tdm_fill(tdm_wrap(ctx, "host", host, TDM_F32, 1, &length, NULL), 0),
                 TDM_ERR_ARGUMENT, "the memory of cuda is \"cuda\"");
    assert_cuda(cudaFree(device));
}
END_TEST

/* x = sqrt(x x) + 1, by cuBLAS, cuSOLVER and a kernel of ours. */
static void step(tdm_tensor x)
{
    assert_ok(tdm_gemm(x, 1, x, x, 0));
    assert_ok(tdm_cholesky(x, x));
    assert_ok(tdm_add(x, x, tdm_scalar(1)));
}

START_TEST(a_lent_stream_takes_every_call_after_the_earlier_ones)
{
    open_context("cuda", "");
    cudaStream_t lent = NULL;
    void *own = NULL;
    void *seen = NULL;
    tdm_tensor x = tdm_matrix(ctx, TDM_F64, 1, 1);
    assert_cuda(cudaStreamCreateWithFlags(&lent, cudaStreamNonBlocking));
    assert_ok(tdm_stream(&own, ctx));

    /* Loading a kernel may wait, so each has run before the gate closes. */
    assert_ok(tdm_fill(x, 1));
    step(x);
    assert_ok(tdm_sync(ctx));

    close_gate(own);
    assert_ok(tdm_fill(x, 10));
    assert_ok(tdm_set_stream(ctx, lent));
    assert_ok(tdm_stream(&seen, ctx));
    ck_assert_ptr_eq(seen, lent);
    step(x);
    ck_assert_int_eq(cudaStreamQuery(lent), cudaErrorNotReady);
    open_gate_and_finish();

    close_gate(lent);
    step(x);
    assert_cuda(cudaStreamQuery(own));
    open_gate_and_finish();

    double value = 0;
    assert_ok(tdm_set_stream(ctx, own));
    assert_cuda(cudaStreamDestroy(lent));
    assert_ok(tdm_read_scalar(&value, x));
    ck_assert_double_eq_tol(value, 12, 1e-12);
}
END_TEST

START_TEST(queued_transfers_do_not_wait)
{
    enum { LENGTH = 1 << 20 };
    void *memory = NULL;
    void *stream = NULL;
    open_context("cuda", "");
    tdm_tensor x = tdm_vector(ctx, TDM_F32, LENGTH);
    assert_ok(tdm_host_alloc(&memory, ctx, sizeof(float[2][LENGTH])));
    assert_ok(tdm_stream(&stream, ctx));
    float *host = memory;
    host[LENGTH - 1] = 7;
    host[2 * LENGTH - 1] = 0;

    close_gate(stream);
    assert_ok(tdm_write_async(x, host, sizeof(float[LENGTH])));
    assert_ok(tdm_read_async(host + LENGTH, sizeof(float[LENGTH]), x));
    ck_assert_float_eq(host[2 * LENGTH - 1], 0);
    open_gate_and_finish();
    ck_assert_float_eq(host[2 * LENGTH - 1], 7);
}
END_TEST

START_TEST(the_profile_does_not_wait)
{
    void *stream = NULL;
    open_context("cuda", "profile");
    assert_ok(tdm_stream(&stream, ctx));
    tdm_tensor x = tdm_vector(ctx, TDM_F32, 4);
    assert_ok(tdm_sync(ctx));

    close_gate(stream);
    for (int i = 0; i < 100; i++)
        assert_ok(tdm_fill(x, i));
    open_gate_and_finish();
}
END_TEST

void run_interop_tests(void)
{
    begin_backend_group("interop", "cuda");
    run_test(only_this_devices_memory_can_be_wrapped);
    if (getenv("TANDEM_SANITIZER"))
        skip_group("compute-sanitizer waits for what it launches");
    run_test(a_lent_stream_takes_every_call_after_the_earlier_ones);
    run_test(queued_transfers_do_not_wait);
    run_test(the_profile_does_not_wait);
    close_context();
}
