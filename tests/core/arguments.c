/* Each family's checks: a refused call names its argument, and reaches no back end. */
#include "tests/core/fixture.h"

#include <math.h>

static struct {
    tdm_context *ctx;
    tdm_tensor wide;    /* 2 x 3 */
    tdm_tensor tall;    /* 3 x 2 */
    tdm_tensor square;  /* 2 x 2 */
    tdm_tensor doubles; /* 2 x 3 of f64 */
    tdm_tensor pair;    /* 2 */
    tdm_tensor picks;   /* 2 of i32 */
    tdm_tensor rng;
} x;

static void make_operands(void)
{
    x.ctx = metered_context();
    x.wide = tdm_matrix(x.ctx, TDM_F32, 2, 3);
    x.tall = tdm_matrix(x.ctx, TDM_F32, 3, 2);
    x.square = tdm_matrix(x.ctx, TDM_F32, 2, 2);
    x.doubles = tdm_matrix(x.ctx, TDM_F64, 2, 3);
    x.pair = tdm_vector(x.ctx, TDM_F32, 2);
    x.picks = tdm_vector(x.ctx, TDM_I32, 2);
    x.rng = tdm_rng(x.ctx, 1);
    meter_of(x.ctx)->calls = 0;
}

static void assert_nothing_ran(void)
{
    ck_assert_int_eq(meter_of(x.ctx)->calls, 0);
}

START_TEST(transfers_need_the_exact_size)
{
    make_operands();
    float host[8] = {0};
    assert_fails(tdm_write(x.wide, host, 32), TDM_ERR_ARGUMENT,
                 "tdm_write: bytes is 32, but dst, of shape [2, 3] in f32, takes 24");
    assert_fails(tdm_read(host, 20, x.wide), TDM_ERR_ARGUMENT, "bytes is 20");
    assert_fails(tdm_write(x.wide, NULL, 24), TDM_ERR_ARGUMENT, "src is NULL");
    assert_fails(tdm_read(NULL, 24, x.wide), TDM_ERR_ARGUMENT, "dst is NULL");
    assert_fails(tdm_write(tdm_broadcast(x.pair, SHAPE(3, 2)), host, 24), TDM_ERR_SHAPE,
                 "dst overlaps itself: its shape is [3, 2], with strides [0, 1]");
    assert_nothing_ran();
}
END_TEST

START_TEST(elementwise_calls_never_resize)
{
    make_operands();
    assert_fails(tdm_add(x.wide, x.wide, x.pair), TDM_ERR_SHAPE,
                 "tdm_add: b has shape [2], which does not broadcast to out's [2, 3]");
    assert_fails(tdm_copy(x.pair, x.square), TDM_ERR_SHAPE, "in has shape [2, 2]");
    assert_fails(tdm_sum(x.pair, x.square), TDM_ERR_SHAPE, "to hold a reduction of [2, 2]");
    assert_fails(tdm_max(x.square, x.wide), TDM_ERR_SHAPE, "tdm_max: out has shape [2, 2]");
    assert_fails(tdm_eval(x.square, "sum(a * b)", 2, (tdm_tensor[]){x.wide, x.tall}), TDM_ERR_SHAPE,
                 "input b has shape [3, 2], which does not broadcast with [2, 3]");
    assert_fails(tdm_eval(tdm_slice(x.square, 1, 0, 1), "a / sum(a)", 1, &x.wide), TDM_ERR_SHAPE,
                 "input a has shape [2, 3]");
    assert_fails(tdm_eval(x.wide, "a", 17, &x.wide), TDM_ERR_ARGUMENT, "count is 17");
    assert_fails(tdm_eval(x.wide, "a", 1, NULL), TDM_ERR_ARGUMENT, "inputs is NULL");
    assert_fails(tdm_eval_many(0, &x.wide, "1", 0, NULL), TDM_ERR_ARGUMENT, "output_count is 0");
    assert_fails(tdm_eval_many(2, (tdm_tensor[]){x.wide, x.tall}, "1, 2", 0, NULL), TDM_ERR_SHAPE,
                 "outputs[1] has shape [3, 2], but outputs[0] has [2, 3]");
    assert_nothing_ran();
}
END_TEST

START_TEST(work_along_an_axis_is_checked)
{
    make_operands();
    tdm_tensor column = tdm_reshape(x.picks, SHAPE(2, 1));
    assert_fails(tdm_argmax(x.picks, x.wide, 1), TDM_ERR_SHAPE, "gives [2, 1]");
    assert_fails(tdm_argmax(column, x.wide, 2), TDM_ERR_ARGUMENT, "axis 2");
    assert_fails(tdm_argmax(x.pair, x.wide, 1), TDM_ERR_TYPE, "out is f32; it must be i32 or i64");
    tdm_tensor endless = tdm_broadcast(tdm_slice(x.wide, 1, 0, 1), SHAPE(2, 2147483649));
    assert_fails(tdm_argmax(column, endless, 1), TDM_ERR_TYPE, "too narrow for 2147483649");

    assert_fails(tdm_softmax(x.wide, x.doubles, 1), TDM_ERR_TYPE, "out is f32, but in is f64");
    assert_fails(tdm_softmax(x.picks, x.picks, 0), TDM_ERR_TYPE, "in is i32");
    assert_fails(tdm_softmax(x.wide, x.tall, 0), TDM_ERR_SHAPE, "but in has [3, 2]");

    assert_fails(tdm_softmax_cross_entropy(x.pair, x.tall, x.tall, x.picks, 1), TDM_ERR_SHAPE,
                 "loss has shape [2], but logits of shape [3, 2] need [3]");
    assert_fails(tdm_softmax_cross_entropy(x.pair, x.wide, x.wide, x.pair, 1), TDM_ERR_TYPE,
                 "labels is f32");
    assert_fails(tdm_softmax_cross_entropy(tdm_diagonal(x.wide), x.wide, x.wide, x.picks, 1),
                 TDM_ERR_SHAPE, "loss overlaps gradient");
    assert_nothing_ran();
}
END_TEST

START_TEST(products_are_checked)
{
    make_operands();
    assert_fails(tdm_gemm(x.square, 1, x.wide, x.wide, 0), TDM_ERR_SHAPE,
                 "a of shape [2, 3] times b of shape [2, 3] does not give out's [2, 2]");
    assert_fails(tdm_gemm(x.square, 0, x.tall, x.wide, 0), TDM_ERR_SHAPE, "does not give");
    assert_fails(tdm_gemm(x.square, 1, x.doubles, x.tall, 0), TDM_ERR_TYPE, "a is f64");
    assert_fails(tdm_gemm(x.square, 1, x.square, x.pair, 0), TDM_ERR_SHAPE, "rank 2 or more");
    assert_fails(tdm_gemm(x.square, 1, tdm_broadcast(x.wide, SHAPE(4, 2, 3)), x.tall, 0),
                 TDM_ERR_SHAPE, "leading axes do not broadcast");
    assert_nothing_ran();
}
END_TEST

START_TEST(indexing_is_checked)
{
    make_operands();
    assert_fails(tdm_gather(x.square, x.tall, 1, x.picks), TDM_ERR_SHAPE, "only axis 1 may differ");
    assert_fails(tdm_gather(x.pair, x.tall, 0, x.picks), TDM_ERR_SHAPE, "only axis 0 may differ");
    assert_fails(tdm_gather(x.tall, x.square, 0, x.picks), TDM_ERR_SHAPE,
                 "indices has shape [2]; on axis 0 of out's [3, 2], it needs [3] or that shape");
    assert_fails(tdm_gather(x.square, x.tall, 0, x.pair), TDM_ERR_TYPE, "indices is f32");
    assert_fails(tdm_gather(x.wide, x.doubles, 0, x.picks), TDM_ERR_TYPE, "in is f64");
    assert_fails(tdm_scatter_add(x.square, 1, x.tall, 0, x.picks), TDM_ERR_SHAPE, "of in's [3, 2]");
    assert_fails(tdm_scatter_add(x.picks, 1, x.picks, 0, x.picks), TDM_ERR_TYPE, "out is i32");
    assert_nothing_ran();
}
END_TEST

START_TEST(random_fills_are_checked)
{
    make_operands();
    assert_fails(tdm_uniform(x.wide, x.picks, 0, 1), TDM_ERR_ARGUMENT, "not from tdm_rng()");
    assert_fails(tdm_uniform(x.wide, x.rng, 2, 1), TDM_ERR_ARGUMENT, "low is 2 and high is 1");
    assert_fails(tdm_uniform(x.wide, x.rng, 1, 1 + 1e-12), TDM_ERR_ARGUMENT, "in f32");
    assert_fails(tdm_uniform(x.wide, x.rng, -3e38, 3e38), TDM_ERR_ARGUMENT, "finite");
    assert_fails(tdm_uniform(x.wide, x.rng, NAN, 1), TDM_ERR_ARGUMENT, "low is nan");
    assert_fails(tdm_normal(x.wide, x.rng, 0, -1), TDM_ERR_ARGUMENT, "stddev is -1");
    assert_fails(tdm_normal(x.picks, x.rng, 0, 1), TDM_ERR_TYPE, "out is i32");
    assert_fails(tdm_permutation(x.pair, x.rng), TDM_ERR_TYPE, "out is f32");
    assert_fails(tdm_permutation(x.rng, x.rng), TDM_ERR_SHAPE, "out overlaps rng");
    assert_nothing_ran();
}
END_TEST

START_TEST(adam_is_checked)
{
    make_operands();
    tdm_tensor w = x.pair;
    tdm_tensor m = tdm_diagonal(x.wide);
    tdm_tensor v = tdm_diagonal(x.tall);
    tdm_tensor one = tdm_scalar(1);
    tdm_adam_options options = TDM_ADAM_DEFAULTS;
    options.beta2 = 1;
    assert_fails(tdm_adam(w, m, v, w, one, one, &options), TDM_ERR_ARGUMENT, "beta2 is 1");
    assert_fails(tdm_adam(w, m, v, w, one, one, &(tdm_adam_options){0}), TDM_ERR_ARGUMENT,
                 "start from its _DEFAULTS");
    assert_fails(tdm_adam(w, m, m, w, one, one, NULL), TDM_ERR_SHAPE, "variance overlaps mean");
    assert_fails(tdm_adam(w, m, v, x.wide, one, one, NULL), TDM_ERR_SHAPE, "gradient has shape");
    assert_fails(tdm_adam(w, m, v, w, w, one, NULL), TDM_ERR_SHAPE, "rate has shape [2]");
    assert_fails(tdm_adam(w, m, v, w, one, tdm_scalar(0), NULL), TDM_ERR_ARGUMENT, "counts from 1");
    assert_nothing_ran();
}
END_TEST

START_TEST(reductions_and_rankings_are_checked)
{
    make_operands();
    assert_fails(tdm_map(x.wide, 1, "a", 14, &x.wide, 1), TDM_ERR_ARGUMENT, "at most 13");
    assert_fails(tdm_map(x.wide, 1, "a + b", 1, &x.wide, 1), TDM_ERR_FORMULA, "has only 1 input");
    assert_fails(tdm_map(x.wide, 1, "a + p", 1, &x.wide, 1), TDM_ERR_FORMULA, "name is unknown");
    assert_fails(tdm_map(x.wide, 1, "a, a", 1, &x.wide, 0), TDM_ERR_FORMULA, "2 result(s)");
    assert_fails(tdm_iota(x.wide, 2), TDM_ERR_ARGUMENT, "axis 2");
    assert_fails(tdm_mean(x.pair, x.wide), TDM_ERR_SHAPE, "tdm_mean: out has shape [2]");
    assert_fails(tdm_norm(x.pair, x.wide, 3), TDM_ERR_SHAPE, "tdm_norm: out has shape [2]");
    assert_fails(tdm_norm(x.wide, x.wide, NAN), TDM_ERR_ARGUMENT, "p is nan");
    assert_fails(tdm_norm_gradient(x.wide, x.wide, x.wide, x.wide, 0), TDM_ERR_ARGUMENT, "p is 0");
    assert_fails(tdm_all_close(x.wide, x.wide, x.wide, -1, 0), TDM_ERR_ARGUMENT, "relative is -1");

    tdm_tensor row = tdm_reshape(x.picks, SHAPE(1, 2));
    tdm_tensor values = tdm_slice(x.square, 0, 0, 1);
    tdm_tensor one = tdm_slice(values, 1, 0, 1);
    assert_fails(tdm_top_k(values, row, one, 1), TDM_ERR_SHAPE, "asks for 2 of axis 1");
    assert_fails(tdm_top_k(values, row, x.wide, 1), TDM_ERR_SHAPE, "only axis 1 may differ");
    assert_fails(tdm_top_k(values, values, values, 1), TDM_ERR_TYPE, "positions is f32");
    assert_fails(tdm_hardmax(x.picks, x.picks, 0), TDM_ERR_TYPE, "a floating type");
    assert_fails(tdm_softmax_gradient(x.wide, x.wide, x.tall, 0), TDM_ERR_SHAPE, "gradient has");
    assert_fails(tdm_mask(x.wide, x.rng, 1.5, 1), TDM_ERR_ARGUMENT, "drop is 1.5");
    assert_nothing_ran();
}
END_TEST

START_TEST(other_products_are_checked)
{
    make_operands();
    assert_fails(tdm_gemv(x.pair, 1, x.wide, x.pair, 0), TDM_ERR_SHAPE,
                 "a of shape [2, 3] times the column x of shape [2, 1]");
    assert_fails(tdm_ger(x.wide, 1, x.pair, x.pair, 0), TDM_ERR_SHAPE, "the row y of shape [1, 2]");
    assert_fails(tdm_syrk(x.square, TDM_LOWER, 1, x.tall, 0), TDM_ERR_SHAPE, "its transpose");
    assert_fails(tdm_syrk(x.square, 0, 1, x.wide, 0), TDM_ERR_ARGUMENT, "triangle is 0");
    assert_fails(tdm_khatri_rao(x.tall, x.square, x.square), TDM_ERR_SHAPE, "do not give out's");

    /* The first triple is good each time. */
    tdm_tensor outputs[] = {x.square, tdm_transpose(x.square)};
    tdm_tensor left[] = {x.wide, x.wide};
    assert_fails(tdm_gemm_list(2, outputs, 1, left, (tdm_tensor[]){x.tall, x.wide}, 0),
                 TDM_ERR_SHAPE, "a[1] of shape [2, 3] times b[1] of shape [2, 3]");
    tdm_tensor right[] = {x.tall, x.tall};
    assert_fails(tdm_gemm_list(2, outputs, 1, left, right, 0), TDM_ERR_SHAPE, "overlap");
    outputs[1] = x.square;
    assert_fails(tdm_gemm_list(2, outputs, 1, left, right, 0), TDM_ERR_SHAPE, "overlap");
    assert_fails(tdm_gemm_list(2, outputs, 1, NULL, right, 0), TDM_ERR_ARGUMENT, "a is NULL");
    assert_fails(tdm_gemm_list(4097, outputs, 1, left, right, 0), TDM_ERR_ARGUMENT, "at most 4096");

    assert_fails(tdm_block_diagonal(x.square, TDM_LIST(x.wide, x.tall)), TDM_ERR_SHAPE,
                 "the block-diagonal matrix has [5, 5]");
    assert_fails(tdm_block_diagonal(x.square, TDM_LIST(x.wide, x.doubles)), TDM_ERR_TYPE,
                 "blocks[1] is f64");
    assert_fails(tdm_gemm_block_diagonal(x.square, 1, x.wide, 1, &x.wide, 0), TDM_ERR_SHAPE,
                 "times the block-diagonal matrix of shape [2, 3]");
    assert_nothing_ran();
}
END_TEST

START_TEST(factors_and_structures_are_checked)
{
    make_operands();
    assert_fails(tdm_cholesky(x.wide, x.wide), TDM_ERR_SHAPE,
                 "in has shape [2, 3]; it must be square");
    assert_fails(tdm_cholesky(x.pair, x.pair), TDM_ERR_SHAPE, "rank 2 or more");
    assert_fails(tdm_invert_positive_definite(x.wide, x.square), TDM_ERR_SHAPE, "out has shape");
    assert_fails(tdm_invert_triangular(x.square, x.square, 3), TDM_ERR_ARGUMENT, "triangle is 3");
    assert_fails(tdm_solve_triangular(x.tall, x.square, TDM_LOWER, x.tall), TDM_ERR_SHAPE,
                 "a of shape [2, 2] times out of shape [3, 2]");
    assert_fails(tdm_symmetrize(x.wide, x.wide, TDM_LOWER), TDM_ERR_SHAPE, "must be square");
    assert_fails(tdm_pack(x.pair, x.square), TDM_ERR_SHAPE, "in of shape [2, 2] needs [3]");
    assert_fails(tdm_unpack_symmetric(x.square, x.picks), TDM_ERR_TYPE, "packed is i32");

    tdm_tensor nothing = tdm_slice(x.pair, 0, 0, 0);
    assert_fails(tdm_lookup(x.pair, x.wide, x.picks), TDM_ERR_SHAPE, "at has shape [2]");
    assert_fails(tdm_lookup(x.pair, x.wide, x.square), TDM_ERR_TYPE, "at is f32");
    assert_fails(tdm_add_at(x.doubles, 1, x.pair, x.picks), TDM_ERR_TYPE, "in is f32");
    assert_fails(tdm_sum_ranges(x.tall, x.square, 0, x.picks, x.picks), TDM_ERR_SHAPE,
                 "starts has shape [2], but axis 0 of out's [3, 2] needs [3]");
    assert_fails(tdm_shift(x.pair, nothing, 0, 0, TDM_EDGE_WRAP), TDM_ERR_SHAPE,
                 "nothing on axis 0");
    assert_fails(tdm_shift(x.pair, x.pair, 0, 0, 0), TDM_ERR_ARGUMENT, "edge is 0");
    assert_fails(tdm_tile(x.wide, x.pair), TDM_ERR_SHAPE, "whole copies of in's [2] do not fill");
    tdm_tensor deep = tdm_reshape(x.square, SHAPE(1, 1, 1, 1, 1, 1, 1, 4));
    assert_fails(tdm_tile(deep, x.pair), TDM_ERR_SHAPE, "more than 8 axes");
    assert_nothing_ran();
}
END_TEST

void argument_tests(void)
{
    run_test(transfers_need_the_exact_size);
    run_test(elementwise_calls_never_resize);
    run_test(work_along_an_axis_is_checked);
    run_test(products_are_checked);
    run_test(indexing_is_checked);
    run_test(random_fills_are_checked);
    run_test(adam_is_checked);
    run_test(reductions_and_rankings_are_checked);
    run_test(other_products_are_checked);
    run_test(factors_and_structures_are_checked);
}
