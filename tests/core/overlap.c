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

START_TEST(elements_of_different_sizes_may_interleave)
{
    tdm_context *ctx = metered_context();
    double records[2][2] = {{1.5, 0}, {2.5, 0}};
    tdm_tensor doubles = tdm_wrap(ctx, "host", records, TDM_F64, SHAPE(2), (int64_t[]){2});
    for (int byte = 0; byte < 16; byte++) {
        tdm_tensor both[] = {doubles, tdm_wrap(ctx, "host", (char *)records + byte, TDM_U8,
                                               SHAPE(2), (int64_t[]){16})};
        ck_assert_int_eq(tdm_eval_many(2, both, "1, 2", 0, NULL),
                         byte < 8 ? TDM_ERR_SHAPE : TDM_OK);
    }
}
END_TEST

static tdm_tensor random_block(tdm_tensor t, int64_t rows, int64_t cols, uint64_t *seed)
{
    int64_t pitch = draw_below(seed, 8) == 0 ? 9 : 10;
    int64_t offset = draw_below(seed, STORAGE - 3 * pitch);
    return tdm_strided(t, offset, SHAPE(1, rows, cols), (int64_t[]){0, pitch, 1});
}

START_TEST(a_list_is_refused_exactly_where_two_outputs_overlap)
{
    enum { COUNT = 7, TRIALS = 5000 };
    tdm_context *ctx = metered_context();
    tdm_tensor storage = tdm_vector(ctx, TDM_F32, STORAGE);
    tdm_tensor factors = tdm_matrix(ctx, TDM_F32, 3, 3);
    uint64_t seed = 3;
    int refused = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        tdm_tensor outputs[COUNT];
        tdm_tensor a[COUNT];
        tdm_tensor b[COUNT];
        int visits[STORAGE] = {0};
        bool overlapping = false;
        for (int i = 0; i < COUNT; i++) {
            a[i] = tdm_slice(factors, 0, 0, 1 + draw_below(&seed, 3));
            b[i] = tdm_slice(factors, 1, 0, 1 + draw_below(&seed, 2));
            tdm_tensor block = random_block(storage, a[i].shape[0], b[i].shape[1], &seed);
            overlapping |= visit(&block, visits) > 1;
            outputs[i] = tdm_select(block, 0, 0);
        }
        if (tdm_gemm_list(COUNT, outputs, 1, a, b, 0) != (overlapping ? TDM_ERR_SHAPE : TDM_OK))
            ck_abort_msg("trial %d: %s", trial, tdm_last_error());
        refused += overlapping;
    }
    ck_assert(refused > TRIALS / 5 && refused < TRIALS - TRIALS / 5);
}
END_TEST

static size_t peak_of(tdm_context *ctx)
{
    tdm_memory_stats stats = {.size = sizeof stats};
    assert_ok(tdm_measure_memory(&stats, ctx));
    return stats.peak;
}

START_TEST(small_jobs_on_a_large_tensor_take_little_scratch)
{
    enum { ORDER = 1000, LIST = 200 };
    tdm_context *ctx = metered_context();
    tdm_tensor m = tdm_matrix(ctx, TDM_F32, ORDER, ORDER);
    tdm_tensor row = tdm_select(m, 0, 1);
    tdm_tensor at = tdm_matrix(ctx, TDM_I32, ORDER, 2);
    tdm_tensor bytes = tdm_vector(ctx, TDM_U8, (int64_t)ORDER * ORDER);
    size_t limit = peak_of(ctx) + (size_t)ORDER * 200;

    assert_ok(tdm_lookup(row, m, at));
    assert_ok(tdm_pack(tdm_slice(row, 0, 0, 55), tdm_slice(tdm_slice(m, 0, 900, 910), 1, 0, 10)));
    assert_ok(tdm_shift(tdm_slice(m, 0, 0, 1), m, 0, 5, TDM_EDGE_WRAP));
    assert_ok(tdm_shift(bytes, tdm_vector(ctx, TDM_U8, 3), 0, -5, TDM_EDGE_CLAMP));

    /* Two triangles, each for 100 systems. */
    tdm_tensor sides = tdm_strided(m, 0, SHAPE(100, 2, 50, 1), (int64_t[]){100, 50, 1, 0});
    tdm_tensor triangles = tdm_strided(m, 50000, SHAPE(2, 50, 50), (int64_t[]){2500, 50, 1});
    assert_ok(tdm_solve_triangular(sides, triangles, TDM_LOWER, sides));

    /* BLAS cannot take a reversed factor, so each product copies one. */
    tdm_tensor outputs[LIST];
    tdm_tensor a[LIST];
    tdm_tensor b[LIST];
    for (int i = 0; i < LIST; i++) {
        int64_t inner = 50 + i % 2;
        outputs[i] = tdm_strided(m, 900000 + 100 * i, SHAPE(50, 2), (int64_t[]){2, 1});
        a[i] = tdm_strided(m, 100000, SHAPE(50, inner), (int64_t[]){-ORDER, -2});
        b[i] = tdm_strided(m, 200000, SHAPE(inner, 2), (int64_t[]){2, 1});
    }
    assert_ok(tdm_gemm_list(LIST, outputs, 1, a, b, 0));
    ck_assert_uint_le(peak_of(ctx), limit);
}
END_TEST

void overlap_tests(void)
{
    run_test(outputs_are_refused_exactly_where_they_overlap);
    run_test(disjoint_parts_of_one_matrix_cost_no_copy);
    run_test(an_overlapping_row_is_copied_once_however_often_it_repeats);
    run_test(elements_of_different_sizes_may_interleave);
    run_test(a_list_is_refused_exactly_where_two_outputs_overlap);
    run_test(small_jobs_on_a_large_tensor_take_little_scratch);
}
