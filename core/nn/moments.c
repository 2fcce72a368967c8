#include "core/nn/moments.h"

#include "core/check.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/arrangement.h"
#include "core/tensor/geometry.h"

enum { SUMS, SQUARES, IN, CENTRES, OPERANDS };

/* The primitive wants summed axes, kept ones and summed ones, each merged into one. This sorts the
 * axes so, in the order of memory, and returns whether they merge. */
static bool merge_axes(tdm_operand *in, axis_list *order, const tdm_operand *model)
{
    enum { OUTER, KEPT, INNER, GROUPS };
    axis_list groups[GROUPS] = {0};
    *order = axes_except(in->rank, -1);
    sort_axes(order, in);
    for (const int *axis = order->axes; axis < order->axes + order->count; axis++) {
        int group = model->shape[*axis] > 1 ? KEPT : groups[KEPT].count > 0 ? INNER : OUTER;
        groups[group].axes[groups[group].count++] = *axis;
    }

    tdm_operand merged = {in->data, in->type, .rank = GROUPS};
    bool merges = true;
    order->count = 0;
    for (int i = 0; i < GROUPS; i++) {
        tdm_operand part = *in;
        arrangement a = {.operands = &part, .operand_count = 1, .domain = in->shape};
        merges &= append_axes(&a, &groups[i]) == 1;
        apply_arrangement(&a);
        merged.shape[i] = part.shape[0];
        merged.strides[i] = part.strides[0];
        for (int k = 0; k < groups[i].count; k++)
            order->axes[order->count++] = groups[i].axes[k];
    }
    *in = merges ? merged : *in;
    return merges;
}

/* A temporary that the primitive takes as a packed vector. */
static tdm_status make_statistic(request *r, tdm_operand *made, tdm_operand *vector, tdm_dtype type,
                                 const tdm_operand *model, const axis_list *order)
{
    *made = packed_in_order(*model, order->axes);
    made->type = type;
    TRY(allocate_temporary(r, made));
    *vector = as_vector(*made);
    return TDM_OK;
}

static tdm_status issue_deviations(request *r, const tdm_operand *x)
{
    return issue(r, &(tdm_call){.primitive = TDM_DEVIATIONS,
                                .output_count = 2,
                                .operand_count = OPERANDS,
                                .operands = x});
}

tdm_status find_deviations(request *r, deviations *found, const tdm_operand *in,
                           const tdm_operand *model)
{
    int64_t count = count_of(in) / count_of(model);
    *found = (deviations){immediate(0), immediate(0), immediate(0), immediate((double)count)};
    if (count == 0)
        return TDM_OK;

    tdm_operand data = *in, x[OPERANDS] = {[IN] = data};
    axis_list order;
    if (!merge_axes(&x[IN], &order, model)) {
        data = packed_in_order(data, order.axes);
        TRY(allocate_temporary(r, &data));
        TRY(copy_operand(r, &data, in));
        x[IN] = data;
        merge_axes(&x[IN], &order, model);
    }
    TRY(make_statistic(r, &found->sums, &x[SUMS], TDM_F64, model, &order));
    TRY(make_statistic(r, &found->squares, &x[SQUARES], TDM_F64, model, &order));
    TRY(make_statistic(r, &found->centres, &x[CENTRES], data.type, model, &order));

    /* About any one of its values, a variance loses at most log2(count) bits, which double can
     * spare for float data. Double data is summed again, about the mean. A centre must be finite,
     * or an infinite mean would come out as NaN. */
    tdm_operand firsts = data;
    for (int axis = 0; axis < data.rank; axis++)
        firsts = part_of(firsts, axis, 0, model->shape[axis]);
    TRY(COMPUTE(r, "abs(a) < inf ? a : 0", found->centres, firsts));
    TRY(issue_deviations(r, x));
    if (data.type == TDM_F32)
        return TDM_OK;

    TRY(COMPUTE(r, "mean = a + b / c; abs(mean) < inf ? mean : a", found->centres, found->centres,
                found->sums, found->count));
    return issue_deviations(r, x);
}

static tdm_status moments(request *r, tdm_operand mean, tdm_operand variance, const tdm_operand *in)
{
    TRY(check_real("in", in));
    TRY(check_real("mean", &mean));
    TRY(check_real("variance", &variance));
    TRY(check_same_shape("variance", &variance, "mean", &mean));
    TRY(check_disjoint("variance", &variance, "mean", &mean));
    if (count_of(&mean) == 1) {
        set_rank(&mean, in->rank);
        set_rank(&variance, in->rank);
    }
    if (mean.rank != in->rank || !broadcasts_to(&mean, in->rank, in->shape))
        return tdm_fail(TDM_ERR_SHAPE,
                        "mean has shape %s; to hold a reduction of %s, it needs one element, or "
                        "that shape with 1 on the axes to reduce",
                        shape_of(&mean).text, shape_of(in).text);
    if (count_of(&mean) == 0)
        return TDM_OK;

    deviations d;
    TRY(find_deviations(r, &d, in, &mean));
    const tdm_operand x[] = {mean, variance, d.centres, d.sums, d.squares, d.count};
    return run_map(r, &(map_job){MOMENTS "mean, variance", 2, 4, x, .width = IN_DOUBLE});
}

tdm_status tdm_moments(tdm_tensor mean, tdm_tensor variance, tdm_tensor in)
{
    request r = {.function = __func__};
    const tdm_operand means = take_output(&r, "mean", &mean);
    const tdm_operand variances = take_output(&r, "variance", &variance);
    const tdm_operand data = take_input(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = moments(&r, means, variances, &data);
    return finish(&r);
}
