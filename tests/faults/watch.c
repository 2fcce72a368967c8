/* Puts host_ration between Tandem and its allocators, by rewriting the addresses that the dynamic
 * loader gave each of its objects. Unlike a malloc() of the program's own, that spares OpenBLAS,
 * libgomp and CUDA, which cannot survive a refusal, and leaves a sanitizer's allocator in place.
 *
 * An allocator that is missing here shows as more blocks freed than taken.
 */
#include "tests/faults/ration.h"
#include "tests/faults/stacks.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <tandem/backend.h>
#include <unistd.h>

ration host_ration;

static bool is_refused(void)
{
    if (!refuses(&host_ration))
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    host_ration.live += block != NULL;
    return block;
}

#define RATIONED(call) (is_refused() ? NULL : counted(call))

/* ---- The C library ---- */

static void *our_malloc(size_t size)
{
    return RATIONED(malloc(size));
}

static void *our_calloc(size_t count, size_t size)
{
    return RATIONED(calloc(count, size));
}

static void *our_realloc(void *block, size_t size)
{
    if (!block)
        return our_malloc(size);
    return is_refused() ? NULL : realloc(block, size);
}

static void *our_reallocarray(void *block, size_t count, size_t size)
{
    return our_realloc(block, count * size);
}

static void *our_aligned_alloc(size_t alignment, size_t size)
{
    return RATIONED(aligned_alloc(alignment, size));
}

static int our_posix_memalign(void **block, size_t alignment, size_t size)
{
    int error = is_refused() ? ENOMEM : posix_memalign(block, alignment, size);
    host_ration.live += error == 0;
    return error;
}

static char *our_strdup(const char *text)
{
    return RATIONED(strdup(text));
}

TDM_PRINTF(2, 0) static int our_vasprintf(char **text, const char *format, va_list arguments)
{
    int length = is_refused() ? -1 : vasprintf(text, format, arguments);
    host_ration.live += length >= 0;
    return length;
}

TDM_PRINTF(2, 3) static int our_asprintf(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = our_vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

/* What _FORTIFY_SOURCE makes of asprintf(). */
TDM_PRINTF(3, 4) static int our_asprintf_chk(char **text, int level, const char *format, ...)
{
    (void)level;
    va_list arguments;
    va_start(arguments, format);
    int length = our_vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

static int our_scandir(const char *path, struct dirent ***entries,
                       int (*filter)(const struct dirent *),
                       int (*order)(const struct dirent **, const struct dirent **))
{
    int count = is_refused() ? -1 : scandir(path, entries, filter, order);
    host_ration.live += count > 0 ? count + 1 : 0;
    return count;
}

static void our_free(void *block)
{
    host_ration.live -= block != NULL;
    free(block);
}

static FILE *our_fopen(const char *path, const char *mode)
{
    return RATIONED(fopen(path, mode));
}

static FILE *our_fdopen(int descriptor, const char *mode)
{
    return RATIONED(fdopen(descriptor, mode));
}

/* The stream and its text are a block each. */
static FILE *our_open_memstream(char **text, size_t *length)
{
    return counted(RATIONED(open_memstream(text, length)));
}

static int our_fclose(FILE *file)
{
    host_ration.live--;
    return fclose(file);
}

typedef int comparison(const void *, const void *);

static void *our_tsearch(const void *key, void **tree, comparison *compare)
{
    void *found = tfind(key, tree, compare);
    return found ? found : RATIONED(tsearch(key, tree, compare));
}

static void *our_tdelete(const void *key, void **tree, comparison *compare)
{
    void *parent = tdelete(key, tree, compare);
    host_ration.live -= parent != NULL;
    return parent;
}

static void discount_node(const void *node, VISIT order, int depth)
{
    (void)node, (void)depth;
    host_ration.live -= order == leaf || order == endorder;
}

static void our_tdestroy(void *tree, void (*free_key)(void *))
{
    twalk(tree, discount_node);
    tdestroy(tree, free_key);
}

/* ---- CUDA's runtime, which this program need not be built with ---- */

enum { CUDA_OUT_OF_MEMORY = 2 };

static struct {
    int (*malloc)(void **, size_t), (*malloc_host)(void **, size_t);
    int (*host_alloc)(void **, size_t, unsigned);
    int (*free)(void *), (*free_host)(void *);
} cuda;

static int counted_by_cuda(int error)
{
    host_ration.live += error == 0;
    return error;
}

static int our_cuda_malloc(void **block, size_t size)
{
    return is_refused() ? CUDA_OUT_OF_MEMORY : counted_by_cuda(cuda.malloc(block, size));
}

static int our_cuda_malloc_host(void **block, size_t size)
{
    return is_refused() ? CUDA_OUT_OF_MEMORY : counted_by_cuda(cuda.malloc_host(block, size));
}

static int our_cuda_host_alloc(void **block, size_t size, unsigned flags)
{
    return is_refused() ? CUDA_OUT_OF_MEMORY : counted_by_cuda(cuda.host_alloc(block, size, flags));
}

static int our_cuda_free(void *block)
{
    host_ration.live -= block != NULL;
    return cuda.free(block);
}

static int our_cuda_free_host(void *block)
{
    host_ration.live -= block != NULL;
    return cuda.free_host(block);
}

/* ---- Putting them in place ---- */

typedef void function(void);

static const struct {
    const char *name;
    function *ours;
    void *theirs; /* where to keep the original, if this program is not linked to it */
} substitutes[] = {
    {"malloc", (function *)our_malloc, NULL},
    {"calloc", (function *)our_calloc, NULL},
    {"realloc", (function *)our_realloc, NULL},
    {"reallocarray", (function *)our_reallocarray, NULL},
    {"aligned_alloc", (function *)our_aligned_alloc, NULL},
    {"posix_memalign", (function *)our_posix_memalign, NULL},
    {"strdup", (function *)our_strdup, NULL},
    {"asprintf", (function *)our_asprintf, NULL},
    {"__asprintf_chk", (function *)our_asprintf_chk, NULL},
    {"scandir", (function *)our_scandir, NULL},
    {"free", (function *)our_free, NULL},
    {"fopen", (function *)our_fopen, NULL},
    {"fdopen", (function *)our_fdopen, NULL},
    {"open_memstream", (function *)our_open_memstream, NULL},
    {"fclose", (function *)our_fclose, NULL},
    {"tsearch", (function *)our_tsearch, NULL},
    {"tdelete", (function *)our_tdelete, NULL},
    {"tdestroy", (function *)our_tdestroy, NULL},
    {"cudaMalloc", (function *)our_cuda_malloc, &cuda.malloc},
    {"cudaMallocHost", (function *)our_cuda_malloc_host, &cuda.malloc_host},
    {"cudaHostAlloc", (function *)our_cuda_host_alloc, &cuda.host_alloc},
    {"cudaFree", (function *)our_cuda_free, &cuda.free},
    {"cudaFreeHost", (function *)our_cuda_free_host, &cuda.free_host},
};

static int substitute(void *library, const char *name, char *slot)
{
    for (size_t i = 0; i < sizeof substitutes / sizeof *substitutes; i++) {
        if (strcmp(name, substitutes[i].name) != 0)
            continue;
        if (substitutes[i].theirs)
            memcpy(substitutes[i].theirs, &(void *){dlsym(library, name)}, sizeof(void *));
        if (mprotect(slot - (uintptr_t)slot % getpagesize(), 1, PROT_READ | PROT_WRITE) != 0)
            abort();
        memcpy(slot, &substitutes[i].ours, sizeof(function *));
        return 1;
    }
    return 0;
}

static void *pointer_to(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Returns how many of the library's imports it replaced. */
static int watch_library(const char *path)
{
    struct link_map *object = NULL;
    void *library = dlopen(path, RTLD_NOW);
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &object) != 0)
        return 0;

    uintptr_t tags[DT_NUM] = {0};
    for (const Elf64_Dyn *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag < DT_NUM)
            tags[entry->d_tag] = entry->d_un.d_val;
    const Elf64_Sym *symbols = pointer_to(tags[DT_SYMTAB]);
    const char *names = pointer_to(tags[DT_STRTAB]);

    static const int tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    int count = 0;
    for (int table = 0; table < 2 && symbols && names; table++) {
        const Elf64_Rela *imports = pointer_to(tags[tables[table][0]]);
        for (size_t i = 0; imports && i < tags[tables[table][1]] / sizeof *imports; i++)
            count += substitute(library, names + symbols[ELF64_R_SYM(imports[i].r_info)].st_name,
                                pointer_to(object->l_addr + imports[i].r_offset));
    }
    return count;
}

static void watch_module(const char *name, const char *path, const tdm_vtable *vtable, void *user)
{
    (void)name, (void)user;
    if (vtable)
        watch_library(path);
}

bool watch_allocations(void)
{
    tdm_list_modules(watch_module, NULL);
    watch_library("libz.so.1");
    return watch_library(library_path()) > 0;
}
