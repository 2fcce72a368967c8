/* TDM_SORT, TDM_SEARCH and TDM_NONZERO. */
#include "backends/cuda/cuda.h"
#include "backends/cuda/kernels/sparse.h"

/* Every span reads the counts of all before it, so spans are few. */
static const int least_span = 512;
static const int most_spans = 8192;

tdm_status cuda_sort(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    int64_t count = x->shape[0];
    sort_room room;
    tdm_status status = cuda_prepare_sort(device, &room, count);
    if (status != TDM_OK)
        return status;

    key_sorting job = {integers_of(&x[0]), integers_of(&x[1]), integers_of(&x[2]), room.entries};
    status = cuda_launch_grid(device, cuda_list_keys_kernel(), linear_grid(count), &job, NULL);
    if (status == TDM_OK)
        status = cuda_sort_entries(device, &room, count, (int)call->attributes[0]);
    job.entries = room.entries;
    if (status == TDM_OK)
        status =
            cuda_launch_grid(device, cuda_take_sorted_kernel(), linear_grid(count), &job, NULL);
    return status;
}

tdm_status cuda_search(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    const key_search job = {integers_of(&x[0]), integers_of(&x[1]), integers_of(&x[2])};
    return cuda_launch_grid(device, cuda_search_kernel(), linear_grid(x->shape[0]), &job, NULL);
}

tdm_status cuda_nonzero(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *flags = &call->operands[1];
    flag_listing job = {integers_of(&call->operands[0]), flags->data, .length = flags->shape[0]};
    job.span = least_span * divide_up(job.length, (int64_t)least_span * most_spans);
    int64_t spans = divide_up(job.length, job.span);
    launch_grid grid = linear_grid(spans * WARP_THREADS);

    void *counts = NULL;
    tdm_status status = tdm_scratch(device->layer, spans * sizeof *job.counts, &counts);
    job.counts = counts;
    if (status == TDM_OK)
        status = cuda_launch_grid(device, cuda_count_flags_kernel(), grid, &job, NULL);
    if (status == TDM_OK)
        status = cuda_launch_grid(device, cuda_list_flags_kernel(), grid, &job, NULL);
    return status;
}
