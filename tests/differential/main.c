/* With no arguments, short chains as tests. With any, one chain:
 *
 *     differential --backend cuda --against cpu --seed 7 --calls 100000
 */
#include "tests/differential/chain.h"
#include "tests/harness.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "usage: differential [OPTION]...\n"
                            "  --backend SPEC   the back end to test (cpu)\n"
                            "  --against SPEC   the one to compare it with (reference)\n"
                            "  --seed N         which chain (1)\n"
                            "  --calls N        how many calls must succeed (10000)\n"
                            "  --keep-going N   go on after up to N disagreements (0)\n"
                            "  --function NAME  call this function alone\n";

/* ---- Tests ---- */

static char report[1 << 15];
static tally counts;

static bool runs_clean(settings s)
{
    FILE *file = fmemopen(report, sizeof report - 1, "w");
    ck_assert_ptr_nonnull(file);
    bool clean = run_chain(&s, file, &counts);
    fclose(file);
    return clean;
}

/* What the report says before its counts. */
static const char *complaint(void)
{
    char *table = strstr(report, "\nfunction ");
    if (table)
        *table = '\0';
    return report;
}

/* The number of threads decides which convolutions reach the back end whole. */
START_TEST(a_chain_reaches_every_function_and_primitive_with_live_values)
{
    ck_assert_msg(runs_clean((settings){"cpu:threads=2", "reference", .seed = 1, .calls = 2000}),
                  "%s", complaint());
    const char *missing = strstr(report, "not run");
    ck_assert_msg(!missing, "%.45s", missing - 36);
    ck_assert_ptr_nonnull(strstr(report, "\nconvolve_kernel_gradient "));

    const int64_t rare[] = {counts.refusals, counts.faults, counts.with_nans,
                            counts.with_infinities, counts.decayed};
    for (int i = 0; i < LENGTH_OF(rare); i++)
        ck_assert_msg(rare[i] > 0 && rare[i] < counts.calls / 5, "%s", strstr(report, "of the"));
}
END_TEST

/* Nearly every call of so short a chain compiles a kernel or two. */
START_TEST(a_chain_runs_clean_against_the_cpu)
{
    ck_assert_msg(runs_clean((settings){"cuda", "cpu", .seed = 1, .calls = 80}), "%s", complaint());
}
END_TEST

static tdm_status fill_input(const step *s, operands *o)
{
    return tdm_fill(s->matrix_count > 0 ? tdm_sparse_values(o->sparse[0]) : o->dense[0], 99);
}

static tdm_status fill_one_more(const step *s, operands *o)
{
    (void)s;
    tdm_tensor t = o->dense[0];
    return tdm_fill(tdm_strided(t, 0, 1, (int64_t[]){t.shape[0] + 1}, t.strides), 99);
}

/* Calls that write where their signatures do not let them. */
static const family trespassers[] = {
    {&(const operation){"tdm_fill", FILL, "R:n ="}, 1, fill_one_more},
    {&(const operation){"tdm_fill", FILL, "= R:mn"}, 1, fill_input},
    {&(const operation){"tdm_fill", FILL, "= S:mn"}, 1, fill_input},
};

static const struct {
    settings settings;
    const char *words;
} flaws[] = {
    {{"spoiler:primitive=gemm,call=9,harm=nan", .function = "tdm_gemm"}, "tdm_gemm: tdm_gemm: "},
    {{"spoiler:primitive=gather,call=20,harm=last_bit"}, "; tolerance 0\n"},
    {{"spoiler:refuse=60", .function = "tdm_add"}, "tdm_add: the refusals differ"},
    {{"spoiler:function=tdm_solve_triangular,call=2,element=-1,harm=zero",
      .function = "tdm_solve_triangular", .without_crosscheck = true},
     "the faults differ"},
    {{"reference", .family = &trespassers[0]}, "changed, and is no output"},
    {{"reference", .family = &trespassers[1]}, "changed, and is no output"},
    {{"reference", .family = &trespassers[2]}, "a sparse input changed"},
};

static settings flawed(int row)
{
    settings s = flaws[row].settings;
    s.against = "reference";
    s.seed = 1;
    s.calls = 80;
    return s;
}

START_TEST(a_flaw_stops_the_chain_and_is_named)
{
    ck_assert(!runs_clean(flawed(_i)));
    ck_assert_int_eq(counts.disagreements, 1);
    ck_assert_int_lt(counts.calls, flawed(_i).calls);
    ck_assert_msg(strncmp(report, "seed 1, step ", 13) == 0 && strstr(report, flaws[_i].words) &&
                      strstr(report, " shape ("),
                  "%s", complaint());
}
END_TEST

START_TEST(a_seed_repeats_its_chain_and_another_does_not)
{
    static char first[sizeof report];
    settings s = flawed(0);
    runs_clean(s);
    memcpy(first, report, sizeof first);
    runs_clean(s);
    ck_assert(strcmp(first, report) == 0);

    s.seed++;
    runs_clean(s);
    ck_assert(strncmp(strchr(first, ','), strchr(report, ','), 200) != 0);
}
END_TEST

START_TEST(a_patient_chain_goes_on_and_still_fails)
{
    settings s = flawed(0);
    s.patience = 1;
    ck_assert(!runs_clean(s));
    ck_assert_int_eq(counts.disagreements, 1);
    ck_assert_int_eq(counts.calls, s.calls);
}
END_TEST

static int run_tests(void)
{
    begin_backend_group("cpu", "cpu");
    run_test(a_chain_reaches_every_function_and_primitive_with_live_values);
    begin_backend_group("cuda", "cuda");
    run_test(a_chain_runs_clean_against_the_cpu);
    begin_group("checks");
    run_rows(a_flaw_stops_the_chain_and_is_named, LENGTH_OF(flaws));
    run_test(a_seed_repeats_its_chain_and_another_does_not);
    run_test(a_patient_chain_goes_on_and_still_fails);
    return finish_tests();
}

/* ---- One chain ---- */

static bool read_count(const char *text, int64_t *count)
{
    char *end = NULL;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return end > text && !*end && errno == 0 && *count >= 0;
}

static bool read_options(int argc, char **argv, settings *s)
{
    static const struct option options[] = {
        {"backend", required_argument, NULL, 'b'},
        {"against", required_argument, NULL, 'a'},
        {"seed", required_argument, NULL, 's'},
        {"calls", required_argument, NULL, 'c'},
        {"keep-going", required_argument, NULL, 'k'},
        {"function", required_argument, NULL, 'f'},
        {0},
    };
    bool valid = true;
    for (int key; valid && (key = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (key) {
        case 'b': s->backend = optarg; break;
        case 'a': s->against = optarg; break;
        case 'f': s->function = optarg; break;
        case 's': valid = read_count(optarg, &s->seed); break;
        case 'c': valid = read_count(optarg, &s->calls); break;
        case 'k': valid = read_count(optarg, &s->patience); break;
        default: valid = false;
        }
    }
    return valid && optind == argc;
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return run_tests();

    settings s = {"cpu", "reference", .seed = 1, .calls = 10000};
    if (!read_options(argc, argv, &s)) {
        fputs(usage, stderr);
        return 2;
    }
    return run_chain(&s, stdout, &counts) ? EXIT_SUCCESS : EXIT_FAILURE;
}
