/* A stable radix sort of entries on the device. */
#include "backends/cuda/cuda.h"

/* Every block reads every other's counts, so blocks are few and their spans long. */
static const int most_blocks = 512;

tdm_status cuda_prepare_sort(cuda_device *device, sort_room *room, int64_t capacity)
{
    int64_t blocks = smaller(divide_up(capacity, SORT_ROUND), most_blocks);
    void *memory = NULL;
    tdm_status status = tdm_scratch(
        device->layer, 2 * capacity * sizeof(sort_entry) + blocks * DIGITS * sizeof(uint32_t),
        &memory);
    sort_entry *entries = memory;
    if (status == TDM_OK)
        *room = (sort_room){entries, entries + capacity, (uint32_t *)(entries + 2 * capacity)};
    return status;
}

tdm_status cuda_sort_entries(cuda_device *device, sort_room *room, int64_t count, int bits)
{
    sort_pass pass = {.counts = room->counts,
                      .count = count,
                      .span = round_up(divide_up(larger(count, 1), most_blocks), SORT_ROUND)};
    launch_grid grid = linear_grid(divide_up(count, pass.span) * BLOCK_THREADS);

    tdm_status status = TDM_OK;
    for (; pass.shift < bits && status == TDM_OK; pass.shift += DIGIT_BITS) {
        pass.from = room->entries;
        pass.to = room->spare;
        *room = (sort_room){room->spare, room->entries, room->counts};
        status = cuda_launch_grid(device, cuda_count_digits_kernel(), grid, &pass, NULL);
        if (status == TDM_OK)
            status = cuda_launch_grid(device, cuda_place_digits_kernel(), grid, &pass, NULL);
    }
    return status;
}
