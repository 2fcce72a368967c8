/* tandem bench: checks and times the cases of bench/. compare.py runs it beside the peers, and
 * docs/performance.md gives the method. */
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "tools/command.h"

enum { MIN_SIDE = 32, MAX_SIDE = 1 << 20 };

struct bench {
    tdm_context *ctx, *reference;
    const char *backend, *against; /* their specs */
    int64_t side;
    bool json;
    bool pauses;
    char **names;
    const char *failure; /* of the case in hand */
};

/* ---- Contexts ---- */

/* A failure costs its own case and no other. Only the first is news. */
static void note_failure(tdm_status status, const char *message, void *user)
{
    (void)status;
    struct bench *b = user;
    if (!b->failure)
        complain("%s", message);
    b->failure = "a call failed";
}

/* The usual one, or one more with the case's option. NULL if that does not open. */
static tdm_context *begin_case(struct bench *b, const struct bench_case *c)
{
    b->failure = NULL;
    if (!c->cuda_option)
        return b->ctx;

    const char *colon = strchr(b->backend, ':');
    char spec[1024];
    tdm_format(spec, sizeof spec, "cuda:%s,%s", c->cuda_option, colon ? colon + 1 : "");
    tdm_context *ctx = NULL;
    tdm_status status = tdm_open(&ctx, spec, NULL);
    if (status == TDM_OK)
        tdm_set_error_handler(ctx, note_failure, b);
    else
        note_failure(status, tdm_last_error(), b);
    return ctx;
}

/* Others may want the device's memory. */
static void end_case(const struct bench *b, tdm_context *ctx)
{
    if (ctx == b->ctx)
        tdm_trim(ctx);
    else
        tdm_close(ctx);
}

/* ---- Checking and timing ---- */

static int count_sizes(const struct bench_case *c)
{
    return c->network.batch ? 1 : 2;
}

/* Returns what is wrong, or NULL. */
static const char *check_case(struct bench *b, const struct bench_case *c)
{
    if (c->cuda_option && strcmp(tdm_backend_name(b->ctx), "cuda") != 0)
        return "needs cuda";
    tdm_context *ctx = begin_case(b, c);
    for (int odd = 0; odd < count_sizes(c) && !b->failure; odd++) {
        struct operands operands = make_operands(ctx, c, case_size(c, b->side, odd));
        record_call(c, &operands);
        if (!b->failure && !agrees_with(b->reference, c, &operands) && !b->failure)
            b->failure = odd ? "wrong result at the odd size" : "wrong result";
        free_operands(c, &operands);
    }
    end_case(b, ctx);
    return b->failure;
}

static bool print_failure(const struct bench *b, const struct bench_case *c, const char *failure)
{
    printf(b->json ? "{\"case\": \"%s\", \"error\": \"%s\"}\n" : "%-16s %s\n", c->name, failure);
    return false;
}

/* Returns whether the case keeps the rules of memory, at both sizes. */
static bool print_case(const struct bench *b, const struct bench_case *c,
                       const struct measurement m[2])
{
    const struct measurement *larger = &m[m[1].scratch > m[0].scratch];
    int64_t allocations = m[0].allocations + m[1].allocations;
    if (b->json) {
        printf("{\"case\": \"%s\", \"seconds\": %.6g, ", c->name, m[0].seconds);
        if (count_sizes(c) > 1)
            printf("\"odd_seconds\": %.6g, ", m[1].seconds);
        printf("\"bytes_moved\": %jd, \"memory\": %jd, \"scratch\": %jd, "
               "\"scratch_limit\": %jd, \"allocations\": %jd}\n",
               (intmax_t)m[0].bytes, (intmax_t)m[0].memory, (intmax_t)larger->scratch,
               (intmax_t)larger->scratch_limit, (intmax_t)allocations);
    } else {
        printf("%-16s %12.2f", c->name, 1e6 * m[0].seconds);
        printf(count_sizes(c) > 1 ? " %12.2f\n" : "\n", 1e6 * m[1].seconds);
    }

    if (larger->scratch > larger->scratch_limit)
        complain("%s takes %jd bytes of scratch space, and %jd are allowed", c->name,
                 (intmax_t)larger->scratch, (intmax_t)larger->scratch_limit);
    if (allocations > 0)
        complain("%s allocates %jd times after its first call", c->name, (intmax_t)allocations);
    return larger->scratch <= larger->scratch_limit && allocations == 0;
}

static bool time_case(struct bench *b, const struct bench_case *c)
{
    struct measurement m[2] = {0};
    tdm_context *ctx = begin_case(b, c);
    for (int odd = 0; odd < count_sizes(c) && !b->failure; odd++)
        m[odd] = measure(ctx, c, case_size(c, b->side, odd));
    end_case(b, ctx);
    return b->failure ? print_failure(b, c, b->failure) : print_case(b, c, m);
}

/* ---- Descriptions ---- */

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
        [POISON] = "poison", [NORMAL] = "normal", [POSITIVE] = "positive", [SMALL] = "small",
        [ZEROS] = "zeros",   [INDEX] = "index",   [WORD] = "word",         [DEFINITE] = "definite"};
    struct size size = case_size(c, side, false);
    printf("{\"case\": \"%s\", \"outputs\": %d, \"calls\": %d, \"stride\": %d, \"coupled\": %s, "
           "\"heats\": %s, \"tolerance\": %g, \"operands\": [",
           c->name, c->outputs, c->calls, c->stride, c->coupled ? "true" : "false",
           c->heats ? "true" : "false", c->tolerance);
    for (int i = 0; i < operand_count(c) - c->private_operands; i++) {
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

/* A case for cuda alone is passed over elsewhere, unless it was named. */
static bool is_due(const struct bench *b, const struct bench_case *c)
{
    return is_chosen(c, b->names) &&
           (*b->names || !c->cuda_option || strcmp(tdm_backend_name(b->ctx), "cuda") == 0);
}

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

static void pause_if_asked(const struct bench *b)
{
    if (!b->pauses)
        return;
    puts(b->json ? "{\"pause\": true}" : "Paused.");
    fflush(stdout);
    for (int next = 0; next != '\n' && next != EOF;)
        next = getchar();
}

static verdict run_cases(struct bench *b)
{
    b->ctx = open_or_exit(b->backend, NULL);
    b->reference = open_or_exit(b->against, "");
    tdm_set_error_handler(b->ctx, note_failure, b);
    tdm_set_error_handler(b->reference, note_failure, b);
    print_heading(b);

    const char *failures[MOST_CASES] = {NULL};
    for (int i = 0; bench_cases[i].name; i++)
        if (is_due(b, &bench_cases[i]))
            failures[i] = check_case(b, &bench_cases[i]);
    pause_if_asked(b);

    verdict result = FINE;
    for (int i = 0; bench_cases[i].name; i++) {
        const struct bench_case *c = &bench_cases[i];
        if (is_due(b, c) && !(failures[i] ? print_failure(b, c, failures[i]) : time_case(b, c)))
            result = FAILED;
        fflush(stdout);
    }
    pause_if_asked(b);
    tdm_close(b->reference);
    tdm_close(b->ctx);
    return result;
}

static verdict list_cases(const struct bench *b)
{
    for (const struct bench_case *c = bench_cases; c->name; c++) {
        if (!is_chosen(c, b->names))
            continue;
        if (b->json)
            describe_case(c, b->side);
        else
            puts(c->name);
    }
    return FINE;
}

static verdict run(int argc, char **argv)
{
    static const struct option options[] = {
        {"backend", required_argument, NULL, 'b'}, {"against", required_argument, NULL, 'a'},
        {"side", required_argument, NULL, 's'},    {"json", no_argument, NULL, 'j'},
        {"pause", no_argument, NULL, 'p'},         {"list", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},          {0}};
    struct bench b = {
        .backend = backend_of_environment(), .against = "reference", .side = FULL_SIDE};
    bool list = false;
    for (int option; (option = next_option(argc, argv, options)) != -1;) {
        switch (option) {
        case 'b': b.backend = optarg; break;
        case 'a': b.against = optarg; break;
        case 's': b.side = parse_side(optarg); break;
        case 'j': b.json = true; break;
        case 'p': b.pauses = true; break;
        case 'l': list = true; break;
        }
    }
    b.names = argv + optind;
    for (char **name = b.names; *name; name++)
        if (!is_case(*name))
            refuse("there is no case '%s'; --list names them", *name);
    return list ? list_cases(&b) : run_cases(&b);
}

const command bench_command = {
    .name = "bench",
    .operands = "[OPTION...] [CASE...]",
    .summary = "time the benchmark's cases",
    .help =
        "Checks and times the named cases, or all.\n"
        "  --backend SPEC  the back end to time (as TANDEM_BACKEND says)\n"
        "  --against SPEC  the one that checks its results (reference)\n"
        "  --side N        the side of the matrix X, by which the cases are sized (8192)\n"
        "  --json          print a line of JSON for each case, and not a table\n"
        "  --pause         before and after the timing, wait for a line on standard input\n"
        "  --list          name the cases, and run none; with --json, describe their operands\n",
    .run = run,
};
