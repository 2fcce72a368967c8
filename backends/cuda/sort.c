/* A stable radix sort of entries on the device. */
#include "backends/cuda/device.h"

/* Every block reads every other's counts, so blocks are few and their spans long. */
static const int least_span = 2048;
static const int most_blocks = 512;

tdm_status cuda_sort(cuda_device *device, sort_entry **entries, int64_t count, int bits)
{
    sort_pass pass = {.count = count, .span = larger(least_span, divide_up(count, most_blocks))};
    int64_t blocks = divide_up(count, pass.span);
    launch_grid grid = linear_grid(blocks * BLOCK_THREADS);

    void *spare = NULL;
    void *counts = NULL;
    tdm_status status = tdm_scratch(device->layer, count * sizeof(sort_entry), &spare);
    if (status == TDM_OK)
        status = tdm_scratch(device->layer, blocks * DIGITS * sizeof(uint32_t), &counts);
    pass.counts = counts;

    for (; pass.shift < bits && status == TDM_OK; pass.shift += DIGIT_BITS) {
        pass.from = *entries;
        pass.to = spare;
        spare = *entries;
        *entries = pass.to;
        status = cuda_launch_grid(device, cuda_count_digits_kernel(), grid, &pass, NULL);
        if (status == TDM_OK)
            status = cuda_launch_grid(device, cuda_place_digits_kernel(), grid, &pass, NULL);
    }
    return status;
}
