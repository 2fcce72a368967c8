/* Turning source into code for a GPU, by NVRTC or from the disk cache. No GPU is needed. */
#ifndef BACKENDS_CUDA_SUPPORT_COMPILER_H
#define BACKENDS_CUDA_SUPPORT_COMPILER_H

#include <tandem/backend.h>

/* A cubin, or PTX. Free the bytes. */
typedef struct kernel_code {
    char *bytes;
    size_t size;
} kernel_code;

/* ---- compiler.c ---- */

/* `architecture` is such as 90. For one that is later than NVRTC, the code is PTX. */
tdm_status compile_kernel(kernel_code *code, const char *source, int architecture);

/* The same, through the disk cache. */
tdm_status obtain_kernel(kernel_code *code, const char *source, int architecture);

/* ---- disk_cache.c: whatever goes wrong there is a miss, and never a failure ---- */

/* A key is any text. */
bool disk_cache_read(kernel_code *code, const char *key);
void disk_cache_write(const kernel_code *code, const char *key);

#endif
