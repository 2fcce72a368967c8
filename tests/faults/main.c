/* Tests of running out of memory, of replays, and of a process's life. */
#include "tests/faults/suite.h"

#include <dirent.h>
#include <stdlib.h>

int count_entries(const char *folder)
{
    int count = 0;
    DIR *entries = opendir(folder);
    if (!entries)
        abort();
    while (readdir(entries))
        count++;
    closedir(entries);
    return count;
}

/* The table of tensors lasts for ever, and its first part should not pass for a leak. */
static void start_table_of_tensors(void)
{
    tdm_context *ctx = NULL;
    tdm_open(&ctx, "reference", "");
    tdm_vector(ctx, TDM_F32, 1);
    tdm_close(ctx);
}

int main(void)
{
    if (!watch_allocations()) {
        puts("Bail out! libtandem's allocators cannot be replaced");
        return EXIT_FAILURE;
    }
    start_table_of_tensors();

    /* This comes first, to meet a GPU on which no library has started. */
    run_exhaustion_tests();

    for_each_stack("allocation", run_allocation_tests);
    for_each_stack("replay", run_replay_tests);
    for_each_stack("growth", run_growth_tests);
    for_each_stack("ending", run_ending_tests);
    return finish_tests();
}
