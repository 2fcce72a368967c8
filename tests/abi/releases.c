/* Structs as the programs and modules of other releases would pass them. An earlier one is today's
 * with its last fields cut off, and a later one has a field more. */
#include "tests/harness.h"

#include <math.h>
#include <string.h>

static tdm_context *ctx;

static tdm_tensor holding(double value)
{
    tdm_tensor t = tdm_vector(ctx, TDM_F64, 1);
    assert_ok(tdm_fill(t, value));
    return t;
}

static double value_of(tdm_tensor t)
{
    double value = NAN;
    assert_ok(tdm_read_scalar(&value, t));
    return value;
}

/* 3 spread over an image of one row. */
static tdm_tensor image(int64_t extent)
{
    return tdm_broadcast(holding(3), 3, (int64_t[]){1, 1, extent});
}

START_TEST(an_earlier_optimizer_gets_the_defaults_that_it_lacks)
{
    /* What lies past the size would be refused. */
    const tdm_rmsprop_options earlier = {offsetof(tdm_rmsprop_options, epsilon), 0.75, NAN};
    tdm_tensor weights = holding(0);
    assert_ok(tdm_rmsprop(weights, holding(0), holding(2), tdm_scalar(1), &earlier));
    ck_assert_double_eq(value_of(weights), -2 / (1 + 1e-8));
}
END_TEST

START_TEST(an_earlier_normalisation_does_too)
{
    const tdm_batch_norm_options earlier = {offsetof(tdm_batch_norm_options, momentum), 3, NAN, NAN,
                                            TDM_SPREAD_INVERSE_DEVIATION};
    tdm_tensor out = tdm_matrix(ctx, TDM_F64, 1, 1), in = tdm_select(image(1), 0, 0);
    assert_ok(tdm_batch_norm_inference(out, in, holding(1), holding(0), holding(0), holding(1),
                                       &earlier));
    ck_assert_double_eq(value_of(out), 3 / sqrt(1 + 3));
}
END_TEST

START_TEST(an_earlier_window_does_too)
{
    const tdm_window earlier = {offsetof(tdm_window, stride), {2}, .stride = {-1}, .groups = -1};
    ck_assert_int_eq(tdm_window_positions(&earlier, 0, 5), 4);

    tdm_tensor out = tdm_zeros(ctx, TDM_F64, 3, (int64_t[]){1, 1, 1});
    assert_ok(tdm_average_pool(out, image(2), &earlier));
    ck_assert_double_eq(value_of(out), 3);
}
END_TEST

START_TEST(earlier_options_of_files_do_too)
{
    static const char path[] = "tests/abi/earlier.npy";
    const tdm_save_options saving = {offsetof(tdm_save_options, text), .type = TDM_F32,
                                     .text = true};
    const tdm_load_options loading = {offsetof(tdm_load_options, rank), .rank = 2, .type = TDM_U8};
    assert_ok(tdm_save_dense(path, holding(0.5), &saving));
    tdm_tensor loaded = tdm_load_dense(ctx, path, &loading);
    ck_assert_int_eq(remove(path), 0);
    ck_assert_int_eq(loaded.type, TDM_F32);
    ck_assert_double_eq(value_of(loaded), 0.5);
}
END_TEST

START_TEST(earlier_statistics_are_written_no_further_than_their_size)
{
    holding(1);
    tdm_memory_stats earlier = {offsetof(tdm_memory_stats, peak), .peak = 1, .total = 1};
    assert_ok(tdm_measure_memory(&earlier, ctx));
    ck_assert_uint_eq(earlier.size, offsetof(tdm_memory_stats, peak));
    ck_assert_uint_ge(earlier.used, sizeof(double));
    ck_assert(earlier.peak == 1 && earlier.total == 1);
}
END_TEST

START_TEST(padding_may_hold_anything)
{
    tdm_sgd_options options;
    memset(&options, 0xFF, sizeof options);
    options.size = sizeof options;
    options.momentum = options.weight_decay = 0;
    options.nesterov = options.unit_gain = false;

    tdm_tensor weights = holding(5);
    assert_ok(tdm_sgd(weights, holding(0), holding(2), tdm_scalar(1), &options));
    ck_assert_double_eq(value_of(weights), 3);
}
END_TEST

START_TEST(later_structs_are_refused)
{
    struct {
        tdm_sgd_options known;
        double added;
    } options = {TDM_SGD_DEFAULTS, 0};
    options.known.size = sizeof options;
    tdm_tensor weights = holding(5);
    assert_fails(tdm_sgd(weights, holding(0), holding(2), tdm_scalar(1), &options.known),
                 TDM_ERR_ARGUMENT, "of a later release");
    ck_assert_double_eq(value_of(weights), 5);

    struct {
        tdm_memory_stats known;
        size_t added;
    } stats = {{.size = sizeof stats}, 0};
    assert_fails(tdm_measure_memory(&stats.known, ctx), TDM_ERR_ARGUMENT, "of a later release");
}
END_TEST

START_TEST(an_object_leaves_its_reserved_words_alone)
{
    const tdm_object object = {TDM_OBJECT_DENSE, .tensor = holding(1), .reserved[3] = 1};
    assert_fails(tdm_save("tests/abi/never.npy", &object, NULL), TDM_ERR_ARGUMENT,
                 "object->reserved[3] is 1");
}
END_TEST

START_TEST(a_later_plugin_passes_on_calls_and_faults)
{
    tdm_close(ctx);
    assert_ok(tdm_open(&ctx, "reference", "later"));
    ck_assert_double_eq(value_of(holding(4)), 4);

    tdm_tensor index = tdm_vector(ctx, TDM_I32, 1);
    assert_ok(tdm_fill(index, 9));
    assert_ok(tdm_gather(holding(0), holding(1), 0, index));
    assert_fails(tdm_sync(ctx), TDM_ERR_DATA, "tdm_gather met the index 9");
}
END_TEST

int main(void)
{
    if (begin_backend_group("releases", "reference"))
        tdm_open(&ctx, "reference", "");
    run_test(an_earlier_optimizer_gets_the_defaults_that_it_lacks);
    run_test(an_earlier_normalisation_does_too);
    run_test(an_earlier_window_does_too);
    run_test(earlier_options_of_files_do_too);
    run_test(earlier_statistics_are_written_no_further_than_their_size);
    run_test(padding_may_hold_anything);
    run_test(later_structs_are_refused);
    run_test(an_object_leaves_its_reserved_words_alone);
    run_test(a_later_plugin_passes_on_calls_and_faults);
    tdm_close(ctx);
    return finish_tests();
}
