/* The kernel that bare_cuda.c launches. */
static __global__ void do_nothing()
{
}

extern "C" const void *empty_kernel()
{
    return reinterpret_cast<const void *>(do_nothing);
}
