/* The core's tests for overlap, against marking every element. */
#include "tests/core/fixture.h"

enum { STORAGE = 200 };

static tdm_tensor random_view(tdm_tensor t, const int64_t *shape, uint64_t *seed)
{
    t.rank = 3;
    t.offset = STORAGE / 2 - 10 + draw_below(seed, 20);
    for (int i = 0; i < 3; i++) {
        t.shape[i] = shape[i];
        t.strides[i] = draw_below(seed, 19) - 9;
    }
    return t;
}

/* Counts a view's visits to each element, and returns the most that any has had. */
static int visit(const tdm_tensor *t, int *visits)
{
    int most = 0;
    for (int64_t n = 0; n < tdm_count(*t); n++) {
        int64_t at = t->offset;
        for (int64_t axis = 0, rest = n; axis < 3; rest /= t->shape[axis++])
            at += rest % t->shape[axis] * t->strides[axis];
        if (++visits[at] > most)
            most = visits[at];
    }
    return most;
}

START_TEST(outputs_are_refused_exactly_where_they_overlap)
{
    tdm_tensor storage = tdm_vector(fresh_context("idle", ""), TDM_F32, STORAGE);
    uint64_t seed = 2;
    int refused = 0;
    int trials = 20000;

    for (int trial = 0; trial < trials; trial++) {
        int64_t shape[3];
        for (int i = 0; i < 3; i++)
            shape[i] = 1 + draw_below(&seed, 3);
        tdm_tensor views[2];
        views[0] = random_view(storage, shape, &seed);
        views[1] = random_view(storage, shape, &seed);

        int visits[STORAGE] = {0};
        bool alone_overlaps = visit(&views[0], visits) > 1;
        bool any_overlaps = alone_overlaps || visit(&views[1], visits) > 1;
        if ((tdm_fill(views[0], 1) == TDM_ERR_SHAPE) != alone_overlaps ||
            (tdm_eval_many(2, views, "1, 2", 0, NULL) == TDM_ERR_SHAPE) != any_overlaps)
            ck_abort_msg("trial %d", trial);
        refused += any_overlaps;
    }
    ck_assert(refused > trials / 5 && refused < trials - trials / 5);
}
END_TEST

START_TEST(disjoint_parts_of_one_matrix_cost_no_copy)
{
    tdm_context *ctx = fresh_context("idle", "meter:limit=1000000000000");
    tdm_tensor m = tdm_matrix(ctx, TDM_F32, 100000, 100000);
    tdm_tensor left = tdm_slice(m, 1, 0, 50000);
    tdm_tensor right = tdm_slice(m, 1, 50000, 100000);
    tdm_tensor pairs = tdm_reshape(m, SHAPE(-1, 2));

    assert_ok(tdm_copy(left, right));
    assert_ok(tdm_copy(tdm_slice(left, 0, 0, 50000), tdm_transpose(tdm_slice(right, 0, 0, 50000))));
    assert_ok(tdm_copy(tdm_slice(pairs, 1, 0, 1), tdm_slice(pairs, 1, 1, 2)));
    assert_ok(tdm_copy(tdm_diagonal(left), tdm_diagonal(tdm_slice(m, 1, 1, 50001))));
    assert_ok(tdm_add(m, m, m));
    ck_assert_int_eq(meter_of(ctx)->allocations, 1);

    assert_ok(tdm_copy(left, tdm_slice(m, 1, 49999, 99999)));
    ck_assert_int_eq(meter_of(ctx)->allocations, 2);
}
END_TEST

START_TEST(an_overlapping_row_is_copied_once_however_often_it_repeats)
{
    tdm_context *ctx = metered_context();
    tdm_tensor m = counting(ctx, SHAPE(1024, 2));
    int64_t before = meter_of(ctx)->bytes;
    assert_ok(tdm_add(m, m, tdm_broadcast(tdm_slice(m, 0, 1, 2), SHAPE(1024, 2))));
    ck_assert_int_le(meter_of(ctx)->bytes - before, 256);
    assert_values(tdm_slice(m, 0, 0, 3), 2, 4, 4, 6, 6, 8);
}
END_TEST

void overlap_tests(void)
{
    run_test(outputs_are_refused_exactly_where_they_overlap);
    run_test(disjoint_parts_of_one_matrix_cost_no_copy);
    run_test(an_overlapping_row_is_copied_once_however_often_it_repeats);
}
