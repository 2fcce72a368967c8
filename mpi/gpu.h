/* What this library asks of NVIDIA's driver, which it loads on first need. */
#ifndef MPI_GPU_H
#define MPI_GPU_H

#include <tandem/tandem.h>

/* The same in every process, whatever CUDA_VISIBLE_DEVICES says. */
typedef struct gpu_id {
    char bytes[16];
} gpu_id;

typedef struct gpu {
    void *context; /* CUDA's */
    gpu_id id;
} gpu;

/* 0 where there is no driver. */
int count_gpus(void);

/* Fails unless t is on a GPU. */
tdm_status find_gpu(gpu *found, tdm_tensor t);

/* Between these, that GPU is the thread's current one. */
tdm_status enter_gpu(const gpu *g);
void leave_gpu(void);

#endif
