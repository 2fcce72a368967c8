/* Runs of positions along an axis: summed, shifted and repeated. */
#include "core/check.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/arrangement.h"
#include "core/tensor/geometry.h"

static tdm_status prepare_bounds(request *r, const char *name, tdm_operand *bounds,
                                 const tdm_operand *out, int axis)
{
    if (bounds->rank != 1 || bounds->shape[0] != out->shape[axis])
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s, but axis %d of out's %s needs %s", name,
                        shape_of(bounds).text, axis, shape_of(out).text,
                        numbers_text(1, &out->shape[axis]).text);
    TRY(prepare_indices(r, name, bounds));
    return bounds->type == TDM_I64 ? keep_apart(r, bounds, out)
                                   : replace_by_copy(r, bounds, TDM_I64);
}

static tdm_status sum_ranges(request *r, tdm_operand x[4], int axis)
{
    const tdm_operand out = x[0];
    TRY(check_real("in", &x[1]));
    TRY(check_same_type("out", &out, "in", &x[1]));
    TRY(check_axis(&axis, x[1].rank));
    TRY(check_same_off_axis("out", &out, "in", &x[1], axis));
    TRY(prepare_bounds(r, "starts", &x[2], &out, axis));
    TRY(prepare_bounds(r, "stops", &x[3], &out, axis));
    if (count_of(&out) == 0)
        return TDM_OK;

    TRY(keep_apart(r, &x[1], &out));
    put_axis_first(x, 2, &out, axis);
    return issue_simple(r, TDM_SUM_RANGES, 4, x, 0);
}

tdm_status tdm_sum_ranges(tdm_tensor out, tdm_tensor in, int axis, tdm_tensor starts,
                          tdm_tensor stops)
{
    request r = {.function = __func__};
    tdm_operand x[4];
    x[0] = take_output(&r, "out", &out);
    x[1] = take_input(&r, "in", &in);
    x[2] = take_input(&r, "starts", &starts);
    x[3] = take_input(&r, "stops", &stops);
    if (r.status == TDM_OK)
        r.status = sum_ranges(&r, x, axis);
    return finish(&r);
}

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : value > high ? high : value;
}

/* Two operands that lie apart, and have one shape but on `axis`. */
typedef struct shifting {
    request *request;
    tdm_operand out, in;
    int axis;
} shifting;

static tdm_status copy_run(const shifting *s, int64_t to, int64_t from, int64_t count)
{
    const tdm_operand target = part_of(s->out, s->axis, to, count);
    const tdm_operand source = part_of(s->in, s->axis, from, count);
    return copy_operand(s->request, &target, &source);
}

static tdm_status fill_margin(const shifting *s, int64_t to, int64_t count, tdm_edge edge,
                              int64_t nearest)
{
    const tdm_operand margin = part_of(s->out, s->axis, to, count);
    if (edge == TDM_EDGE_ZERO)
        return fill_operand(s->request, &margin, 0);
    const tdm_operand source = part_of(s->in, s->axis, nearest, 1);
    return copy_operand(s->request, &margin, &source);
}

static tdm_status shift_between_margins(const shifting *s, int64_t start, tdm_edge edge)
{
    int64_t length = s->out.shape[s->axis];
    int64_t extent = s->in.shape[s->axis];
    int64_t before = -clamp(start, -length, 0);
    int64_t first = clamp(start, 0, extent);
    int64_t count = clamp(extent - first, 0, length - before);
    TRY(fill_margin(s, 0, before, edge, 0));
    TRY(copy_run(s, before, first, count));
    return fill_margin(s, before + count, length - before - count, edge, extent - 1);
}

/* One period comes from the input, and what has been written then doubles until it is enough. */
static tdm_status shift_round(shifting s, int64_t start)
{
    int64_t length = s.out.shape[s.axis];
    int64_t extent = s.in.shape[s.axis];
    int64_t first = start % extent + (start % extent < 0 ? extent : 0);
    int64_t head = clamp(extent - first, 0, length);
    TRY(copy_run(&s, 0, first, head));
    TRY(copy_run(&s, head, 0, clamp(first, 0, length - head)));

    s.in = s.out;
    for (int64_t done = extent; done < length; done *= 2)
        TRY(copy_run(&s, done, 0, clamp(done, 0, length - done)));
    return TDM_OK;
}

static tdm_status shift(request *r, const tdm_operand *out, const tdm_operand *in, int axis,
                        int64_t start, tdm_edge edge)
{
    if (edge < TDM_EDGE_ZERO || edge > TDM_EDGE_WRAP)
        return tdm_fail(TDM_ERR_ARGUMENT, "edge is %d, which is no tdm_edge", (int)edge);
    TRY(check_same_type("in", in, "out", out));
    TRY(check_axis(&axis, in->rank));
    TRY(check_same_off_axis("out", out, "in", in, axis));
    if (count_of(out) == 0)
        return TDM_OK;

    if (in->shape[axis] == 0 && edge != TDM_EDGE_ZERO)
        return tdm_fail(TDM_ERR_SHAPE, "in has shape %s, with nothing on axis %d to repeat",
                        shape_of(in).text, axis);

    shifting s = {r, *out, *in, axis};
    TRY(separate(r, &s.out, &s.in));
    TRY(edge == TDM_EDGE_WRAP ? shift_round(s, start) : shift_between_margins(&s, start, edge));
    return same_view(&s.out, out) ? TDM_OK : copy_operand(r, out, &s.out);
}

tdm_status tdm_shift(tdm_tensor out, tdm_tensor in, int axis, int64_t start, tdm_edge edge)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand source = take_input(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = shift(&r, &result, &source, axis, start, edge);
    return finish(&r);
}

/* Each repeated axis splits into its copies, along which `in` broadcasts, and one copy. */
static tdm_status tile(request *r, const tdm_operand *out, const tdm_operand *in)
{
    tdm_operand to = *out;
    tdm_operand from = *in;
    set_rank(&from, in->rank > out->rank ? in->rank : out->rank);
    set_rank(&to, from.rank);

    for (int axis = to.rank - 1; axis >= 0; axis--) {
        int64_t period = from.shape[axis];
        if (period == 1 || period == to.shape[axis])
            continue;
        if (period == 0 || to.shape[axis] % period != 0)
            return tdm_fail(TDM_ERR_SHAPE, "whole copies of in's %s do not fill out's %s",
                            shape_of(in).text, shape_of(out).text);
        if (to.rank == TDM_MAX_RANK)
            return tdm_fail(TDM_ERR_SHAPE, "tiling out's %s with in's %s takes more than %d axes",
                            shape_of(out).text, shape_of(in).text, TDM_MAX_RANK);
        to = split_axis(to, axis, to.shape[axis] / period, period);
        from = split_axis(from, axis, 1, period);
    }
    return copy_operand(r, &to, &from);
}

tdm_status tdm_tile(tdm_tensor out, tdm_tensor in)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand source = take_input(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = tile(&r, &result, &source);
    return finish(&r);
}
