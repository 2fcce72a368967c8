/* What opening the back end loads and says, and how a process that uses it forks and ends. */
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "tests/cuda/suite.h"

static tdm_tensor inherited;

static int has_name(struct dl_phdr_info *object, size_t size, void *name)
{
    (void)size;
    return strstr(object->dlpi_name, name) != NULL;
}

static bool is_loaded(const char *name)
{
    return dl_iterate_phdr(has_name, (void *)name);
}

static bool finds_no_gpu_cheaply(void)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    bool refused = tdm_open(&ctx, "cuda", "") == TDM_ERR_BACKEND;
    bool explained = strstr(tdm_last_error(), "no NVIDIA driver") ||
                     strstr(tdm_last_error(), "could not find a GPU: ");
    return refused && explained && is_loaded("libcudart") && !is_loaded("libcublas") &&
           !is_loaded("libnvrtc");
}

START_TEST(no_gpu_is_a_clear_error_and_loads_only_the_runtime)
{
    ck_assert(wait_for(start_child(finds_no_gpu_cheaply)));
}
END_TEST

/* Where there is no GPU, this shows only that the failed open leaves a clean exit. */
static bool exit_with_work_queued(void)
{
    if (tdm_open(&ctx, "cuda", "") == TDM_OK) {
        tdm_tensor x = tdm_matrix(ctx, TDM_F32, 2000, 2000);
        if (tdm_gemm(x, 1, x, x, 0) != TDM_OK)
            return false;
    }
    exit(EXIT_SUCCESS);
}

START_TEST(a_child_of_a_process_that_never_used_cuda_may_use_it_and_exit_without_closing)
{
    use_empty_cache();
    ck_assert(wait_for(start_child(exit_with_work_queued)));
}
END_TEST

START_TEST(a_device_that_is_not_there_is_named)
{
    assert_fails(tdm_open(&ctx, "cuda:device=4096", ""), TDM_ERR_BACKEND, "no device 4096");
}
END_TEST

START_TEST(the_large_libraries_are_loaded_by_their_first_calls)
{
    use_empty_cache();
    open_context("cuda", "");
    tdm_tensor x = tdm_matrix(ctx, TDM_F32, 8, 8);
    assert_ok(tdm_add(x, x, x));
    ck_assert(!is_loaded("libcublas"));
    assert_ok(tdm_gemm(x, 1, x, x, 0));
    ck_assert(is_loaded("libcublas"));
    tdm_sparse s = tdm_sparse_from_diagonal(tdm_select(x, 0, 0));
    assert_ok(tdm_sparse_gemm(x, 1, s, x, 0));
    ck_assert(!is_loaded("libcusparse"));
    ck_assert(tdm_sparse_valid(tdm_sparse_product(s, s)));
    ck_assert(is_loaded("libcusparse"));
    assert_ok(tdm_invert_triangular(x, x, TDM_LOWER));
    ck_assert(!is_loaded("libcusolver"));
    assert_ok(tdm_cholesky(x, x));
    ck_assert(is_loaded("libcusolver"));
    ck_assert(!is_loaded("libcudnn"));
    close_context();
}
END_TEST

static bool blames_the_fork(tdm_status status)
{
    return status == TDM_ERR_BACKEND && strstr(tdm_last_error(), "fork");
}

static bool is_refused_everything(void)
{
    float value = 0;
    tdm_context *fresh = NULL;
    bool refused = blames_the_fork(tdm_open(&fresh, "cuda", "")) &&
                   blames_the_fork(tdm_fill(inherited, 2)) &&
                   blames_the_fork(tdm_write(inherited, &value, sizeof value)) &&
                   blames_the_fork(tdm_read(&value, sizeof value, inherited)) &&
                   blames_the_fork(tdm_sync(ctx));
    close_context();
    return refused;
}

START_TEST(a_forked_child_gets_errors_and_its_parent_goes_on)
{
    open_context("cuda", "");
    inherited = tdm_vector(ctx, TDM_F32, 1);
    assert_ok(tdm_fill(inherited, 7));
    ck_assert(wait_for(start_child(is_refused_everything)));

    float value = 0;
    assert_ok(tdm_read(&value, sizeof value, inherited));
    ck_assert_float_eq(value, 7);
    close_context();
}
END_TEST

void run_loading_tests(void)
{
    begin_group("loading");
    run_test(no_gpu_is_a_clear_error_and_loads_only_the_runtime);
    run_test(a_child_of_a_process_that_never_used_cuda_may_use_it_and_exit_without_closing);

    begin_backend_group("loading on a GPU", "cuda");
    run_test(a_device_that_is_not_there_is_named);
    run_test(the_large_libraries_are_loaded_by_their_first_calls);
    run_test(a_forked_child_gets_errors_and_its_parent_goes_on);
}
