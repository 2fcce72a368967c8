/* tandem bench: checks and times the cases of bench/. compare.py runs it beside the peers, and
 * docs/performance.md gives the method. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench/bench.h"
#include "tools/command.h"

/* peer.py times by the same rule. */
#define BATCH_SECONDS 0.01
enum { BATCHES = 11 };

enum { MIN_SIDE = 32, MAX_SIDE = 1 << 20 };

struct bench {
    tdm_context *ctx, *reference;
    int64_t side;
    bool json;
    const char *failure;                 /* of the case in hand */
    tdm_sparse sparse[PATTERN_COUNT][2]; /* even and odd: made once, for all their cases */
};

/* ---- Timing ---- */

static double time_batch(struct bench *b, const struct bench_case *c,
                         const struct operands *operands, int calls)
{
    struct timespec start, stop;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < calls; i++)
        call_case(c, operands);
    tdm_sync(b->ctx);
    clock_gettime(CLOCK_MONOTONIC, &stop);
    return (double)(stop.tv_sec - start.tv_sec) + 1e-9 * (double)(stop.tv_nsec - start.tv_nsec);
}

static int compare_doubles(const void *left, const void *right)
{
    double x = *(const double *)left, y = *(const double *)right;
    return (x > y) - (x < y);
}

static double seconds_per_call(struct bench *b, const struct bench_case *c,
                               const struct operands *operands)
{
    int calls = 1;
    while (time_batch(b, c, operands, calls) < BATCH_SECONDS)
        calls *= 2;
    if (c->calls)
        calls = c->calls;

    double seconds[BATCHES];
    for (int i = 0; i < BATCHES; i++)
        seconds[i] = time_batch(b, c, operands, calls) / calls;
    qsort(seconds, BATCHES, sizeof *seconds, compare_doubles);
    return seconds[BATCHES / 2];
}

/* The result means nothing once b->failure is set. */
static double measure(struct bench *b, const struct bench_case *c, bool odd)
{
    int count = operand_count(c);
    struct size size = case_size(c, b->side, odd);
    tdm_sparse *sparse = &b->sparse[c->pattern][odd];
    if (c->pattern && !tdm_sparse_valid(*sparse))
        *sparse = make_sparse(b->ctx, c->pattern, size);

    struct operands operands = {.sparse = *sparse};
    tdm_tensor rng = tdm_rng(b->ctx, 1);
    for (int i = 0; i < count; i++)
        operands.dense[i] = make_operand(b->ctx, &c->operands[i], size, rng);

    if (!b->failure && !agrees_with(b->reference, c, &operands) && !b->failure)
        b->failure = odd ? "wrong result at the odd size" : "wrong result";
    double seconds = b->failure ? 0 : seconds_per_call(b, c, &operands);

    for (int i = 0; i < count; i++)
        tdm_free(operands.dense[i]);
    tdm_free(rng);
    return seconds;
}

/* ---- Output ---- */

static void print_heading(const struct bench *b)
{
    const char *backend = tdm_backend_name(b->ctx);
    if (b->json)
        printf("{\"version\": \"Tandem %s (%s)\"}\n", tdm_version(), backend);
    else
        printf("Tandem %s on %s. X is %jd x %jd, and times are microseconds for a call.\n"
               "%-16s %12s %12s\n",
               tdm_version(), backend, (intmax_t)b->side, (intmax_t)b->side, "case", "time",
               "odd size");
}

static bool run_case(struct bench *b, const struct bench_case *c)
{
    b->failure = NULL;
    double seconds = measure(b, c, false);
    double odd_seconds = b->failure ? 0 : measure(b, c, true);
    if (b->failure)
        printf(b->json ? "{\"case\": \"%s\", \"error\": \"%s\"}\n" : "%-16s %s\n", c->name,
               b->failure);
    else if (b->json)
        printf("{\"case\": \"%s\", \"seconds\": %.6g, \"odd_seconds\": %.6g}\n", c->name, seconds,
               odd_seconds);
    else
        printf("%-16s %12.2f %12.2f\n", c->name, 1e6 * seconds, 1e6 * odd_seconds);
    fflush(stdout);
    return !b->failure;
}

/* To the peers, the sparse matrix is one more operand. */
static void describe_sparse(enum pattern pattern, struct size size)
{
    printf(", {\"type\": \"f32\", \"sampled_axis\": -1, \"shape\": [%jd, %jd], ",
           (intmax_t)size.rows, (intmax_t)size.rows);
    if (pattern == STENCIL)
        printf("\"fill\": \"stencil\", \"grid_width\": %jd}", (intmax_t)size.grid_width);
    else
        printf("\"fill\": \"power-law\", \"draws_per_row\": %d}", DRAWS_PER_ROW);
}

/* The peers build their operands from this, so that no size is written twice. */
static void describe_case(const struct bench_case *c, int64_t side)
{
    static const char *const fills[] = {
        [POISON] = "poison", [NORMAL] = "normal",     [POSITIVE] = "positive",  [INDEX] = "index",
        [WORD] = "word",     [DEFINITE] = "definite", [GENERATOR] = "generator"};
    struct size size = case_size(c, side, false);
    printf("{\"case\": \"%s\", \"outputs\": %d, \"calls\": %d, \"stride\": %d, \"coupled\": %s, "
           "\"operands\": [",
           c->name, c->outputs, c->calls, c->stride, c->coupled ? "true" : "false");
    for (int i = 0; i < operand_count(c); i++) {
        const struct operand *o = &c->operands[i];
        printf("%s{\"type\": \"%s\", \"fill\": \"%s\", \"bound\": %jd, \"sampled_axis\": %d, "
               "\"shape\": [",
               i ? ", " : "", tdm_dtype_name(o->type), fills[o->fill],
               (intmax_t)extent(size, o->bound), sampled_axis(c, i));
        for (int axis = 0; o->shape[axis]; axis++)
            printf("%s%jd", axis ? ", " : "", (intmax_t)extent(size, o->shape[axis]));
        printf("]}");
    }
    if (c->pattern)
        describe_sparse(c->pattern, size);
    printf("]}\n");
}

/* ---- The command ---- */

static int64_t parse_side(const char *text)
{
    char *end;
    long side = strtol(text, &end, 10);
    if (*end || side < MIN_SIDE || side > MAX_SIDE)
        refuse("--side takes a whole number from %d to %d, not '%s'", MIN_SIDE, MAX_SIDE, text);
    return side;
}

static bool is_case(const char *name)
{
    const struct bench_case *c = bench_cases;
    while (c->name && strcmp(c->name, name) != 0)
        c++;
    return c->name;
}

static bool is_chosen(const struct bench_case *c, char **names)
{
    for (char **name = names; *name; name++)
        if (strcmp(*name, c->name) == 0)
            return true;
    return !*names;
}

/* A failure costs its own case and no other. Only the first is news. */
static void note_failure(tdm_status status, const char *message, void *user)
{
    (void)status;
    struct bench *b = user;
    if (!b->failure)
        complain("%s", message);
    b->failure = "a call failed";
}

static verdict run_cases(int64_t side, bool json, char **names)
{
    struct bench b = {.side = side, .json = json};
    b.ctx = open_or_exit(NULL, NULL);
    b.reference = open_or_exit("reference", "");
    tdm_set_error_handler(b.ctx, note_failure, &b);
    tdm_set_error_handler(b.reference, note_failure, &b);

    print_heading(&b);
    verdict result = FINE;
    for (const struct bench_case *c = bench_cases; c->name; c++)
        if (is_chosen(c, names) && !run_case(&b, c))
            result = FAILED;
    tdm_close(b.reference);
    tdm_close(b.ctx);
    return result;
}

static void list_cases(int64_t side, bool json, char **names)
{
    for (const struct bench_case *c = bench_cases; c->name; c++) {
        if (!is_chosen(c, names))
            continue;
        if (json)
            describe_case(c, side);
        else
            puts(c->name);
    }
}

static verdict run(int argc, char **argv)
{
    static const struct option options[] = {{"side", required_argument, NULL, 's'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"list", no_argument, NULL, 'l'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    int64_t side = FULL_SIDE;
    bool json = false, list = false;
    for (int option; (option = next_option(argc, argv, options)) != -1;) {
        switch (option) {
        case 's': side = parse_side(optarg); break;
        case 'j': json = true; break;
        case 'l': list = true; break;
        }
    }
    char **names = argv + optind;
    for (char **name = names; *name; name++)
        if (!is_case(*name))
            refuse("there is no case '%s'; --list names them", *name);

    if (!list)
        return run_cases(side, json, names);
    list_cases(side, json, names);
    return FINE;
}

const command bench_command = {
    .name = "bench",
    .operands = "[OPTION...] [CASE...]",
    .summary = "time the benchmark's cases",
    .help = "Checks and times cases, or all, on the back end that TANDEM_BACKEND names.\n"
            "  --side N  the side of the matrix X, by which the cases are sized (8192)\n"
            "  --json    print a line of JSON for each case, and not a table\n"
            "  --list    name the cases, and run none; with --json, describe their operands\n",
    .run = run,
};
