/* Compiling kernels with NVRTC, which is loaded only when the disk cache misses. */
#include "backends/cuda/support/compiler.h"

#include "backends/common/library.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

#define DIALECT "--std=c++17"

/* Otherwise NVRTC takes a generic lambda for host code. */
#define LAMBDAS "--device-as-default-execution-space"

/* Fusing would give other bits than the other back ends do. */
#define ARITHMETIC "--fmad=false"

static struct {
    __typeof__(nvrtcVersion) *version;
    __typeof__(nvrtcGetErrorString) *describe;
    __typeof__(nvrtcGetNumSupportedArchs) *count_architectures;
    __typeof__(nvrtcGetSupportedArchs) *get_architectures;
    __typeof__(nvrtcCreateProgram) *create;
    __typeof__(nvrtcDestroyProgram) *destroy;
    __typeof__(nvrtcCompileProgram) *compile;
    __typeof__(nvrtcGetProgramLogSize) *measure_log;
    __typeof__(nvrtcGetProgramLog) *get_log;
    __typeof__(nvrtcGetCUBINSize) *measure_cubin;
    __typeof__(nvrtcGetCUBIN) *get_cubin;
    __typeof__(nvrtcGetPTXSize) *measure_ptx;
    __typeof__(nvrtcGetPTX) *get_ptx;
} nvrtc;

static const library_symbol symbols[] = {
    {"nvrtcVersion", &nvrtc.version},
    {"nvrtcGetErrorString", &nvrtc.describe},
    {"nvrtcGetNumSupportedArchs", &nvrtc.count_architectures},
    {"nvrtcGetSupportedArchs", &nvrtc.get_architectures},
    {"nvrtcCreateProgram", &nvrtc.create},
    {"nvrtcDestroyProgram", &nvrtc.destroy},
    {"nvrtcCompileProgram", &nvrtc.compile},
    {"nvrtcGetProgramLogSize", &nvrtc.measure_log},
    {"nvrtcGetProgramLog", &nvrtc.get_log},
    {"nvrtcGetCUBINSize", &nvrtc.measure_cubin},
    {"nvrtcGetCUBIN", &nvrtc.get_cubin},
    {"nvrtcGetPTXSize", &nvrtc.measure_ptx},
    {"nvrtcGetPTX", &nvrtc.get_ptx},
    {NULL, NULL},
};

static lazy_library library = {"nvrtc", CUDART_VERSION / 1000, symbols, false};

/* NVRTC opens its built-ins by name and has no run path, so they are opened here through ours. If
 * that fails, NVRTC says so. */
static void load_builtins(void)
{
    int major = 0;
    int minor = 0;
    char file[64];
    nvrtc.version(&major, &minor);
    tdm_format(file, sizeof file, "libnvrtc-builtins.so.%d.%d", major, minor);
    dlopen(file, RTLD_NOW);
}

/* The latest that NVRTC knows, up to `architecture`, or 0. It lists them in ascending order. */
static int latest_known(int architecture)
{
    enum { MOST_KNOWN = 256 };
    int known[MOST_KNOWN] = {0};
    int count = 0;
    int latest = 0;
    nvrtc.count_architectures(&count);
    if (count <= MOST_KNOWN && nvrtc.get_architectures(known) == NVRTC_SUCCESS)
        for (int i = 0; i < count && known[i] <= architecture; i++)
            latest = known[i];
    return latest;
}

static nvrtcResult take_output(kernel_code *output, nvrtcProgram program,
                               nvrtcResult (*measure)(nvrtcProgram, size_t *),
                               nvrtcResult (*get)(nvrtcProgram, char *))
{
    *output = (kernel_code){0};
    nvrtcResult result = measure(program, &output->size);
    if (result != NVRTC_SUCCESS)
        return result;

    output->bytes = malloc(output->size);
    result = output->bytes ? get(program, output->bytes) : NVRTC_ERROR_OUT_OF_MEMORY;
    if (result != NVRTC_SUCCESS) {
        free(output->bytes);
        output->bytes = NULL;
    }
    return result;
}

static tdm_status report(nvrtcResult result, nvrtcProgram program)
{
    kernel_code log;
    take_output(&log, program, nvrtc.measure_log, nvrtc.get_log);
    tdm_status status =
        tdm_fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? TDM_ERR_MEMORY : TDM_ERR_BACKEND,
                 "NVRTC could not compile a kernel: %s %s", nvrtc.describe(result),
                 log.bytes ? log.bytes : "");
    free(log.bytes);
    return status;
}

tdm_status compile_kernel(kernel_code *code, const char *source, int architecture)
{
    tdm_status status = load_library(&library);
    if (status != TDM_OK)
        return status;
    load_builtins();

    int known = latest_known(architecture);
    bool as_ptx = known != 0 && known != architecture;
    char target[64];
    tdm_format(target, sizeof target, "--gpu-architecture=%s_%d", as_ptx ? "compute" : "sm",
               as_ptx ? known : architecture);
    const char *options[] = {target, DIALECT, LAMBDAS, ARITHMETIC};

    nvrtcProgram program = NULL;
    nvrtcResult result = nvrtc.create(&program, source, "generated.cu", 0, NULL, NULL);
    if (result == NVRTC_SUCCESS)
        result = nvrtc.compile(program, sizeof options / sizeof *options, options);
    if (result == NVRTC_SUCCESS)
        result = as_ptx ? take_output(code, program, nvrtc.measure_ptx, nvrtc.get_ptx)
                        : take_output(code, program, nvrtc.measure_cubin, nvrtc.get_cubin);
    if (result != NVRTC_SUCCESS)
        status = report(result, program);
    nvrtc.destroy(&program);
    return status;
}

tdm_status obtain_kernel(kernel_code *code, const char *source, int architecture)
{
    char *key = NULL;
    if (asprintf(&key, "// CUDA %d, sm_%d, " DIALECT " " LAMBDAS " " ARITHMETIC "\n%s",
                 CUDART_VERSION, architecture, source) < 0)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory for a kernel's source");

    tdm_status status = TDM_OK;
    if (!disk_cache_read(code, key)) {
        tdm_log_line(TDM_LOG_DEBUG, "cuda: compiling a kernel for sm_%d", architecture);
        status = compile_kernel(code, source, architecture);
        if (status == TDM_OK)
            disk_cache_write(code, key);
    }
    free(key);
    return status;
}
