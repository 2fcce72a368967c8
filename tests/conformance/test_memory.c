/* Transfers, the order of queued work, and the kinds of overlap that no setting makes. */
#include <stdlib.h>
#include <string.h>

#include "tests/conformance/layout.h"
#include "tests/conformance/suite.h"

static const int64_t block_shape[] = {2, 35, 37};

static array new_block(tdm_dtype type)
{
    array a = new_array(type, LENGTH_OF(block_shape), block_shape);
    generate(&a, (recipe){.values = ORDINARY, .seed = 1});
    return a;
}

static tdm_tensor new_storage(tdm_context *ctx, const array *a, layout how)
{
    return tdm_vector(ctx, a->type, room_for(a, how));
}

static void assert_reads_as(tdm_tensor t, const array *expected)
{
    array seen = array_like(expected);
    assert_ok(tdm_read(seen.data, bytes_in(&seen), t));
    ck_assert(memcmp(seen.data, expected->data, bytes_in(&seen)) == 0);
    free(seen.data);
}

START_TEST(a_write_reaches_its_view_and_nothing_else)
{
    array a = new_block(TDM_F32);
    tdm_tensor storage = new_storage(tested, &a, _i);
    tdm_tensor view = view_in(storage, &a, _i);
    assert_ok(tdm_write(view, a.data, bytes_in(&a)));

    array image = new_array(a.type, 1, storage.shape);
    memset(image.data, 0, bytes_in(&image));
    write_through(image.data, &view, &a);
    assert_reads_as(storage, &image);
    assert_reads_as(view, &a);
    free(image.data);
    free(a.data);
}
END_TEST

START_TEST(a_copy_crosses_contexts_types_and_layouts)
{
    array a = new_block(TDM_F32);
    array wide = new_block(TDM_F64);
    tdm_tensor start = view_in(new_storage(reference, &a, SLICED), &a, SLICED);
    tdm_tensor away = view_in(new_storage(tested, &wide, _i), &wide, _i);
    tdm_tensor back = view_in(new_storage(reference, &a, REVERSED), &a, REVERSED);

    assert_ok(tdm_write(start, a.data, bytes_in(&a)));
    assert_ok(tdm_copy(away, start));
    for (int64_t i = 0; i < a.count; i++)
        ((double *)wide.data)[i] = ((float *)a.data)[i];
    assert_reads_as(away, &wide);
    assert_ok(tdm_copy(back, away));
    assert_reads_as(back, &a);
    free(wide.data);
    free(a.data);
}
END_TEST

START_TEST(a_copy_between_contexts_broadcasts_and_waits_for_queued_work)
{
    tdm_tensor row = tensor_from(tested, "1 2");
    tdm_tensor rows = tdm_matrix(reference, TDM_I32, 2, 2);
    for (int i = 0; i < 10; i++)
        assert_ok(tdm_add(row, row, row));
    assert_ok(tdm_copy(rows, row));
    assert_holds(rows, "1024 2048; 1024 2048");
}
END_TEST

START_TEST(a_write_is_done_with_its_source_and_keeps_its_place_in_the_queue)
{
    tdm_tensor term = tdm_vector(tested, TDM_F32, 1);
    tdm_tensor sum = tdm_vector(tested, TDM_F32, 1);
    float value = 0;
    for (int i = 1; i <= 200; i++) {
        value = (float)i;
        assert_ok(tdm_write(term, &value, sizeof value));
        value = -1;
        assert_ok(tdm_add(sum, sum, term));
    }
    assert_holds(sum, "20100");
}
END_TEST

START_TEST(queued_work_outlives_a_freed_input_and_reused_memory_is_zeroed)
{
    tdm_tensor in = tensor_from(tested, "1 2 3");
    tdm_tensor out = tdm_vector(tested, TDM_F32, 3);
    assert_ok(tdm_add(out, in, in));
    assert_ok(tdm_free(in));
    assert_holds(tdm_vector(tested, TDM_F32, 3), "0 0 0");
    assert_holds(out, "2 4 6");
}
END_TEST

START_TEST(blocks_of_one_matrix_may_interleave)
{
    tdm_tensor x = tensor_from(tested, "1 2 0 0; 3 4 0 0");
    tdm_tensor left = tdm_slice(x, 1, 0, 2);
    tdm_tensor right = tdm_slice(x, 1, 2, 4);
    assert_ok(tdm_gemm(right, 1, left, left, 0));
    assert_ok(tdm_add(left, left, right));
    assert_holds(x, "8 12 7 10; 18 26 15 22");
}
END_TEST

START_TEST(two_outputs_may_swap_their_inputs)
{
    const tdm_tensor pair[] = {tensor_from(tested, "1 2"), tensor_from(tested, "3 4")};
    assert_ok(tdm_eval_many(2, pair, "b, a", 2, pair));
    assert_holds(pair[0], "3 4");
    assert_holds(pair[1], "1 2");
}
END_TEST

START_TEST(a_reduction_may_read_its_output_before_reducing)
{
    tdm_tensor centre = tensor_from(tested, "1 2;");
    const tdm_tensor inputs[] = {tensor_from(tested, "2 4; 3 6; 4 8"), centre};
    assert_ok(tdm_eval(centre, "b + sum(a - b) / 3", 2, inputs));
    assert_holds(centre, "3 6");
}
END_TEST

START_TEST(inputs_may_overlap_themselves)
{
    tdm_tensor x = tensor_from(tested, "1 2 3 4 5");
    tdm_tensor windows = tdm_windows(x, 0, 3, 1);
    tdm_tensor out = tdm_matrix(tested, TDM_F32, 3, 1);

    assert_ok(tdm_gemm(out, 1, windows, tensor_from(tested, "100; 10; 1"), 0));
    assert_holds(out, "123; 234; 345");
    assert_ok(tdm_sum(tdm_slice(windows, 1, 2, 3), windows));
    assert_holds(x, "1 2 6 9 12");
}
END_TEST

START_TEST(a_few_picks_may_land_in_their_own_source)
{
    tdm_tensor x = tensor_from(tested, "1 2 3; 4 5 6; 7 8 9");
    assert_ok(tdm_lookup(tdm_select(x, 0, 0), x, tensor_from(tested, "i32: 0 2; 0 0; 2 1")));
    assert_holds(x, "3 1 8; 4 5 6; 7 8 9");
    assert_ok(tdm_shift(tdm_slice(x, 1, 0, 2), x, 1, 2, TDM_EDGE_WRAP));
    assert_holds(x, "8 3 8; 6 4 6; 9 7 9");
}
END_TEST

START_TEST(a_diagonal_is_an_output_like_any_other)
{
    tdm_tensor x = tensor_from(tested, "1 2; 3 4");
    tdm_tensor diagonal = tdm_reshape(tdm_diagonal(x), 2, (const int64_t[]){1, 2});
    assert_ok(tdm_sum(diagonal, x));
    assert_holds(x, "4 2; 3 6");
}
END_TEST

void run_memory_tests(void)
{
    int output_layouts = ONE_ROW;
    run_rows(a_write_reaches_its_view_and_nothing_else, output_layouts);
    run_rows(a_copy_crosses_contexts_types_and_layouts, output_layouts);
    run_test(a_copy_between_contexts_broadcasts_and_waits_for_queued_work);
    run_test(a_write_is_done_with_its_source_and_keeps_its_place_in_the_queue);
    run_test(queued_work_outlives_a_freed_input_and_reused_memory_is_zeroed);
    run_test(blocks_of_one_matrix_may_interleave);
    run_test(two_outputs_may_swap_their_inputs);
    run_test(a_reduction_may_read_its_output_before_reducing);
    run_test(inputs_may_overlap_themselves);
    run_test(a_few_picks_may_land_in_their_own_source);
    run_test(a_diagonal_is_an_output_like_any_other);
}
