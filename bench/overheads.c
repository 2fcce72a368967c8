/* What a program pays before any arithmetic, as JSON for compare.py.
 *
 *     overheads start     the time from main() to a first result, and the CUDA libraries loaded
 *     overheads call      the time of tdm_add() in the core alone; needs the plug-in `discard`
 */
#include <link.h>
#include <string.h>

#include "bench/timing.h"
#include "examples/command.h"

enum { SIDE = 64 };

/* The back end and its runtime have the word in their names, and they load all the rest. */
static int count_if_cuda(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    *(int *)count += strstr(basename(object->dlpi_name), "cuda") != NULL;
    return 0;
}

static void time_start(void)
{
    double start = seconds_now(), result = 0;
    tdm_context *ctx = open_context();
    tdm_tensor x = tdm_vector(ctx, TDM_F32, 1);
    tdm_add(x, x, tdm_scalar(1));
    tdm_read_scalar(&result, x);
    double seconds = seconds_now() - start;
    if (result != 1)
        errx(1, "0 + 1 gave %g", result);

    int libraries = 0;
    dl_iterate_phdr(count_if_cuda, &libraries);
    printf("{\"case\": \"start\", \"seconds\": %.6g, \"cuda_libraries\": %d}\n", seconds,
           libraries);
    tdm_close(ctx);
}

static void add_often(const void *operands, int calls)
{
    const tdm_tensor *t = operands;
    for (int i = 0; i < calls; i++)
        tdm_add(t[0], t[1], t[2]);
}

static void time_call(void)
{
    tdm_context *ctx = NULL;
    if (tdm_open(&ctx, "reference", "discard") != TDM_OK)
        errx(1, "%s", tdm_last_error());
    tdm_set_error_handler(ctx, give_up, NULL);
    tdm_tensor t[3];
    for (int i = 0; i < 3; i++)
        t[i] = tdm_matrix(ctx, TDM_F32, SIDE, SIDE);
    printf("{\"case\": \"call\", \"seconds\": %.6g}\n", seconds_per_call(add_often, t, 0));
    tdm_close(ctx);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "start") == 0)
        time_start();
    else if (argc == 2 && strcmp(argv[1], "call") == 0)
        time_call();
    else
        errx(2, "usage: overheads start | call");
    flush_output();
    return 0;
}
