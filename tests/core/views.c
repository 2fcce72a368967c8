/* Views: what they show, and what they refuse. */
#include "tests/core/fixture.h"

#include <string.h>

START_TEST(each_view_shows_the_right_elements)
{
    tdm_context *ctx = metered_context();
    tdm_tensor m = counting(ctx, SHAPE(2, 3));
    assert_values(tdm_transpose(m), 0, 3, 1, 4, 2, 5);
    assert_values(tdm_slice(m, -1, 1, 3), 1, 2, 4, 5);
    assert_values(tdm_reverse(m, 1), 2, 1, 0, 5, 4, 3);
    assert_values(tdm_diagonal(m), 0, 4);
    assert_values(tdm_diagonal(tdm_reverse(tdm_transpose(m), 0)), 2, 4);
    assert_values(tdm_broadcast(tdm_slice(m, 1, 2, 3), SHAPE(2, 2, 2)), 2, 2, 5, 5, 2, 2, 5, 5);
    assert_values(tdm_windows(m, 1, 2, 1), 0, 1, 1, 2, 3, 4, 4, 5);
    assert_values(tdm_windows(counting(ctx, SHAPE(7)), 0, 2, 3), 0, 1, 3, 4);

    tdm_tensor cube = counting(ctx, SHAPE(2, 2, 2));
    assert_values(tdm_permute(cube, 3, (int[]){-1, 0, 1}), 0, 2, 4, 6, 1, 3, 5, 7);
    assert_values(tdm_transpose(cube), 0, 2, 1, 3, 4, 6, 5, 7);
}
END_TEST

START_TEST(a_write_to_a_view_lands_in_its_tensor)
{
    tdm_tensor m = counting(metered_context(), SHAPE(2, 3));
    tdm_tensor block = tdm_transpose(tdm_slice(m, 1, 1, 3));
    assert_ok(tdm_write(block, (double[]){10, 11, 12, 13}, 4 * sizeof(double)));
    assert_values(m, 0, 10, 12, 3, 11, 13);
}
END_TEST

START_TEST(empty_views_work)
{
    tdm_tensor m = counting(metered_context(), SHAPE(2, 3));
    tdm_tensor none = tdm_slice(m, 0, 2, 2);
    const tdm_tensor views[] = {
        tdm_reverse(none, 0),    tdm_diagonal(none),
        tdm_transpose(none),     tdm_reshape(none, SHAPE(5, 0, 7)),
        tdm_windows(m, 1, 4, 1), tdm_broadcast(m, SHAPE(0, 2, 3)),
    };
    for (int i = 0; i < LENGTH_OF(views); i++) {
        assert_ok(tdm_fill(views[i], 9));
        assert_ok(tdm_read(NULL, 0, views[i]));
    }
    assert_values(m, 0, 1, 2, 3, 4, 5);
}
END_TEST

START_TEST(views_never_clamp_or_copy)
{
    tdm_tensor m = counting(metered_context(), SHAPE(2, 3));
    const struct {
        tdm_tensor view;
        const char *words;
    } refused[] = {
        {tdm_slice(m, 1, 0, 4), "start 0 and stop 4 do not fit axis 1 of shape [2, 3]"},
        {tdm_slice(m, 1, 2, 1), "start 2 and stop 1"},
        {tdm_slice(m, 1, -1, 1), "start -1"},
        {tdm_slice(m, -3, 0, 1), "axis -3 is out of range for rank 2"},
        {tdm_reverse(m, 2), "axis 2 is out of range"},
        {tdm_reshape(tdm_transpose(m), SHAPE(6)), "needs a copy to become [6]"},
        {tdm_reshape(m, SHAPE(4, -1)), "[4, -1] does not fit t's 6 elements"},
        {tdm_reshape(m, SHAPE(0, -1)), "does not fit"},
        {tdm_reshape(m, SHAPE(-1, -1)), "negative extent"},
        {tdm_reshape(m, SHAPE(-1, INT64_MAX, 2)), "shape [-1, 9223372036854775807, 2]"},
        {tdm_reshape(m, 9, m.shape), "rank is 9"},
        {tdm_reshape(m, 1, NULL), "shape is NULL"},
        {tdm_permute(m, 2, (int[]){1, -1}), "axis 1 twice"},
        {tdm_permute(m, 1, (int[]){0}), "rank is 1"},
        {tdm_permute(m, 2, NULL), "axes is NULL"},
        {tdm_broadcast(m, SHAPE(3)), "does not broadcast to [3]"},
        {tdm_broadcast(m, SHAPE(4, 3)), "does not broadcast to [4, 3]"},
        {tdm_broadcast(m, SHAPE(INT64_MAX, 2, 3)), "overflows"},
        {tdm_transpose(tdm_diagonal(m)), "rank 2 or more"},
        {tdm_windows(m, 0, 1, 0), "must be positive"},
        {tdm_windows(tdm_reshape(m, SHAPE(1, 1, 1, 1, 1, 1, 1, 6)), 0, 1, 1), "no room"},
    };
    for (int i = 0; i < LENGTH_OF(refused); i++) {
        ck_assert_int_ne(status_of(refused[i].view), TDM_OK);
        ck_assert_msg(strstr(tdm_last_error(), refused[i].words), "%s", tdm_last_error());
    }
}
END_TEST

/* Whether strides exist that give these offsets, in row-major order, the shape rows x cols. */
static bool evenly_spaced(const double *offsets, int64_t rows, int64_t cols)
{
    double row_stride = rows > 1 ? offsets[cols] - offsets[0] : 0;
    double col_stride = cols > 1 ? offsets[1] - offsets[0] : 0;
    for (int64_t row = 0; row < rows; row++)
        for (int64_t col = 0; col < cols; col++)
            if (offsets[row * cols + col] !=
                offsets[0] + (double)row * row_stride + (double)col * col_stride)
                return false;
    return true;
}

START_TEST(reshape_succeeds_exactly_where_strides_can_serve)
{
    tdm_tensor base = counting(metered_context(), SHAPE(4, 6, 4));
    uint64_t seed = 1;

    for (int trial = 0; trial < 300; trial++) {
        tdm_tensor t = tdm_reverse(base, (int)draw_below(&seed, 3));
        int axis = (int)draw_below(&seed, 3);
        t = tdm_slice(t, axis, draw_below(&seed, t.shape[axis]), t.shape[axis]);
        t = draw_below(&seed, 2) ? tdm_transpose(t) : t;

        double before[96];
        double after[96];
        int64_t count = tdm_count(t);
        size_t bytes = count * sizeof(double);
        assert_ok(tdm_read(before, bytes, t));
        for (int64_t rows = 1; rows <= count; rows++) {
            tdm_tensor shaped = tdm_reshape(t, SHAPE(rows, -1));
            bool possible = count % rows == 0 && evenly_spaced(before, rows, count / rows);
            if (tdm_valid(shaped) != possible ||
                (possible && (tdm_read(after, bytes, shaped) || memcmp(before, after, bytes) != 0)))
                ck_abort_msg("trial %d, %d rows", trial, (int)rows);
        }
    }
}
END_TEST

void view_tests(void)
{
    run_test(each_view_shows_the_right_elements);
    run_test(a_write_to_a_view_lands_in_its_tensor);
    run_test(empty_views_work);
    run_test(views_never_clamp_or_copy);
    run_test(reshape_succeeds_exactly_where_strides_can_serve);
}
