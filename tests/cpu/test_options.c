/* The options `threads` and `isa`, and the line that logs them. */
#include "tests/cpu/suite.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"

static const struct {
    const char *spec;
    const char *words;
} refusals[] = {
    {"cpu:threads=0", "from 1 to 1024"},
    {"cpu:threads=-2", "from 1 to 1024"},
    {"cpu:threads=1025", "from 1 to 1024"},
    {"cpu:threads=two", "\"two\""},
    {"cpu:isa=sse2", "auto, avx512, avx2, portable"},
    {"cpu:gemm=mkl", "auto, openblas, own"},
    {"cpu:cores=2", "threads, isa, gemm"},
};

START_TEST(refuses_a_bad_option_and_says_what_is_valid)
{
    tdm_context *ctx = NULL;
    assert_fails(tdm_open(&ctx, refusals[_i].spec, ""), TDM_ERR_ARGUMENT, refusals[_i].words);
    ck_assert_ptr_null(ctx);
}
END_TEST

/* What opening `spec` writes to standard error under TANDEM_LOG=info. */
static const char *log_of(const char *spec)
{
    static char text[1024];
    FILE *capture = tmpfile();
    ck_assert_ptr_nonnull(capture);
    int saved = dup(STDERR_FILENO);

    tdm_context *ctx = NULL;
    dup2(fileno(capture), STDERR_FILENO);
    setenv("TANDEM_LOG", "info", 1);
    tdm_open(&ctx, spec, "");
    unsetenv("TANDEM_LOG");
    dup2(saved, STDERR_FILENO);

    rewind(capture);
    text[fread(text, 1, sizeof text - 1, capture)] = '\0';
    fclose(capture);
    close(saved);
    tdm_close(ctx);
    return text;
}

static void assert_logs(const char *spec, const char *words)
{
    const char *text = log_of(spec);
    ck_assert_msg(strstr(text, words), "%s logged \"%s\", without \"%s\"", spec, text, words);
}

START_TEST(logs_the_isa_the_threads_and_the_blas_core)
{
    assert_logs("cpu:isa=portable,threads=5,gemm=own",
                "isa portable, threads 5, gemm own, OpenBLAS core ");
}
END_TEST

START_TEST(takes_its_threads_from_openmp_by_default)
{
    int before = omp_get_max_threads();
    omp_set_num_threads(7);
    assert_logs("cpu", "threads 7,");
    assert_logs("cpu:threads=auto", "threads 7,");
    omp_set_num_threads(before);
}
END_TEST

static bool should_have(const char *isa)
{
#ifdef HAVE_X86_KERNELS
    if (strcmp(isa, "avx512") == 0)
        return __builtin_cpu_supports("avx512vl");
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    (void)isa;
    return false;
#endif
}

START_TEST(gives_the_isa_that_was_named_or_an_error)
{
    const char *isa = _i == 0 ? "avx2" : "avx512";
    char spec[32];
    snprintf(spec, sizeof spec, "cpu:isa=%s", isa);

    tdm_context *ctx = NULL;
    if (should_have(isa))
        assert_logs(spec, isa);
    else
        assert_fails(tdm_open(&ctx, spec, ""), TDM_ERR_BACKEND, "is not available");
}
END_TEST

START_TEST(takes_the_widest_isa_by_default)
{
    assert_logs("cpu", should_have("avx512") ? "avx512"
                       : should_have("avx2") ? "avx2"
                                             : "portable");
}
END_TEST

void run_option_tests(void)
{
    run_rows(refuses_a_bad_option_and_says_what_is_valid, LENGTH_OF(refusals));
    run_test(logs_the_isa_the_threads_and_the_blas_core);
    run_test(takes_its_threads_from_openmp_by_default);
    run_rows(gives_the_isa_that_was_named_or_an_error, 2);
    run_test(takes_the_widest_isa_by_default);
}
