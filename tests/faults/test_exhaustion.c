/* Takes all of the GPU's memory, which no other program may then need: TANDEM_EXCLUSIVE=1. */
#include "tests/faults/suite.h"

#include <tandem/backend.h>

enum { MOST_BLOCKS = 16384, MIB = 1 << 20 };

/* Mebibytes left free. Only the first row meets kernels that were never loaded, and only the last
 * has room for a library to start. */
static const size_t leeways[] = {4, 0, 2, 16, 128, 400};

static struct {
    tdm_context *ctx;
    void *blocks[MOST_BLOCKS];
    int count;
} hoard;

/* Asks the back end itself, so that no kernel runs. Returns the status that stopped it. */
static tdm_status take_all_but(size_t mebibytes)
{
    tdm_layer *gpu = tdm_outermost_layer(hoard.ctx);
    void *spare = NULL;
    tdm_status status = mebibytes ? tdm_layer_allocate(gpu, mebibytes * MIB, &spare) : TDM_OK;
    for (size_t bytes = (size_t)1 << 36; bytes >= 256; bytes /= 2)
        while (hoard.count < MOST_BLOCKS &&
               (status = tdm_layer_allocate(gpu, bytes, &hoard.blocks[hoard.count])) == TDM_OK)
            hoard.count++;
    if (spare)
        tdm_layer_release(gpu, spare);
    return status;
}

static void give_all_back(void)
{
    while (hoard.count > 0)
        tdm_layer_release(tdm_outermost_layer(hoard.ctx), hoard.blocks[--hoard.count]);
}

typedef struct outcome {
    tdm_status status;
    uint64_t digest;
    char message[512];
} outcome;

static void note(outcome *o, tdm_status status)
{
    o->status = status;
    snprintf(o->message, sizeof o->message, "%s", tdm_last_error());
}

/* NVIDIA's libraries do not always say that memory was the cause. */
static bool assert_explained(const outcome *o)
{
    if (o->status == TDM_ERR_BACKEND)
        printf("# not put down to memory: %s\n", o->message);
    else if (o->status != TDM_OK)
        ck_assert_msg(o->status == TDM_ERR_MEMORY, "status %d: %s", o->status, o->message);
    return o->status != TDM_OK;
}

/* Nothing asserts while the memory is taken, so that a failure does not starve the later tests. */
static int starve(tdm_context *ctx, size_t leeway)
{
    outcome visits[TOUR_STOPS], opening;
    tdm_context *late = NULL;
    tdm_status filling = take_all_but(leeway);
    for (int i = 0; i < TOUR_STOPS; i++)
        note(&visits[i], visit(&tour[i], ctx, &visits[i].digest));
    note(&opening, tdm_open(&late, "cuda", ""));
    tdm_close(late);
    give_all_back();

    ck_assert_int_eq(filling, TDM_ERR_MEMORY);
    int failures = assert_explained(&opening);
    for (int i = 0; i < TOUR_STOPS; i++) {
        uint64_t digest = 0;
        failures += assert_explained(&visits[i]);
        assert_ok(visit(&tour[i], ctx, &digest));
        ck_assert_msg(visits[i].status != TDM_OK || visits[i].digest == digest,
                      "%s gave other results with %zu MiB free", tour[i].name, leeway);
    }
    return failures;
}

START_TEST(a_full_gpu_gives_statuses_and_works_once_freed)
{
    size_t leeway = leeways[_i];
    tdm_context *ctx = NULL;
    int64_t blocks = host_ration.live;
    assert_ok(tdm_open(&hoard.ctx, "cuda", ""));
    assert_ok(tdm_open(&ctx, "cuda", ""));
    int fresh = starve(ctx, leeway);
    int warm = starve(ctx, leeway);
    assert_ok(tdm_trim(ctx));
    int trimmed = starve(ctx, leeway);
    tdm_close(ctx);
    tdm_close(hoard.ctx);

    printf("# with %zu MiB free, failures: %d fresh, %d warm, %d trimmed\n", leeway, fresh, warm,
           trimmed);
    ck_assert(leeway > 0 || fresh > 0);
    ck_assert_int_eq(host_ration.live, blocks);
}
END_TEST

void run_exhaustion_tests(void)
{
    if (is_asked("TANDEM_EXCLUSIVE")) {
        begin_backend_group("exhaustion", "cuda");
    } else {
        begin_group("exhaustion");
        skip_group("it needs the GPU to itself; set TANDEM_EXCLUSIVE=1");
    }
    run_rows(a_full_gpu_gives_statuses_and_works_once_freed, LENGTH_OF(leeways));
}
