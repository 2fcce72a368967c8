/* The core rearranges axes for every back end, `reference` too, so comparing back ends cannot vouch
 * for it. These tests compare it with loops over packed copies on the host. */
#include "tests/core/fixture.h"

#include <string.h>

enum { MOST = 1024 };

/* A tensor whose axes lie in any order and direction, with gaps, and that holds small integers. */
static tdm_tensor scrambled(tdm_context *ctx, int rank, const int64_t *shape, uint64_t *seed,
                            double *values)
{
    int order[TDM_MAX_RANK] = {0};
    for (int i = 0; i < rank; i++) {
        int64_t other = draw_below(seed, 2) ? i : draw_below(seed, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    int64_t padded[TDM_MAX_RANK] = {0};
    for (int i = 0; i < rank; i++)
        padded[order[i]] = shape[i] + (rank == TDM_MAX_RANK || draw_below(seed, 4) == 0);

    tdm_tensor t = tdm_permute(tdm_zeros(ctx, TDM_F64, rank, padded), rank, order);
    for (int i = 0; i < rank; i++)
        t = tdm_slice(draw_below(seed, 4) ? t : tdm_reverse(t, i), i, 0, shape[i]);

    /* Writing each element by its own address leaves the core no axes to rearrange. */
    for (int64_t n = 0; n < tdm_count(t); n++) {
        tdm_tensor element = t;
        element.rank = 0;
        for (int64_t axis = rank - 1, rest = n; axis >= 0; rest /= shape[axis--])
            element.offset += rest % shape[axis] * t.strides[axis];
        values[n] = (double)draw_below(seed, 9);
        if (tdm_write(element, &values[n], sizeof *values) != TDM_OK)
            ck_abort_msg("%s", tdm_last_error());
    }
    return t;
}

/* Where element n of `shape` falls in a packed tensor that broadcasts to it. */
static int64_t position_in(const tdm_tensor *t, int rank, const int64_t *shape, int64_t n)
{
    int64_t position = 0;
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; n /= shape[axis--]) {
        position += n % shape[axis] % t->shape[axis] * stride;
        stride *= t->shape[axis];
    }
    return position;
}

static void assert_holds(tdm_tensor t, const double *expected)
{
    double seen[MOST] = {0};
    assert_ok(tdm_read(seen, tdm_count(t) * sizeof *seen, t));
    ck_assert_mem_eq(seen, expected, tdm_count(t) * sizeof *seen);
}

static void check_reduction(int rank, const int64_t *shape, const int64_t *kept,
                            const int64_t *partial, uint64_t *seed)
{
    tdm_context *ctx = metered_context();
    double a[MOST] = {0};
    double b[MOST] = {0};
    double expected[MOST] = {0};
    tdm_tensor inputs[3];
    inputs[0] = scrambled(ctx, rank, shape, seed, a);
    inputs[1] = scrambled(ctx, rank, partial, seed, b);
    inputs[2] = scrambled(ctx, rank, kept, seed, expected);

    for (int64_t n = 0; n < tdm_count(inputs[0]); n++)
        expected[position_in(&inputs[2], rank, shape, n)] +=
            a[n] * b[position_in(&inputs[1], rank, shape, n)];
    assert_ok(tdm_eval(inputs[2], "c + sum(a * b)", 3, inputs));
    assert_holds(inputs[2], expected);
}

START_TEST(reductions_follow_any_layout)
{
    uint64_t seed = 4;
    for (int trial = 0; trial < 400; trial++) {
        int rank = (int)draw_below(&seed, 6);
        int64_t shapes[3][TDM_MAX_RANK];
        for (int i = 0; i < rank; i++) {
            shapes[0][i] = draw_below(&seed, 12) ? 1 + draw_below(&seed, 3) : 0;
            shapes[1][i] = draw_below(&seed, 2) ? shapes[0][i] : 1;
            shapes[2][i] = draw_below(&seed, 2) ? shapes[0][i] : 1;
        }
        check_reduction(rank, shapes[0], shapes[1], shapes[2], &seed);
    }
}
END_TEST

START_TEST(eight_axes_that_do_not_merge_can_all_be_kept_or_all_be_reduced)
{
    const int64_t twos[] = {2, 2, 2, 2, 2, 2, 2, 2};
    const int64_t ones[] = {1, 1, 1, 1, 1, 1, 1, 1};
    const int64_t mixed[] = {2, 1, 2, 1, 2, 1, 2, 1};
    uint64_t seed = 5;
    check_reduction(TDM_MAX_RANK, twos, twos, mixed, &seed);
    check_reduction(TDM_MAX_RANK, twos, ones, mixed, &seed);
}
END_TEST

static void check_product(const int64_t *shape, uint64_t *seed)
{
    tdm_context *ctx = metered_context();
    double values[3][MOST] = {{0}};
    int64_t shapes[3][5];
    for (int i = 0; i < 3; i++)
        for (int axis = 0; axis < 5; axis++)
            shapes[i][axis] = i > 0 && axis < 2 && draw_below(seed, 3) == 0 ? 1 : shape[axis];

    /* The axes are two of batch, then m, k and n; each operand lacks one of the last three. */
    shapes[0][3] = shapes[1][4] = shapes[2][2] = 1;
    tdm_tensor x[3];
    tdm_tensor spread[3];
    for (int i = 0; i < 3; i++) {
        const int64_t *s = shapes[i];
        x[i] = scrambled(ctx, SHAPE(s[0], s[1], s[i == 2 ? 3 : 2], s[i == 1 ? 3 : 4]), seed,
                         values[i]);
        memcpy(spread[i].shape, s, sizeof shapes[i]);
    }

    for (int64_t n = 0; n < shape[0] * shape[1] * shape[2] * shape[3] * shape[4]; n++)
        values[0][position_in(&spread[0], 5, shape, n)] +=
            2 * values[1][position_in(&spread[1], 5, shape, n)] *
            values[2][position_in(&spread[2], 5, shape, n)];
    assert_ok(tdm_gemm(x[0], 2, x[1], x[2], 1));
    assert_holds(x[0], values[0]);
}

START_TEST(products_follow_any_layout)
{
    uint64_t seed = 6;
    for (int trial = 0; trial < 300; trial++) {
        int64_t shape[5];
        for (int axis = 0; axis < 5; axis++)
            shape[axis] = 1 + draw_below(&seed, 3);
        check_product(shape, &seed);
    }
}
END_TEST

static void check_indexing(int rank, const int64_t *shape, int axis, uint64_t *seed)
{
    tdm_context *ctx = metered_context();
    int64_t table_shape[TDM_MAX_RANK];
    int64_t index_shape[TDM_MAX_RANK];
    int64_t inner = 1;
    for (int i = 0; i < rank; i++) {
        table_shape[i] = i == axis ? 9 : shape[i];
        index_shape[i] = i == axis || draw_below(seed, 2) ? shape[i] : 1;
        inner *= i > axis ? shape[i] : 1;
    }

    double table_values[MOST] = {0};
    double list_values[MOST] = {0};
    double picks[MOST] = {0};
    tdm_tensor table = scrambled(ctx, rank, table_shape, seed, table_values);
    tdm_tensor list = scrambled(ctx, rank, shape, seed, list_values);
    tdm_tensor indices = tdm_zeros(ctx, TDM_I32, rank, index_shape);
    assert_ok(tdm_copy(indices, scrambled(ctx, rank, index_shape, seed, picks)));

    double sums[MOST];
    memcpy(sums, table_values, sizeof sums);
    for (int64_t n = 0; n < tdm_count(list); n++) {
        int64_t pick = (int64_t)picks[position_in(&indices, rank, shape, n)];
        int64_t at = (n / inner / shape[axis] * 9 + pick) * inner + n % inner;
        list_values[n] = table_values[at];
        sums[at] += table_values[at];
    }
    assert_ok(tdm_gather(list, table, axis, indices));
    assert_holds(list, list_values);
    assert_ok(tdm_scatter_add(table, 1, list, axis - rank, indices));
    assert_holds(table, sums);
}

START_TEST(indexing_follows_any_layout)
{
    uint64_t seed = 7;
    for (int trial = 0; trial < 300; trial++) {
        int rank = 1 + (int)draw_below(&seed, 4);
        int64_t shape[TDM_MAX_RANK];
        for (int i = 0; i < rank; i++)
            shape[i] = 1 + draw_below(&seed, 3);
        check_indexing(rank, shape, (int)draw_below(&seed, rank), &seed);
    }
}
END_TEST

START_TEST(a_back_end_sees_as_few_axes_as_can_be)
{
    tdm_context *ctx = metered_context();
    const tdm_call *call = &meter_of(ctx)->last_call;
    tdm_tensor cube = counting(ctx, SHAPE(2, 3, 4));
    tdm_tensor turned = tdm_reverse(tdm_transpose(cube), 0);

    assert_ok(tdm_add(turned, turned, tdm_scalar(1)));
    ck_assert(call->rank == 1 && call->domain[0] == 24);
    ck_assert_str_eq(call->function, "tdm_add");

    assert_ok(tdm_sum(tdm_zeros(ctx, TDM_F64, SHAPE(1, 1, 4)), cube));
    ck_assert(call->rank == 2 && call->reduced_rank == 1);
    ck_assert(call->domain[0] == 4 && call->domain[1] == 6);
}
END_TEST

void layout_tests(void)
{
    run_test(reductions_follow_any_layout);
    run_test(eight_axes_that_do_not_merge_can_all_be_kept_or_all_be_reduced);
    run_test(products_follow_any_layout);
    run_test(indexing_follows_any_layout);
    run_test(a_back_end_sees_as_few_axes_as_can_be);
}
