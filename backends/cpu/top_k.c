/* TDM_TOP_K. A heap holds a line's best so far, and a vector search skips all that cannot join. */
#include "backends/common/element.h"
#include "backends/cpu/support/tile.h"

enum { COST = 2 };

typedef struct candidate {
    double value;
    int64_t position;
} candidate;

typedef struct top_job {
    const cpu_kernels *kernels;
    const tdm_operand *out, *in;
    cpu_rooms heaps;
} top_job;

static bool ranks_below(candidate x, candidate y)
{
    return cpu_beats(y.value, x.value) || (!cpu_beats(x.value, y.value) && y.position < x.position);
}

/* Puts x at `place`, or below it, in a heap that has its lowest rank on top. */
static void sift_down(candidate *heap, int64_t size, int64_t place, candidate x)
{
    for (int64_t child = 2 * place + 1; child < size; child = 2 * place + 1) {
        child += child + 1 < size && ranks_below(heap[child + 1], heap[child]);
        if (!ranks_below(heap[child], x))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = x;
}

static void rank_line(const cpu_kernels *kernels, int64_t *out, int64_t k, const char *line,
                      int64_t length, candidate *heap)
{
    for (int64_t at = k - 1; at >= 0; at--)
        sift_down(heap, k, at, (candidate){load_real(line, kernels->type, at), at});

    for (int64_t at = k; !isnan(heap->value); at++) {
        at += kernels->find_above(line + at * kernels->size, length - at, heap->value);
        if (at == length)
            break;
        sift_down(heap, k, 0, (candidate){load_real(line, kernels->type, at), at});
    }

    for (int64_t size = k - 1; size >= 0; size--) {
        out[size] = heap->position;
        sift_down(heap, size, 0, heap[size]);
    }
}

static void rank_lines(const void *context, cpu_part part)
{
    const top_job *job = context;
    int64_t k = job->out->shape[1];
    int64_t pitch = job->in->strides[0] * job->kernels->size;
    for (int64_t row = part.first; row < part.end; row++)
        rank_line(job->kernels, (int64_t *)job->out->data + row * k, k,
                  (const char *)job->in->data + row * pitch, job->in->shape[1],
                  (candidate *)cpu_room(job->heaps, part.index));
}

tdm_status cpu_top_k(tdm_layer *self, const tdm_call *call)
{
    top_job job = {.out = &call->operands[0], .in = &call->operands[1]};
    job.kernels = cpu_kernels_for(self, job.in->type);
    int64_t lines = job.in->shape[0];
    int parts = cpu_count_parts(self, lines, COST * cpu_volume(job.in->shape, 0, 2));

    tdm_status status =
        cpu_reserve_rooms(self, parts, job.out->shape[1] * (int64_t)sizeof(candidate), &job.heaps);
    if (status == TDM_OK)
        cpu_run_parts(self, parts, lines, rank_lines, &job);
    return status;
}
