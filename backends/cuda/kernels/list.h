/* How a kernel is told of the members of a list. Valid C and CUDA, under nvcc and NVRTC. */
#ifndef BACKENDS_CUDA_KERNELS_LIST_H
#define BACKENDS_CUDA_KERNELS_LIST_H

#include <stdint.h>

enum {
    LIST_MEMBERS = 40,     /* in one launch */
    PARAMETER_BYTES = 4096 /* that a kernel can take on every GPU */
};

/* A view without its strides. */
typedef union cell {
    void *data;
    float as_float;
    double as_double;
    int64_t as_integer;
} cell;

/* Cells follow it: one for each operand, which serves if all members share that operand, and then
 * one for each vector of each member. */
typedef struct list_table {
    int64_t lengths[LIST_MEMBERS];
    uint32_t first_blocks[LIST_MEMBERS];
    uint8_t phases[LIST_MEMBERS]; /* by which packs start early, to align the first output's */
    int32_t count;
} list_table;

enum { LIST_CELLS = (PARAMETER_BYTES - sizeof(list_table)) / sizeof(cell) };

#endif
