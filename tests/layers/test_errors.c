/* Each refusal names its cause, and changes nothing. */
#include <math.h>
#include <string.h>

#include "tests/layers/suite.h"

/* The results are 4 x 4. */
static const geometry images = {"images", 2, 4, 6, {5, 6}, .window = {.taps = {2, 3}}};
static const geometry signals = {"signals", 2, 4, 6, {5}, .window = {.taps = {2}}};

static operands begin_call(operation op)
{
    begin_case("%s", signatures[op].name);
    geometry g = measured(op == CONVOLVE_SPARSE ? signals : images);
    return make_operands(op, &g, TDM_F32);
}

static void require_refusal(operation op, const operands *o, tdm_status status, const char *words)
{
    const snapshot before = take_snapshot(o);
    tdm_status seen = run_call(op, o);
    const char *message = tdm_last_error();
    require(seen == status && strstr(message, signatures[op].name) && strstr(message, words),
            "expected status %d with \"%s\", got %d with \"%s\"", status, words, seen, message);
    require(still_holds(o, before), "a refused call changes data");
    end_case();
}

static tdm_tensor zeros(tdm_dtype type, shape s)
{
    return own(tdm_zeros(tested, type, s.rank, s.extents));
}

/* ---- Tensors ---- */

typedef enum flaw { UNSET, INTEGER, OTHER_TYPE, LONGER, SELF_OVERLAPPING } flaw;

static void refuse_flawed(operation op, role r, flaw how)
{
    operands o = begin_call(op);
    tdm_tensor *t = &o.t[r];
    shape s = {t->rank};
    memcpy(s.extents, t->shape, sizeof s.extents);

    switch (how) {
    case UNSET:
        *t = (tdm_tensor){0};
        require_refusal(op, &o, TDM_ERR_TENSOR, "never created");
        break;
    case INTEGER:
        *t = zeros(TDM_I32, s);
        require_refusal(op, &o, TDM_ERR_TYPE, "i32");
        break;
    case OTHER_TYPE:
        *t = zeros(TDM_F64, s);
        require_refusal(op, &o, TDM_ERR_TYPE, "f64");
        break;
    case LONGER:
        s.extents[s.rank > 1]++;
        *t = zeros(t->type, s);
        require_refusal(op, &o, TDM_ERR_SHAPE, "shape");
        break;
    case SELF_OVERLAPPING:
        *t = tdm_broadcast(zeros(t->type, (shape){0}), s.rank, s.extents);
        require_refusal(op, &o, TDM_ERR_SHAPE, "overlaps itself");
    }
}

static void refuse_every_flaw(operation op, role r)
{
    refuse_flawed(op, r, UNSET);
    refuse_flawed(op, r, INTEGER);
    refuse_flawed(op, r, LONGER);
    if (r < BATCH_MEAN && op != MOMENTS)
        refuse_flawed(op, r, OTHER_TYPE);
}

START_TEST(every_tensor_is_checked)
{
    const operation op = _i;
    for (const role *r = signatures[op].outputs; *r; r++) {
        refuse_every_flaw(op, *r);
        refuse_flawed(op, *r, SELF_OVERLAPPING);
    }
    for (const role *r = signatures[op].inputs; *r; r++)
        if (op != CONVOLVE_SPARSE || *r != IN)
            refuse_every_flaw(op, *r);
}
END_TEST

START_TEST(no_two_outputs_may_overlap)
{
    for (operation op = 0; op < OPERATIONS; op++) {
        for (const role *first = signatures[op].outputs; *first; first++) {
            for (const role *second = first + 1; *second; second++) {
                operands o = begin_call(op);
                tdm_tensor *t = &o.t[*second];
                *t = tdm_strided(o.t[*first], 0, t->rank, t->shape, t->strides);
                require_refusal(op, &o, TDM_ERR_SHAPE, "and both are written");
            }
        }
    }
}
END_TEST

static const struct {
    operation op;
    role r;
    shape s;
    const char *words;
} bad_shapes[] = {
    /* clang-format off */
    {CONVOLVE, IN, {2, {2, 4}}, "in has shape [2, 4]; it must have a batch, channels and 1 to 3"},
    {MAX_POOL, IN, {6, {1, 1, 1, 1, 1, 1}}, "1 to 3 spatial axes"},
    {CONVOLVE, KERNELS, {5, {6, 1, 4, 2, 3}}, "it must have rank 4, or 6 if unshared"},
    {CONVOLVE, KERNELS, {4, {6, 3, 2, 3}}, "in's [2, 4, 5, 6] in 1 group(s) needs 4 on axis 1"},
    {CONVOLVE, KERNELS, {6, {6, 4, 4, 3, 2, 3}}, "needs 4 on axis 3"},
    {CONVOLVE, KERNELS, {6, {6, 1, 3, 4, 2, 3}},
     "positions do not broadcast to out's [2, 6, 4, 4]"},
    {CONVOLVE, KERNELS, {4, {6, 4, 2, 2}}, "window->taps[1] is 3, but the tensors have 2"},
    {CONVOLVE, OUT, {4, {2, 6, 4, 5}},
     "out has shape [2, 6, 4, 5], but this window on in's [2, 4, 5, 6] gives [2, 6, 4, 4]"},
    {CONVOLVE_INPUT_GRADIENT, IN_GRADIENT, {4, {2, 4, 5, 7}},
     "gradient has shape [2, 6, 4, 4], but this window on out's [2, 4, 5, 7] gives [2, 6, 4, 5]"},
    {CONVOLVE_KERNEL_GRADIENT, KERNEL_GRADIENT, {3, {6, 4, 2}},
     "out has shape [6, 4, 2]; for in's"},
    {CONVOLVE_SPARSE, KERNELS, {2, {6, 4}}, "kernels has shape [6, 4]; it must have rank 3"},
    {CONVOLVE_SPARSE, KERNELS, {3, {6, 3, 2}}, "20 columns, which do not divide into 3 channels"},
    {CONVOLVE_SPARSE, KERNELS, {3, {6, 0, 2}}, "do not divide into 0 channels"},
    {UNFOLD, OUT, {4, {2, 4, 6, 16}}, "patches has shape [2, 4, 6, 16]; it must have rank 6"},
    {FOLD, IN_GRADIENT, {4, {2, 4, 6, 6}}, "on out's [2, 4, 6, 6] gives [2, 4, 2, 3, 5, 4]"},
    {MAX_POOL_GRADIENT, IN_GRADIENT, {4, {2, 4, 5, 5}}, "out has shape [2, 4, 5, 5], but in has"},
    {AVERAGE_POOL, OUT, {3, {2, 4, 16}}, "gives [2, 4, 4, 4]"},
    {MOMENTS, IN, {2, {2, 4}}, "mean has shape [1, 4, 1, 1]; to hold a reduction of [2, 4]"},
    {MOMENTS, BATCH_VARIANCE, {1, {4}}, "variance has shape [4], but mean has [1, 4, 1, 1]"},
    {BATCH_NORM, SCALE, {1, {6}}, "scale has shape [6]; it must have the extents of in's"},
    {BATCH_NORM, SCALE, {4, {2, 4, 5, 6}}, "from axis 1 on"},
    {BATCH_NORM, SCALE, {8, {4, 5, 6, 1, 1, 1, 1, 1}}, "from axis 1 on"},
    {BATCH_NORM, IN, {0}, "from axis 1 on"},
    {BATCH_NORM_INFERENCE, RUNNING_MEAN, {2, {4, 5}}, "running_mean has shape [4, 5], but scale"},
    /* clang-format on */
};

START_TEST(a_bad_shape_is_named)
{
    operands o = begin_call(bad_shapes[_i].op);
    o.t[bad_shapes[_i].r] = zeros(TDM_F32, bad_shapes[_i].s);
    require_refusal(bad_shapes[_i].op, &o, TDM_ERR_SHAPE, bad_shapes[_i].words);
}
END_TEST

/* ---- Windows ---- */

#define TOO_FAR (TDM_MAX_WINDOW_STEP + 1L)

static const struct {
    tdm_window window;
    const char *words;
} bad_windows[] = {
    {{.taps = {-1}}, "window->taps[0] is -1; it must be 0 to"},
    {{.stride = {-1}}, "window->stride[0] is -1; it must be 0 to 2147483647"},
    {{.stride = {TOO_FAR}}, "window->stride[0] is 2147483648"},
    {{.dilation = {-2}}, "window->dilation[0] is -2"},
    {{.dilation = {TOO_FAR}}, "window->dilation[0] is 2147483648"},
    {{.padding = {INT64_MIN}}, "window->padding[0] is -9223372036854775808"},
    {{.padding = {TOO_FAR}}, "window->padding[0] is 2147483648"},
    {{.padding = {2}, .overhang = {-3}}, "window->overhang[0] is -3; it must be -2 to 2147483645"},
    {{.padding = {1}, .overhang = {TDM_MAX_WINDOW_STEP}}, "window->overhang[0] is 2147483647"},
    {{.taps = {0, 0, 1}}, "a value for spatial axis 2, which"},
    {{.stride = {0, 0, 1}}, "a value for spatial axis 2"},
    {{.dilation = {0, 0, 1}}, "a value for spatial axis 2"},
    {{.padding = {0, 0, 1}}, "a value for spatial axis 2"},
    {{.overhang = {0, 0, 1}}, "a value for spatial axis 2"},
    {{.groups = -1}, "window->groups is -1; it must not be negative"},
};

START_TEST(every_window_is_checked)
{
    for (operation op = 0; op < MOMENTS; op++) {
        for (int i = 0; i < LENGTH_OF(bad_windows); i++) {
            operands o = begin_call(op);
            o.window = bad_windows[i].window;
            o.window.size = sizeof o.window;
            require_refusal(op, &o, TDM_ERR_ARGUMENT, bad_windows[i].words);
        }

        operands o = begin_call(op);
        o.window.size = 0;
        require_refusal(op, &o, TDM_ERR_ARGUMENT, "start from its _DEFAULTS");

        o = begin_call(op);
        o.window.groups = family_of(op) == CONVOLUTIONS ? 3 + op % 2 : 2;
        if (family_of(op) == CONVOLUTIONS)
            require_refusal(op, &o, TDM_ERR_SHAPE, "do not divide both 4 channels and 6 kernels");
        else
            require_refusal(op, &o, TDM_ERR_ARGUMENT, "only dense convolutions have groups");
    }
}
END_TEST

START_TEST(a_window_may_be_neither_empty_nor_vast)
{
    operands o = begin_call(CONVOLVE);
    o.window.taps[1] = 0;
    o.t[KERNELS] = tdm_slice(o.t[KERNELS], 3, 0, 0);
    require_refusal(CONVOLVE, &o, TDM_ERR_SHAPE, "the window has no taps on spatial axis 1");

    o = begin_call(MAX_POOL);
    o.window = *TDM_WINDOW(.taps = {65536, 32768});
    require_refusal(MAX_POOL, &o, TDM_ERR_SHAPE, "[65536, 32768] taps has more than 2147483647");

    o = begin_call(AVERAGE_POOL);
    o.window = *TDM_WINDOW(.taps = {INT64_MAX, INT64_MAX});
    require_refusal(AVERAGE_POOL, &o, TDM_ERR_SHAPE, "taps has more than");

    o = begin_call(AVERAGE_POOL);
    o.window = *TDM_WINDOW(.taps = {1, INT64_MAX}, .dilation = {1, 2});
    require_refusal(AVERAGE_POOL, &o, TDM_ERR_SHAPE, "overflows 64 bits on spatial axis 1");
}
END_TEST

static void assert_no_positions(const tdm_window *w, int axis, int64_t extent, const char *words)
{
    ck_assert_int_eq(tdm_window_positions(w, axis, extent), -1);
    const char *message = tdm_last_error();
    ck_assert_msg(strstr(message, "tdm_window_positions: ") && strstr(message, words), "%s",
                  message);
}

START_TEST(positions_are_refused_with_a_reason)
{
    assert_no_positions(NULL, -1, 5, "axis is -1; it must be 0 to 2");
    assert_no_positions(NULL, 3, 5, "axis is 3");
    assert_no_positions(NULL, 0, -5, "negative extent");
    assert_no_positions(NULL, 1, 0, "no taps on spatial axis 1");
    assert_no_positions(&(tdm_window){0}, 0, 5, "window->size is 0");
    assert_no_positions(TDM_WINDOW(.stride = {1, -1}), 1, 5, "window->stride[1] is -1");
    assert_no_positions(TDM_WINDOW(.padding = {1}), 0, INT64_MAX, "overflows 64 bits");
}
END_TEST

START_TEST(sparse_patches_are_refused_with_a_reason)
{
    begin_case("sparse patches");
    tdm_sparse in = own_sparse(tdm_sparse_zeros(tested, TDM_F32, TDM_CSR, 2, 6));
    tdm_sparse vast = own_sparse(tdm_sparse_zeros(tested, TDM_F32, TDM_CSR, 2, (int64_t)1 << 40));
    const struct {
        tdm_sparse made;
        tdm_status status;
        const char *words;
    } refusals[] = {
        {tdm_sparse_unfold((tdm_sparse){0}, 1, NULL), TDM_ERR_TENSOR, "never created"},
        {tdm_sparse_unfold(in, 4, NULL), TDM_ERR_SHAPE, "do not divide into 4 channels"},
        {tdm_sparse_unfold(in, -1, NULL), TDM_ERR_SHAPE, "do not divide into -1 channels"},
        {tdm_sparse_unfold(in, 2, TDM_WINDOW(.groups = 2)), TDM_ERR_ARGUMENT, "groups is 2"},
        {tdm_sparse_unfold(in, 2, TDM_WINDOW(.taps = {1, 1})), TDM_ERR_ARGUMENT, "spatial axis 1"},
        {tdm_sparse_unfold(vast, 1, TDM_WINDOW(.taps = {1 << 30})), TDM_ERR_SHAPE, "overflows"},
    };
    for (int i = 0; i < LENGTH_OF(refusals); i++)
        assert_fails(tdm_sparse_free(refusals[i].made), refusals[i].status, refusals[i].words);
    end_case();
}
END_TEST

/* ---- Options ---- */

#define SIZE sizeof(tdm_batch_norm_options)

static const struct {
    tdm_batch_norm_options options;
    const char *words;
} bad_options[] = {
    {{0, 0, 0, 0, TDM_SPREAD_VARIANCE}, "start from its _DEFAULTS"},
    {{SIZE, -1, 0, 0, TDM_SPREAD_VARIANCE}, "epsilon is -1; it must be finite and not negative"},
    {{SIZE, INFINITY, 0, 0, TDM_SPREAD_VARIANCE}, "epsilon is inf"},
    {{SIZE, 0, 1.5, 0, TDM_SPREAD_VARIANCE}, "momentum is 1.5; it must be from 0 to 1"},
    {{SIZE, 0, NAN, 0, TDM_SPREAD_VARIANCE}, "momentum is nan"},
    {{SIZE, 0, 0, -0.5, TDM_SPREAD_VARIANCE}, "blend is -0.5"},
    {{SIZE}, "spread is 0, which is no tdm_spread"},
};

START_TEST(every_option_is_checked)
{
    for (operation op = BATCH_NORM; op < OPERATIONS; op++) {
        operands o = begin_call(op);
        o.options = bad_options[_i].options;
        require_refusal(op, &o, TDM_ERR_ARGUMENT, bad_options[_i].words);
    }
}
END_TEST

void run_error_tests(void)
{
    run_rows(every_tensor_is_checked, OPERATIONS);
    run_test(no_two_outputs_may_overlap);
    run_rows(a_bad_shape_is_named, LENGTH_OF(bad_shapes));
    run_test(every_window_is_checked);
    run_test(a_window_may_be_neither_empty_nor_vast);
    run_test(positions_are_refused_with_a_reason);
    run_test(sparse_patches_are_refused_with_a_reason);
    run_rows(every_option_is_checked, LENGTH_OF(bad_options));
}
