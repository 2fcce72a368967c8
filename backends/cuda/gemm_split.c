/* Float products on tensor cores, at float's accuracy. Kernels split the factors into halves,
 * multiply those, and make again from the floats whatever halves could not serve. */
#include "backends/cuda/gemm.h"
#include "backends/cuda/kernels/split.h"

/* Below these, splitting costs as much as it saves, or too few tiles share the work. */
enum { LEAST_SIDE = 256, LEAST_TERMS = 256, LEAST_RESULTS = 1 << 20, LEAST_WORK = 1 << 30 };

/* This bounds the memory that padding takes. */
enum { MOST_TERMS = 1 << 18 };

bool cuda_splits(const cuda_device *device, const tdm_call *call)
{
    const tdm_operand *out = &call->operands[0], *a = &call->operands[1];
    int64_t m = out->shape[1], n = out->shape[2], k = a->shape[2];
    return device->splits_floats && device->level >= AMPERE && a->type == TDM_F32 &&
           m >= LEAST_SIDE && n >= LEAST_SIDE && m * n >= LEAST_RESULTS && k >= LEAST_TERMS &&
           k <= MOST_TERMS && k >= divide_up(LEAST_WORK, m * n);
}

static split_product first_product(const tdm_call *call)
{
    const tdm_operand *out = &call->operands[0], *a = out + 1, *b = out + 2;
    split_product p = {
        .a = {a->data, a->shape[1], a->strides[1], a->strides[2],
              .groups = divide_up(a->shape[1], SLAB_LINES)},
        .b = {b->data, b->shape[2], b->strides[2], b->strides[1],
              .groups = divide_up(b->shape[2], SLAB_LINES)},
        .terms = a->shape[2],
        .steps = (int32_t)divide_up(a->shape[2], SLAB_TERMS),
        .quads = divide_up(b->shape[2], QUAD),
        .out_stride = out->strides[1],
        .alpha = 1,
    };
    if (call->primitive == TDM_LINEAR) {
        p.bias = call->operands[3].data;
        p.rectifies = call->attributes[0] == TDM_ACTIVATION_RELU;
    } else {
        p.alpha = (float)call->attributes[0];
        p.beta = (float)call->attributes[1];
    }
    return p;
}

static tdm_status give_room(cuda_device *device, split_factor *factor, int64_t steps)
{
    int64_t slab_bytes = (steps * factor->groups + TILE_SIDE / SLAB_LINES) * SLAB_BYTES;
    size_t note_bytes = factor->groups * SLAB_LINES * sizeof(line_note);
    tdm_status status = tdm_scratch(device->layer, slab_bytes + note_bytes, &factor->slabs);
    if (status == TDM_OK)
        factor->notes = (line_note *)((char *)factor->slabs + slab_bytes);
    return status;
}

static tdm_status reserve_memory(cuda_device *device, split_product *p)
{
    void *doubtful = NULL;
    tdm_status status = give_room(device, &p->a, p->steps);
    if (status == TDM_OK)
        status = give_room(device, &p->b, p->steps);
    if (status == TDM_OK)
        status = tdm_scratch(device->layer, p->a.lines * p->quads * sizeof(bool), &doubtful);
    p->doubtful = doubtful;
    return status;
}

static tdm_status split(cuda_device *device, const split_product *p, const split_factor *factor)
{
    launch_grid grid = {.blocks = {factor->groups, 1}, .threads = {SPLIT_THREADS, 1}};
    return cuda_launch_grid(device, cuda_split_kernel(), grid, p, factor);
}

static tdm_status multiply_slabs(cuda_device *device, const split_product *p)
{
    int64_t tiles = divide_up(p->a.lines, TILE_SIDE) * divide_up(p->b.lines, TILE_SIDE);
    int room = device->architecture == HOPPER ? HOPPER_ROOM : PLAIN_ROOM;
    return cuda_launch_with_room(device, cuda_multiply_slabs_kernel(),
                                 linear_grid(tiles * BLOCK_THREADS), room, p);
}

static tdm_status mend(cuda_device *device, const split_product *p)
{
    int64_t squares = divide_up(p->a.lines, SQUARE_SIDE) * divide_up(p->b.lines, SQUARE_SIDE);
    return cuda_launch_grid(device, cuda_mend_kernel(), linear_grid(squares * BLOCK_THREADS), p,
                            NULL);
}

tdm_status cuda_multiply_split(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    split_product p = first_product(call);
    tdm_status status = reserve_memory(device, &p);

    for (int64_t i = 0; i < x->shape[0] && status == TDM_OK; i++) {
        p.out = blas_matrix_of(&x[0], i).data;
        p.a.data = blas_matrix_of(&x[1], i).data;
        p.b.data = blas_matrix_of(&x[2], i).data;

        /* A factor that the whole batch shares is split once. */
        if (i == 0 || x[1].strides[0] != 0)
            status = split(device, &p, &p.a);
        if (status == TDM_OK && (i == 0 || x[2].strides[0] != 0))
            status = split(device, &p, &p.b);
        if (status == TDM_OK)
            status = multiply_slabs(device, &p);
        if (status == TDM_OK)
            status = mend(device, &p);
    }
    return status;
}
