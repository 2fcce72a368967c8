/* The positions of the greatest and least values along an axis. */
#include "core/check.h"
#include "core/dense/index.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/arrangement.h"
#include "core/tensor/geometry.h"

#include <inttypes.h>

static tdm_status widen_if_narrow(request *r, tdm_operand *x)
{
    tdm_dtype type = computing_type(x->type);
    return type == x->type ? TDM_OK : replace_by_copy(r, x, type);
}

/* `in` has elements. */
static tdm_status find_leaders(request *r, const tdm_operand *out, tdm_operand in, int axis,
                               double sign)
{
    TRY(widen_if_narrow(r, &in));
    TRY(keep_apart(r, &in, out));
    tdm_operand operands[] = {*out, in};
    put_axis_last(operands, 2, &in, axis);
    return issue_simple(r, TDM_ARGMAX, 2, operands, sign);
}

static tdm_status argmax(request *r, tdm_operand out, const tdm_operand *in, int axis, double sign)
{
    TRY(check_floating("in", in));
    TRY(check_axis(&axis, in->rank));
    TRY(check_leaders(&out, in, axis));
    return count_of(in) == 0 ? fill_operand(r, &out, -1) : find_leaders(r, &out, *in, axis, sign);
}

static tdm_status search(const char *function, const tdm_tensor *out, const tdm_tensor *in,
                         int axis, double sign)
{
    request r = {.function = function};
    tdm_operand result = take_output(&r, "out", out);
    tdm_operand source = take_input(&r, "in", in);
    if (r.status == TDM_OK)
        r.status = argmax(&r, result, &source, axis, sign);
    return finish(&r);
}

tdm_status tdm_argmax(tdm_tensor out, tdm_tensor in, int axis)
{
    return search(__func__, &out, &in, axis, 1);
}

tdm_status tdm_argmin(tdm_tensor out, tdm_tensor in, int axis)
{
    return search(__func__, &out, &in, axis, -1);
}

static tdm_status hardmax(request *r, const tdm_operand *out, const tdm_operand *in, int axis)
{
    TRY(check_floating("in", in));
    TRY(check_alike("out", out, "in", in));
    TRY(check_axis(&axis, in->rank));
    if (count_of(in) == 0)
        return TDM_OK;

    tdm_operand positions;
    tdm_operand leaders = part_of(*in, axis, 0, 1);
    TRY(make_positions(r, &positions, in, axis));
    TRY(make_temporary(r, &leaders, &leaders, positions.type));
    TRY(find_leaders(r, &leaders, *in, axis, 1));

    bool exact_in_float = in->shape[axis] <= 1 << 24;
    return run_map(r, &(map_job){MAP("a == b", *out, leaders, positions),
                                 .width = exact_in_float ? AS_OPERANDS : IN_DOUBLE});
}

tdm_status tdm_hardmax(tdm_tensor out, tdm_tensor in, int axis)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand source = take_input(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = hardmax(&r, &result, &source, axis);
    return finish(&r);
}

/* A packed operand as a matrix of its lines. */
static tdm_operand as_lines(tdm_operand x)
{
    put_axis_last(&x, 1, &x, x.rank - 1);
    return x;
}

/* Makes the positions of the k greatest along the last axis. */
static tdm_status rank_lines(request *r, tdm_operand *ranked, tdm_operand in)
{
    int last = in.rank - 1;
    tdm_dtype type = computing_type(in.type);
    if (in.type != type || in.rank > 2 || (in.strides[last] != 1 && in.shape[last] > 1))
        TRY(replace_by_copy(r, &in, type));

    TRY(make_temporary(r, ranked, ranked, TDM_I64));
    return issue_simple(r, TDM_TOP_K, 2, (tdm_operand[]){as_lines(*ranked), as_lines(in)}, 0);
}

static tdm_status top_k(request *r, const tdm_operand *values, const tdm_operand *positions,
                        const tdm_operand *in, int axis)
{
    TRY(check_floating("in", in));
    TRY(check_axis(&axis, in->rank));
    TRY(check_same_type("values", values, "in", in));
    TRY(check_same_off_axis("values", values, "in", in, axis));
    TRY(check_holds_positions("positions", positions, in->shape[axis]));
    TRY(check_same_shape("positions", positions, "values", values));
    TRY(check_disjoint("positions", positions, "values", values));
    if (values->shape[axis] > in->shape[axis])
        return tdm_fail(TDM_ERR_SHAPE, "values asks for %" PRId64 " of axis %d of in's %s",
                        values->shape[axis], axis, shape_of(in).text);
    if (count_of(values) == 0)
        return TDM_OK;

    tdm_operand x[] = {*values, *positions, *in};
    put_axis_last(x, 3, in, axis);
    tdm_operand ranked = x[0];
    TRY(rank_lines(r, &ranked, x[2]));
    TRY(gather_operand(r, &x[0], &x[2], -1, &ranked));
    return copy_operand(r, &x[1], &ranked);
}

tdm_status tdm_top_k(tdm_tensor values, tdm_tensor positions, tdm_tensor in, int axis)
{
    request r = {.function = __func__};
    tdm_operand greatest = take_output(&r, "values", &values);
    tdm_operand places = take_output(&r, "positions", &positions);
    tdm_operand source = take_input(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = top_k(&r, &greatest, &places, &source, axis);
    return finish(&r);
}
