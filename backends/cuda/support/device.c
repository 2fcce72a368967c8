/* Opening a GPU, making it current, and changing its stream. */
#include "backends/cuda/cuda.h"

#include <cuda.h>
#include <pthread.h>
#include <stdatomic.h>

/* The driver can borrow a thread and give it back as it was. cudaSetDevice() cannot: going back to
 * a device that the thread never used would start a context there. */
static struct {
    __typeof__(cuDeviceGet) *get_device;
    __typeof__(cuDevicePrimaryCtxRetain) *retain_context;
    __typeof__(cuCtxPushCurrent) *push_context;
    __typeof__(cuCtxPopCurrent) *pop_context;
    cudaError_t error;
} driver;

static atomic_bool forked_after_use;

static void note_fork(void)
{
    forked_after_use = true;
}

static void find_in_driver(const char *name, void *function)
{
    enum cudaDriverEntryPointQueryResult found = cudaDriverEntryPointSuccess;
    if (!driver.error)
        driver.error = cudaGetDriverEntryPointByVersion(
            name, function, CUDART_VERSION / 1000 * 1000, cudaEnableDefault, &found);
    if (!driver.error && found != cudaDriverEntryPointSuccess)
        driver.error = cudaErrorInsufficientDriver;
}

static void start_driver(void)
{
    if (pthread_atfork(NULL, NULL, note_fork) != 0)
        driver.error = cudaErrorMemoryAllocation;
    find_in_driver("cuDeviceGet", &driver.get_device);
    find_in_driver("cuDevicePrimaryCtxRetain", &driver.retain_context);
    find_in_driver("cuCtxPushCurrent", &driver.push_context);
    find_in_driver("cuCtxPopCurrent", &driver.pop_context);
}

static tdm_status refuse_fork(void)
{
    return tdm_fail(TDM_ERR_BACKEND, "CUDA does not work after a fork from a process that used it");
}

tdm_status cuda_check(cudaError_t error, const char *action)
{
    if (error == cudaSuccess)
        return TDM_OK;

    /* Otherwise the program's own CUDA code would find the error later. */
    cudaGetLastError();
    return tdm_fail(error == cudaErrorMemoryAllocation ? TDM_ERR_MEMORY : TDM_ERR_BACKEND,
                    "CUDA could not %s: %s", action, cudaGetErrorString(error));
}

/* The runtime gives each of the driver's errors the same number. */
static tdm_status check_driver(CUresult result, const char *action)
{
    return cuda_check((cudaError_t)result, action);
}

tdm_status cuda_enter(const cuda_device *device)
{
    if (forked_after_use)
        return refuse_fork();
    return check_driver(driver.push_context(device->context), "make the GPU current");
}

void cuda_leave(void)
{
    CUcontext ours = NULL;
    driver.pop_context(&ours);
}

/* ---- Opening and closing ---- */

static tdm_status explain_absence(cudaError_t error)
{
    int version = 0, needed = CUDART_VERSION / 1000;
    if (cudaDriverGetVersion(&version) == cudaSuccess && version == 0)
        return tdm_fail(TDM_ERR_BACKEND, "there is no NVIDIA driver (install one for CUDA %d)",
                        needed);

    tdm_status status = cuda_check(error, "find a GPU");
    if (error == cudaErrorInsufficientDriver)
        return tdm_fail(status, "%s (install a driver for CUDA %d)", tdm_last_error(), needed);
    return tdm_fail(status,
                    "%s (see that nvidia-smi lists one, and CUDA_VISIBLE_DEVICES allows it)",
                    tdm_last_error());
}

static tdm_status find_gpu(int ordinal)
{
    if (forked_after_use)
        return refuse_fork();

    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error != cudaSuccess)
        return explain_absence(error);

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_driver);
    if (ordinal >= count)
        return tdm_fail(TDM_ERR_BACKEND, "there is no device %d; the devices are 0 to %d", ordinal,
                        count - 1);
    return cuda_check(driver.error, "use the driver");
}

/* The context is the one that the runtime uses, and like the runtime we keep it until exit. */
static tdm_status start_context(cuda_device *device, int ordinal)
{
    CUdevice gpu = 0;
    CUresult result = driver.get_device(&gpu, ordinal);
    if (result == CUDA_SUCCESS)
        result = driver.retain_context(&device->context, gpu);
    return check_driver(result, "start the GPU");
}

static tdm_status describe_gpu(cuda_device *device, int ordinal)
{
    int major = 0;
    int minor = 0;
    cudaError_t error = cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, ordinal);
    if (!error)
        error = cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, ordinal);
    if (!error)
        error =
            cudaDeviceGetAttribute(&device->processors, cudaDevAttrMultiProcessorCount, ordinal);
    device->architecture = major * 10 + minor;
    if (error)
        return cuda_check(error, "describe the GPU");

    tdm_status status = cuda_admit_kernel(device, cuda_count_digits_kernel());
    if (status != TDM_OK)
        return status;
    struct cudaFuncAttributes attributes;
    error = cudaFuncGetAttributes(&attributes, cuda_count_digits_kernel());
    if (cuda_check(error, "load the kernels") != TDM_OK)
        return tdm_fail(TDM_ERR_BACKEND, "%s (the GPU needs a build with --with-cuda-arch=%d)",
                        tdm_last_error(), device->architecture);
    device->level = attributes.ptxVersion;
    return TDM_OK;
}

static tdm_status start_stream(cuda_device *device)
{
    cudaError_t error = cudaStreamCreateWithFlags(&device->own_stream, cudaStreamNonBlocking);
    device->stream = device->own_stream;
    if (!error)
        error = cudaMalloc((void **)&device->ledger, sizeof *device->ledger);
    if (!error)
        error = cudaMemsetAsync(device->ledger, 0, sizeof *device->ledger, device->stream);
    return cuda_check(error, "start a stream");
}

tdm_status cuda_open_device(cuda_device *device, int ordinal)
{
    device->ordinal = ordinal;
    tdm_status status = find_gpu(ordinal);
    if (status == TDM_OK)
        status = start_context(device, ordinal);
    if (status == TDM_OK)
        status = cuda_enter(device);
    if (status != TDM_OK)
        return status;

    status = describe_gpu(device, ordinal);
    if (status == TDM_OK)
        status = start_stream(device);
    cuda_leave();
    if (status == TDM_OK)
        tdm_log_line(TDM_LOG_INFO, "cuda: device %d is sm_%d with %d multiprocessors", ordinal,
                     device->architecture, device->processors);
    return status;
}

/* A forked child must leave the GPU to its parent, and the little else that is here is lost. */
void cuda_close_device(cuda_device *device)
{
    cuda_forget_admissions(device);
    if (!device->own_stream || forked_after_use || cuda_enter(device) != TDM_OK)
        return;
    cudaStreamSynchronize(device->stream);
    cuda_close_dnn(device);
    cuda_close_sparse(device);
    cuda_close_solver(device);
    cuda_close_linear(device);
    cuda_close_blas(device);
    cuda_close_kernels(device);
    cuda_close_uploads(device);
    cudaFree(device->ledger);
    cudaStreamDestroy(device->own_stream);
    cuda_leave();
}

/* ---- Streams ---- */

/* The pool reuses memory as if there were one queue, so the new stream waits for the old. */
tdm_status cuda_set_stream(cuda_device *device, cudaStream_t stream)
{
    int ordinal = 0;
    tdm_status status = cuda_check(cudaStreamGetDevice(stream, &ordinal), "look up the stream");
    if (status != TDM_OK)
        return status;
    if (ordinal != device->ordinal)
        return tdm_fail(TDM_ERR_ARGUMENT, "stream is on device %d, but the context is on device %d",
                        ordinal, device->ordinal);

    cudaEvent_t done = NULL;
    cudaError_t error = cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
    if (!error)
        error = cudaEventRecord(done, device->stream);
    if (!error)
        error = cudaStreamWaitEvent(stream, done, 0);
    if (done)
        cudaEventDestroy(done);
    if (!error) {
        device->stream = stream;
        device->blas_has_stream = false;
    }
    return cuda_check(error, "change streams");
}
