/* Any view reaches the second back end intact, at a cost that follows the view, and the first back
 * end's faults reach the user. */
#include <string.h>

#include "tests/crosscheck/fixture.h"

/* A view of a 3-D tensor, after random slices, reversals and a random order of axes. */
static tdm_tensor random_view(tdm_tensor t, const int64_t *shape)
{
    int first = (int)random_between(0, 3);
    int turn = (int)random_between(1, 3);
    t = tdm_permute(t, 3, (int[]){first, (first + turn) % 3, (first + 2 * turn) % 3});
    for (int axis = 0; axis < 3; axis++) {
        int64_t start = (int64_t)random_between(0, (double)(t.shape[axis] - shape[axis] + 1));
        t = tdm_slice(t, axis, start, start + shape[axis]);
        t = random_between(0, 1) < 0.3 ? tdm_reverse(t, axis) : t;
    }
    return t;
}

static tdm_tensor random_cube(int64_t side)
{
    return tdm_reshape(random_matrix(TDM_F64, side, side * side, 1, 2), 3,
                       (int64_t[]){side, side, side});
}

/* Were an element misplaced on the way, the second back end would get another result. */
START_TEST(random_views_arrive_intact)
{
    enum { SIDE = 56 }; /* so that a cube is more than is read at once */
    open_context("crosscheck:against=reference", "reference");
    tdm_tensor in = random_cube(SIDE);
    tdm_tensor out = random_cube(SIDE);

    for (int i = 0; i < 60; i++) {
        int64_t shape[3];
        for (int axis = 0; axis < 3; axis++)
            shape[axis] = axis == i % 3 && i % 2 ? SIDE : (int64_t)random_between(1, 9);
        tdm_tensor a = random_view(in, shape);
        tdm_tensor row = random_view(in, (int64_t[]){1, shape[1], 1});
        tdm_tensor square = random_view(in, (int64_t[]){1, shape[2], shape[2]});
        tdm_tensor to = random_view(out, shape);

        assert_ok(tdm_eval(to, "a + b * c - d", 4, (tdm_tensor[]){a, row, tdm_scalar(3), to}));
        assert_ok(tdm_gemm(to, 0.5, a, square, 0.25));
        assert_ok(tdm_softmax(to, a, i % 3));
        assert_ok(tdm_sum(tdm_slice(to, 1, 0, 1), tdm_broadcast(row, 3, shape)));
    }
    close_without_mismatches();
}
END_TEST

START_TEST(windows_and_empty_inputs_arrive_intact)
{
    open_context("crosscheck:against=reference", "reference");
    tdm_tensor in = random_matrix(TDM_F32, 50, 40, -1, 1);
    tdm_tensor out = tdm_zeros(ctx, TDM_F32, 3, (int64_t[]){21, 1, 1});
    tdm_tensor column = tdm_slice(in, 1, 3, 4);
    tdm_tensor nothing = tdm_slice(in, 1, 0, 0);

    assert_ok(tdm_sum(out, tdm_windows(in, 0, 10, 2)));
    assert_ok(tdm_sum(out, tdm_windows(column, 0, 10, 2)));
    assert_ok(tdm_max(column, nothing));
    assert_ok(tdm_gather(column, nothing, 1, tdm_vector(ctx, TDM_I32, 1)));
    close_without_mismatches();
}
END_TEST

START_TEST(the_worst_element_of_a_view_is_named)
{
    open_context("crosscheck:against=reference", "spoiler:function=tdm_softmax,call=1,element=7");
    tdm_tensor block = tdm_slice(random_matrix(TDM_F32, 3, 9, 0, 1), 1, 2, 7);
    tdm_tensor out = tdm_reverse(tdm_reverse(block, 0), 1);
    assert_fails(tdm_softmax(out, random_matrix(TDM_F32, 3, 5, 0, 1), 1), TDM_ERR_MISMATCH,
                 "out[1, 2] is ");
    close_context();
}
END_TEST

/* Below, the spoiler limits the bytes downloaded, and only every second call is checked, which
 * leaves out the one that zeroes the large matrix. */
START_TEST(a_thin_view_costs_its_own_elements)
{
    enum { SIDE = 2000 };
    open_context("crosscheck:against=reference,every=2", "spoiler:downloads=%d", 8 * SIDE * 4);
    tdm_tensor large = tdm_matrix(ctx, TDM_F32, SIDE, SIDE);
    tdm_tensor column = tdm_slice(large, 1, 5, 6);
    tdm_tensor rows = tdm_windows(large, 0, 1, SIDE / 2);

    for (int i = 0; i < 2; i++)
        assert_ok(tdm_add(column, column, tdm_scalar(1)));
    for (int i = 0; i < 2; i++)
        assert_ok(tdm_add(rows, rows, tdm_scalar(1)));
    ck_assert_ptr_nonnull(strstr(close_context(), "crosscheck: 2 calls, 0 mismatches"));
}
END_TEST

enum { TABLE_ROWS = 1000, TABLE_COLS = 100, TABLE_BYTES = TABLE_ROWS * TABLE_COLS * 4, PICKS = 3 };

/* The limit lets the table be downloaded when it is zeroed, and for three of the gathers. */
START_TEST(a_table_is_copied_again_only_after_a_write)
{
    open_context("crosscheck:against=reference", "spoiler:downloads=%d", TABLE_BYTES * 9 / 2);
    tdm_tensor table = random_matrix(TDM_F32, TABLE_ROWS, TABLE_COLS, 1, 2);
    tdm_tensor first_row = tdm_slice(table, 0, 0, 1);
    tdm_tensor out = tdm_matrix(ctx, TDM_F32, PICKS, TABLE_COLS);
    tdm_tensor indices = tdm_vector(ctx, TDM_I32, PICKS);
    const float zeros[TABLE_COLS] = {0};

    for (int i = 0; i < 30; i++) {
        if (i == 10)
            assert_ok(tdm_fill(first_row, 5));
        if (i == 20)
            assert_ok(tdm_write(first_row, zeros, sizeof zeros));
        assert_ok(tdm_gather(out, table, 0, indices));
    }
    close_without_mismatches();
}
END_TEST

/* A stale copy of the table would hold the very 0 that the spoiler gives. */
START_TEST(a_table_that_was_written_to_hides_nothing)
{
    open_context("crosscheck:against=reference", "spoiler:function=tdm_gather,call=2,harm=zero");
    tdm_tensor table = tdm_matrix(ctx, TDM_F32, TABLE_ROWS, TABLE_COLS);
    tdm_tensor corner = tdm_slice(tdm_slice(table, 0, 0, 1), 1, 0, 1);
    tdm_tensor out = tdm_matrix(ctx, TDM_F32, PICKS, TABLE_COLS);
    tdm_tensor indices = tdm_vector(ctx, TDM_I32, PICKS);

    assert_ok(tdm_gather(out, table, 0, indices));
    assert_ok(_i == 0 ? tdm_fill(corner, 5) : tdm_write(corner, &(float){5}, sizeof(float)));
    assert_fails(tdm_gather(out, table, 0, indices), TDM_ERR_MISMATCH, "and 5 on reference");
    close_context();
}
END_TEST

START_TEST(a_write_out_of_sight_is_no_mismatch)
{
    enum { LENGTH = 1 << 15 };
    static float values[LENGTH + 1];
    open_context("crosscheck:against=reference", "reference");
    tdm_layer *layer = tdm_outermost_layer(ctx);
    void *memory = NULL;
    assert_ok(tdm_layer_allocate(layer, sizeof values, &memory));

    const tdm_operand operands[] = {
        {.data = memory, .type = TDM_I32, .rank = 2, .shape = {1, 1}},
        {.data = (float *)memory + 1,
         .type = TDM_F32,
         .rank = 2,
         .shape = {1, LENGTH},
         .strides = {0, 1}},
    };
    tdm_call call = {.size = sizeof call,
                     .primitive = TDM_ARGMAX,
                     .function = "by_hand",
                     .output_count = 1,
                     .operand_count = 2,
                     .operands = operands};
    for (int i = 1; i <= 2; i++) {
        values[i] = (float)i;
        assert_ok(tdm_layer_upload(layer->next, memory, values, sizeof values));
        assert_ok(tdm_issue(ctx, &call));
    }
    tdm_layer_release(layer, memory);
    close_without_mismatches();
}
END_TEST

START_TEST(the_earliest_fault_in_data_is_reported_once)
{
    open_context("crosscheck:against=reference", "reference");
    tdm_tensor in = random_matrix(TDM_F32, 4, 3, 0, 1);
    tdm_tensor row = tdm_matrix(ctx, TDM_F32, 1, 3);
    tdm_tensor index = tdm_vector(ctx, TDM_I32, 1);

    assert_ok(tdm_fill(index, 77));
    assert_ok(tdm_gather(row, in, 0, index));
    assert_ok(tdm_fill(index, 55));
    assert_ok(tdm_scatter_add(in, 1, row, 0, index));
    assert_fails(tdm_sync(ctx), TDM_ERR_DATA, "tdm_gather");
    ck_assert_ptr_nonnull(strstr(tdm_last_error(), "77"));

    assert_ok(tdm_fill(row, 1));
    assert_ok(tdm_sync(ctx));
    close_without_mismatches();
}
END_TEST

void run_operand_tests(void)
{
    run_test(random_views_arrive_intact);
    run_test(windows_and_empty_inputs_arrive_intact);
    run_test(the_worst_element_of_a_view_is_named);
    run_test(a_thin_view_costs_its_own_elements);
    run_test(a_table_is_copied_again_only_after_a_write);
    run_rows(a_table_that_was_written_to_hides_nothing, 2);
    run_test(a_write_out_of_sight_is_no_mismatch);
    run_test(the_earliest_fault_in_data_is_reported_once);
}
