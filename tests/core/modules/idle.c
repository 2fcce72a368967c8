/* A test-only back end that has addresses, ignores TDM_MAP and lacks every other primitive. Built
 * with another INTERFACE, it stands for a module from another version, and with
 * UNPAIRED, for one that cannot release the host memory that it gives. */
#include <sys/mman.h>
#include <tandem/backend.h>

#ifndef INTERFACE
#define INTERFACE TDM_MODULE_INTERFACE
#endif

/* Nothing computes, so a tensor of any size needs only addresses, after a header with its length.
 */
enum { HEADER_BYTES = 64 };

static tdm_status allocate(tdm_layer *self, size_t bytes, void **memory)
{
    (void)self;
    size_t length = HEADER_BYTES + bytes;
    size_t *header = mmap(NULL, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (header == MAP_FAILED || mprotect(header, HEADER_BYTES, PROT_READ | PROT_WRITE) != 0)
        return tdm_fail(TDM_ERR_MEMORY, "out of addresses");
    *header = length;
    *memory = (char *)header + HEADER_BYTES;
    return TDM_OK;
}

static void release(tdm_layer *self, void *memory)
{
    (void)self;
    size_t *header = (size_t *)memory - HEADER_BYTES / sizeof(size_t);
    munmap(header, *header);
}

static tdm_status transfer(tdm_layer *self, void *to, const void *from, size_t bytes)
{
    (void)self, (void)to, (void)from, (void)bytes;
    return tdm_fail(TDM_ERR_UNSUPPORTED, "idle holds no data");
}

static tdm_status never_busy(tdm_layer *self, tdm_fault *fault)
{
    (void)self, (void)fault;
    return TDM_OK;
}

static tdm_status ignore(tdm_layer *self, const tdm_call *call)
{
    (void)self, (void)call;
    return TDM_OK;
}

const tdm_vtable tdm_module = {
#ifdef UNPAIRED
    .size = sizeof tdm_module,
    .allocate_host = allocate,
#else
    .size = offsetof(tdm_vtable, memory_space), /* the least, so the last line is out of sight */
#endif
    .interface_version = INTERFACE,
    .kind = TDM_MODULE_BACKEND,
    .name = "idle",
    .allocate = allocate,
    .release = release,
    .upload = transfer,
    .download = transfer,
    .sync = never_busy,
    .slots = (tdm_slot *const[]){[TDM_MAP] = ignore},
    .slot_count = 1,
    .memory_space = "unseen",
};
