/* A machine with several GPUs, for what one real GPU cannot show. One shared object stands in for
 * the cuda module, NVIDIA's driver and NCCL, and aborts if they are used against their rules.
 *
 * MOCK_GPUS is the number of GPUs. Their memory is the host's, and the CPU does their work.
 */
#ifndef TESTS_MPI_MOCK_H
#define TESTS_MPI_MOCK_H

typedef struct mock_gpu {
    int ordinal;
} mock_gpu;

/* The process's one GPU. Its address serves as its CUDA context, and as its stream. */
extern mock_gpu mock_own_gpu;
extern const mock_gpu *mock_current_gpu;

void mock_require(int condition, const char *rule);

#endif
