/* Opens and closes contexts over and over, and watches what the process holds. */
#include "tests/faults/suite.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* A sanitizer has a heap of its own. */
size_t sanitized_heap(void) __asm__("__sanitizer_get_current_allocated_bytes")
    __attribute__((weak));

static int64_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (int64_t)(sanitized_heap ? sanitized_heap() : heap.uordblks + heap.hblkhd);
}

static int64_t tandem_blocks(void)
{
    return host_ration.live;
}

static int64_t descriptors(void)
{
    return count_entries("/proc/self/fd");
}

static int64_t threads(void)
{
    return count_entries("/proc/self/task");
}

static int64_t mappings(void)
{
    int64_t lines = 0;
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        abort();
    for (int c = getc(maps); c != EOF; c = getc(maps))
        lines += c == '\n';
    fclose(maps);
    return lines;
}

/* Other programs move this too. */
static int64_t gpu_bytes(void)
{
    tdm_context *ctx = NULL;
    tdm_memory_stats stats = {.size = sizeof stats};
    if (current.on_gpu && is_asked("TANDEM_EXCLUSIVE")) {
        assert_ok(tdm_open(&ctx, current.backend, ""));
        assert_ok(tdm_measure_memory(&stats, ctx));
        tdm_close(ctx);
    }
    return (int64_t)(stats.total - stats.available);
}

enum { ROUNDS = 1000, FEW_ROUNDS = 7 };

/* Allocators keep some of what is freed, but less than the least that a leak in each round would
 * take: a block of 24 bytes, or one mapping. Only the full number of rounds tells the two apart. */
static const struct {
    const char *name;
    int64_t (*read)(void);
    int64_t slack;
} gauges[] = {
    {"bytes of the GPU", gpu_bytes, 0},  {"Tandem's blocks", tandem_blocks, 0},
    {"descriptors", descriptors, 0},     {"threads", threads, 0},
    {"mappings", mappings, ROUNDS / 20}, {"bytes of the heap", heap_bytes, (int64_t)ROUNDS * 16},
};

/* Leaves something of each kind for tdm_close() to free. */
static tdm_status live_once(int round)
{
    tdm_context *ctx = NULL;
    uint64_t digest = 0;
    void *host = NULL;
    tdm_status status = open_current(&ctx);
    if (status == TDM_OK && round % 7 == 0)
        status = visit(&tour[round / 7 % TOUR_STOPS], ctx, &digest);
    if (status == TDM_OK)
        status = tdm_host_alloc(&host, ctx, 64);
    if (status == TDM_OK) {
        tdm_sparse s = tdm_sparse_from_diagonal(tdm_vector(ctx, TDM_F32, 4));
        tdm_tensor x = tdm_matrix(ctx, TDM_F32, 4, 4);
        status = tdm_sparse_gemm(x, 1, tdm_sparse_transpose(s), x, 1);
    }
    tdm_close(ctx);
    return status;
}

static void live(int rounds)
{
    tdm_status status = TDM_OK;
    for (int round = 0; round < rounds && status == TDM_OK; round++)
        status = live_once(round);
    assert_ok(status);
}

START_TEST(opening_and_closing_makes_nothing_grow)
{
    int rounds = !current.on_gpu || is_asked("TANDEM_EXCLUSIVE") ? ROUNDS : FEW_ROUNDS;

    /* Every stop that is to come, so that libraries have started. CUDA's caches fill slowly. */
    live(current.on_gpu ? rounds : rounds / 5 + 1);

    int64_t before[LENGTH_OF(gauges)];
    for (int i = 0; i < LENGTH_OF(gauges); i++)
        before[i] = gauges[i].read();
    live(rounds);
    for (int i = 0; i < LENGTH_OF(gauges); i++) {
        int64_t growth = gauges[i].read() - before[i];
        if (rounds == ROUNDS || gauges[i].slack == 0)
            ck_assert_msg(growth <= gauges[i].slack, "%s grew by %" PRId64 " in %d rounds",
                          gauges[i].name, growth, rounds);
    }
}
END_TEST

void run_growth_tests(void)
{
    if (!*current.plugins || (current.has_all && strcmp(current.backend, "reference") != 0) ||
        is_asked("TANDEM_SLOW"))
        run_test(opening_and_closing_makes_nothing_grow);
}
