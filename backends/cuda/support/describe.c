/* What the back end says of itself: the GPUs, and the versions of the libraries that it would load.
 */
#include "backends/common/library.h"
#include "backends/cuda/cuda.h"

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <nvrtc.h>

static void describe_gpus(FILE *file)
{
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    for (int ordinal = 0; ordinal < count && !error; ordinal++) {
        struct cudaDeviceProp gpu;
        error = cudaGetDeviceProperties(&gpu, ordinal);
        if (!error)
            fprintf(file, "device %d: %s, sm_%d%d, %d multiprocessors, %zu MiB\n", ordinal,
                    gpu.name, gpu.major, gpu.minor, gpu.multiProcessorCount,
                    gpu.totalGlobalMem >> 20);
    }
    if (cuda_check(error, "describe a GPU") != TDM_OK)
        fprintf(file, "%s\n", tdm_last_error());
}

static void describe_cuda(FILE *file)
{
    int runtime = 0, driver = 0;
    cudaRuntimeGetVersion(&runtime);
    cudaDriverGetVersion(&driver);
    fprintf(file, "CUDA: %d.%d, on a driver for %d.%d\n", runtime / 1000, runtime % 1000 / 10,
            driver / 1000, driver % 1000 / 10);
}

/* Sets a pointer to one function of a library, or says why not. */
static bool find_function(FILE *file, const char *title, const char *name, int major,
                          library_symbol function)
{
    lazy_library library = {name, major, (library_symbol[]){function, {NULL, NULL}}, false};
    if (load_library(&library) == TDM_OK)
        return true;
    fprintf(file, "%s: missing, so install it from the CUDA toolkit: %s\n", title,
            tdm_last_error());
    return false;
}

static void describe_compiler(FILE *file)
{
    __typeof__(nvrtcVersion) *get_version = NULL;
    int major = 0, minor = 0;
    if (find_function(file, "NVRTC", "nvrtc", CUDART_VERSION / 1000,
                      (library_symbol){"nvrtcVersion", &get_version})) {
        get_version(&major, &minor);
        fprintf(file, "NVRTC: %d.%d\n", major, minor);
    }
}

/* The mathematical libraries all tell their versions alike. */
static void describe_library(FILE *file, const char *title, const char *name, int major)
{
    char function[64];
    tdm_format(function, sizeof function, "%sGetProperty", name);

    __typeof__(cublasGetProperty) *get = NULL;
    int minor = 0, patch = 0;
    if (find_function(file, title, name, major, (library_symbol){function, &get})) {
        get(MINOR_VERSION, &minor);
        get(PATCH_LEVEL, &patch);
        fprintf(file, "%s: %d.%d.%d\n", title, major, minor, patch);
    }
}

static void describe_dnn(FILE *file)
{
    size_t version = 0;
    if (cuda_dnn_version(&version) == TDM_OK)
        fprintf(file, "cuDNN: %zu.%zu.%zu\n", version / 10000, version / 100 % 100, version % 100);
    else
        fprintf(file, "cuDNN: missing, so cuBLAS convolves: %s\n", tdm_last_error());
}

void cuda_describe(tdm_layer *self, FILE *file)
{
    (void)self;
    describe_gpus(file);
    describe_cuda(file);
    describe_compiler(file);
    describe_library(file, "cuBLAS", "cublas", CUBLAS_VER_MAJOR);
    describe_library(file, "cuSOLVER", "cusolver", CUSOLVER_VER_MAJOR);
    describe_library(file, "cuSPARSE", "cusparse", CUSPARSE_VER_MAJOR);
    describe_dnn(file);
}
