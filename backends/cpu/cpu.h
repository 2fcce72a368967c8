/* The cpu back end: its state, its threads and its primitives. */
#ifndef BACKENDS_CPU_CPU_H
#define BACKENDS_CPU_CPU_H

#include "backends/common/integers.h"
#include "backends/cpu/kernels/kernels.h"

#include <stdatomic.h>
#include <tandem/backend.h>

enum { CPU_MAX_THREADS = 1024, CPU_KEPT_ROOM_BYTES = 512 << 10 };

typedef struct cpu_state {
    const cpu_isa *isa;
    int threads;
    char *kept_rooms;                /* one for each thread */
    bool own_gemm;                   /* and not OpenBLAS's */
    tdm_fault fault;                 /* the earliest that no sync has collected */
    atomic_bool has_bad_index;       /* in the running call */
    _Atomic int64_t least_bad_index; /* of those, and else INT64_MAX */
} cpu_state;

static inline const cpu_kernels *cpu_kernels_for(const tdm_layer *self, tdm_dtype type)
{
    const cpu_isa *isa = ((const cpu_state *)self->state)->isa;
    return type == TDM_F32 ? isa->f32 : type == TDM_F64 ? isa->f64 : isa->i64;
}

/* ---- support/parallel.c ----
 * Work is cut into parts by its size and the `threads` option alone. Which thread runs a part, and
 * how many threads OpenMP grants, therefore changes no result. */

typedef struct cpu_part {
    int index;
    int64_t first, end; /* its share of the items */
} cpu_part;

typedef void cpu_task(const void *job, cpu_part part);

/* How many parts to cut `items` into, if all of them cost as much as `work` additions. */
int cpu_count_parts(const tdm_layer *self, int64_t items, double work);

cpu_part cpu_part_of(int index, int parts, int64_t items);

void cpu_run_parts(const tdm_layer *self, int parts, int64_t items, cpu_task *task,
                   const void *job);

/* Scratch memory in equal rooms, one for each part, that share no cache line. */
typedef struct cpu_rooms {
    char *memory;
    int64_t pitch;
} cpu_rooms;

tdm_status cpu_reserve_rooms(tdm_layer *self, int64_t count, int64_t bytes, cpu_rooms *rooms);

/* The same, once in a call, from the context's own memory if they fit, as those for a tile do. So a
 * step that follows another write to a function's outputs cannot fail. */
tdm_status cpu_borrow_rooms(tdm_layer *self, int parts, int64_t bytes, cpu_rooms *rooms);

static inline char *cpu_room(cpu_rooms rooms, int64_t index)
{
    return rooms.memory + index * rooms.pitch;
}

/* ---- fault.c ---- */

/* Any part may note a bad index, or a bad matrix. The call then raises the least, if any. */
void cpu_note_bad_index(const tdm_layer *self, int64_t index);
void cpu_raise_fault(tdm_layer *self, const tdm_call *call, tdm_fault_kind kind, int64_t extent);

/* Element `at` of some indices, or -1 if it is none or bad. */
static inline int64_t cpu_read_index(const tdm_layer *self, const void *indices, tdm_dtype type,
                                     int64_t at, int64_t extent)
{
    int64_t index =
        type == TDM_I32 ? ((const int32_t *)indices)[at] : ((const int64_t *)indices)[at];
    if ((uint64_t)index < (uint64_t)extent)
        return index;
    if (index != -1)
        cpu_note_bad_index(self, index);
    return -1;
}

tdm_status cpu_sync(tdm_layer *self, tdm_fault *fault);

/* ---- support/options.c and support/describe.c ---- */

extern const tdm_option cpu_options[];

/* Sets `isa`, `threads` and `own_gemm`. */
tdm_status cpu_read_options(const tdm_layer *self, cpu_state *state);

void cpu_describe(tdm_layer *self, FILE *file);

/* ---- The primitives: a line to each file, in the order of their names ---- */

tdm_slot cpu_argmax;
tdm_slot cpu_convolve;
tdm_slot cpu_deviations;
tdm_slot cpu_cholesky, cpu_solve_triangular;
tdm_slot cpu_gather;
tdm_slot cpu_gemm;
tdm_slot cpu_sort, cpu_search, cpu_nonzero;
tdm_slot cpu_linear;
tdm_slot cpu_map, cpu_map_list;
tdm_slot cpu_uniform, cpu_normal, cpu_permutation, cpu_mask;
tdm_slot cpu_iota, cpu_sum_ranges;
tdm_slot cpu_scatter, cpu_scatter_add;
tdm_slot cpu_softmax, cpu_log_softmax, cpu_softmax_cross_entropy;
tdm_slot cpu_sparse_gemm, cpu_sparse_argmax, cpu_sampled_gemm;
tdm_slot cpu_product_count, cpu_product_fill;
tdm_slot cpu_top_k;
tdm_slot cpu_unfold, cpu_fold, cpu_max_pool, cpu_sum_pool, cpu_unpool;

tdm_status cpu_declines_convolution(tdm_layer *self, const tdm_call *call, bool *declined);
tdm_status cpu_declines_linear(tdm_layer *self, const tdm_call *call, bool *declined);

#endif
