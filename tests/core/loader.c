/* Choosing modules and their options. */
#include "tests/core/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *backend;
    const char *plugins;
    tdm_status status;
    const char *words;
} refusals[] = {
    {"opencl", "", TDM_ERR_BACKEND, "no back end named \"opencl\"; the choices are: auto, "},
    {"opencl", "", TDM_ERR_BACKEND, "reference"},
    {"meter", "", TDM_ERR_BACKEND, "no back end named \"meter\""},
    {"../.libs/reference", "", TDM_ERR_BACKEND, "no back end named"},
    {":a=1", "", TDM_ERR_BACKEND, "no back end named \"\""},
    {"outdated", "", TDM_ERR_BACKEND, "another version of the module interface"},
    {"unpaired", "", TDM_ERR_BACKEND, "only one of allocate_host and release_host"},
    {"auto:threads=2", "", TDM_ERR_ARGUMENT, "auto has no options"},
    {"reference:fast=1", "", TDM_ERR_ARGUMENT, "no option named \"fast\"; the choices are: none"},
    {"reference", "spy", TDM_ERR_BACKEND, "no plug-in named \"spy\""},
    {"reference", "spy", TDM_ERR_BACKEND, "meter"},
    {"reference", "reference", TDM_ERR_BACKEND, "no plug-in named \"reference\""},
    {"reference", "spy+meter", TDM_ERR_BACKEND, "no plug-in named \"spy\""},
    {"reference", "meter+", TDM_ERR_BACKEND, "no plug-in named \"\""},
    {"reference", "+++++++++++++++++", TDM_ERR_ARGUMENT, "more than 16 plug-ins"},
    {"reference", "meter:size=1", TDM_ERR_ARGUMENT, "the choices are: limit, colour"},
    {"reference", "meter:limit", TDM_ERR_ARGUMENT, "option limit needs a value"},
    {"reference", "meter:limit=1,limit=2", TDM_ERR_ARGUMENT, "given twice"},
    {"reference", "meter:limit=-1", TDM_ERR_ARGUMENT, "cannot open meter: option limit is \"-1\""},
    {"reference", "meter:limit=1k", TDM_ERR_ARGUMENT, "must be a whole number"},
    {"reference", "meter:limit=99999999999999999999", TDM_ERR_ARGUMENT, "must be a whole number"},
    {"reference", "meter:colour=%s%n", TDM_ERR_ARGUMENT, "\"%s%n\"; the choices are: red, green"},
};

START_TEST(a_bad_spec_is_refused_with_its_cause)
{
    tdm_context *ctx = metered_context();
    assert_fails(tdm_open(&ctx, refusals[_i].backend, refusals[_i].plugins), refusals[_i].status,
                 refusals[_i].words);
    ck_assert_ptr_null(ctx);
}
END_TEST

START_TEST(names_ignore_case)
{
    tdm_context *ctx = fresh_context("ReFerence", "METER:Limit=7,COLOUR=Green");
    ck_assert_str_eq(tdm_backend_name(ctx), "reference");
    ck_assert_int_eq(meter_of(ctx)->limit, 7);
}
END_TEST

START_TEST(plugins_are_listed_outermost_first)
{
    tdm_context *ctx = fresh_context("reference", "meter:limit=5000+meter:limit=6000");
    ck_assert(tdm_valid(tdm_vector(ctx, TDM_F32, 3)));

    const meter *inner = tdm_outermost_layer(ctx)->next->state;
    ck_assert_int_eq(meter_of(ctx)->limit, 5000);
    ck_assert_int_eq(inner->limit, 6000);
    ck_assert_int_eq(inner->calls, 1);
}
END_TEST

START_TEST(null_asks_the_environment_and_empty_does_not)
{
    setenv("TANDEM_BACKEND", "idle", 1);
    setenv("TANDEM_PLUGINS", "meter", 1);
    tdm_context *ctx = fresh_context(NULL, NULL);
    ck_assert_str_eq(tdm_backend_name(ctx), "idle");
    ck_assert_ptr_nonnull(tdm_outermost_layer(ctx)->next);
    ck_assert_ptr_null(tdm_outermost_layer(fresh_context("reference", ""))->next);

    setenv("TANDEM_PLUGINS", "", 1);
    ck_assert_ptr_null(tdm_outermost_layer(fresh_context(NULL, NULL))->next);
    unsetenv("TANDEM_BACKEND");
    unsetenv("TANDEM_PLUGINS");
}
END_TEST

START_TEST(an_unknown_log_level_is_refused)
{
    tdm_context *ctx = NULL;
    setenv("TANDEM_LOG", "loud", 1);
    tdm_status status = tdm_open(&ctx, "reference", "");
    unsetenv("TANDEM_LOG");
    assert_fails(status, TDM_ERR_ARGUMENT, "it may be off, info or debug");
}
END_TEST

/* Opens the back end `junk`, whose file is no module, from its own directory. */
static tdm_status open_junk(const char *search_path)
{
    char directory[] = "/tmp/tandem-test-XXXXXX";
    char home[4096];
    char usual_path[8192];
    snprintf(usual_path, sizeof usual_path, "%s", getenv("TANDEM_PATH"));
    ck_assert(getcwd(home, sizeof home) && mkdtemp(directory) && chdir(directory) == 0);
    FILE *junk = fopen("junk.so", "w");
    ck_assert(junk && fclose(junk) == 0);

    tdm_context *ctx = NULL;
    setenv("TANDEM_PATH", search_path ? search_path : directory, 1);
    tdm_status status = tdm_open(&ctx, "junk", "");
    setenv("TANDEM_PATH", usual_path, 1);
    ck_assert(unlink("junk.so") == 0 && chdir(home) == 0 && rmdir(directory) == 0);
    return status;
}

START_TEST(a_file_that_is_no_module_is_named)
{
    assert_fails(open_junk(NULL), TDM_ERR_BACKEND, "cannot load /tmp/tandem-test-");
}
END_TEST

START_TEST(the_current_directory_is_never_searched)
{
    assert_fails(open_junk(":/nonexistent::"), TDM_ERR_BACKEND, "no back end named \"junk\"");
}
END_TEST

START_TEST(a_missing_slot_is_named)
{
    tdm_tensor x = tdm_vector(fresh_context("idle", "meter"), TDM_F32, 3);
    assert_fails(tdm_softmax(x, x, 0), TDM_ERR_UNSUPPORTED,
                 "tdm_softmax: the back end idle lacks the primitive softmax");
}
END_TEST

START_TEST(a_shorter_vtable_is_read_no_further_than_its_size)
{
    ck_assert_str_eq(tdm_memory_space(fresh_context("idle", "")), "");
}
END_TEST

void loader_tests(void)
{
    run_test(a_shorter_vtable_is_read_no_further_than_its_size);
    run_rows(a_bad_spec_is_refused_with_its_cause, LENGTH_OF(refusals));
    run_test(names_ignore_case);
    run_test(plugins_are_listed_outermost_first);
    run_test(null_asks_the_environment_and_empty_does_not);
    run_test(an_unknown_log_level_is_refused);
    run_test(a_file_that_is_no_module_is_named);
    run_test(the_current_directory_is_never_searched);
    run_test(a_missing_slot_is_named);
}
