#include "core/formula/map_layout.h"

#include "core/temporary.h"
#include "core/tensor/arrangement.h"
#include "core/tensor/geometry.h"

static int count_operands(const map_layout *m)
{
    return m->program->output_count + m->program->input_count;
}

static void split_axes(const map_layout *m, axis_list *kept, axis_list *reduced)
{
    for (int axis = 0; axis < m->domain.rank; axis++) {
        axis_list *list = m->operands[0].shape[axis] == m->domain.shape[axis] ? kept : reduced;
        list->axes[list->count++] = axis;
    }
}

/* A reduction over nothing keeps one of its axes, with extent 0. */
static void reduce_over_nothing(map_layout *m, axis_list *reduced)
{
    int axis = reduced->axes[0];
    reduced->count = 1;
    m->domain.shape[axis] = 0;

    for (tdm_operand *x = m->operands; x < m->operands + count_operands(m); x++) {
        x->shape[axis] = count_of(x) == 0 ? 0 : 1;
        x->strides[axis] = 0;
    }
}

/* The input that has the most to gain from being read in order. */
static const tdm_operand *largest_operand(const map_layout *m)
{
    const tdm_operand *largest = m->operands;
    for (const tdm_operand *x = m->operands; x < m->operands + count_operands(m); x++)
        if (count_of(x) > count_of(largest))
            largest = x;
    return largest;
}

/* Orders and turns the axes so that `lead` is walked forwards through memory. */
static void follow(map_layout *m, axis_list *list, const tdm_operand *lead)
{
    sort_axes(list, lead);
    for (int i = 0; i < list->count; i++) {
        int axis = list->axes[i];
        if (lead->strides[axis] >= 0)
            continue;
        for (tdm_operand *x = m->operands; x < m->operands + count_operands(m); x++)
            *x = reversed(*x, axis);
    }
}

/* A reduction needs a kept and a reduced axis, so it has no room for TDM_MAX_RANK of one sort that
 * do not merge. If they are kept, go along one of them call by call. */
static tdm_status issue_in_slices(request *r, const map_layout *m)
{
    int axis = 0;
    for (int i = 1; i < m->domain.rank; i++)
        if (m->domain.shape[i] < m->domain.shape[axis])
            axis = i;

    for (int64_t position = 0; position < m->domain.shape[axis]; position++) {
        map_layout slice = *m;
        slice.domain.shape[axis] = 1;
        for (tdm_operand *x = slice.operands; x < slice.operands + count_operands(m); x++)
            *x = part_of(*x, axis, position, 1);
        TRY(issue_map(r, &slice));
    }
    return TDM_OK;
}

/* If they are reduced, make them merge. */
static tdm_status issue_packed(request *r, map_layout *m)
{
    for (tdm_operand *x = m->operands; x < m->operands + count_operands(m); x++) {
        if (count_of(x) == 1)
            continue;
        for (int axis = 0; axis < x->rank; axis++)
            x->shape[axis] = m->domain.shape[axis];
        TRY(replace_by_copy(r, x, x->type));
    }
    return issue_map(r, m);
}

tdm_status issue_map(request *r, map_layout *layout)
{
    tdm_call call = {
        .primitive = TDM_MAP,
        .output_count = layout->program->output_count,
        .operand_count = count_operands(layout),
        .operands = layout->operands,
        .program = layout->program,
        .working_type = layout->working_type,
    };
    arrangement a = {layout->operands, call.operand_count, layout->domain.shape, .rank = 0};

    axis_list kept = {0};
    axis_list reduced = {0};
    split_axes(layout, &kept, &reduced);
    if (count_of(&layout->domain) == 0)
        reduce_over_nothing(layout, &reduced);

    follow(layout, &kept, &layout->operands[0]);
    append_axes(&a, &kept);
    if (layout->program->reduction >= 0) {
        follow(layout, &reduced, largest_operand(layout));
        call.reduced_rank = append_axes(&a, &reduced);
    }
    if (a.rank > TDM_MAX_RANK)
        return reduced.count == 0 ? issue_in_slices(r, layout) : issue_packed(r, layout);

    apply_arrangement(&a);
    call.rank = a.rank;
    for (int axis = 0; axis < a.rank; axis++)
        call.domain[axis] = a.extents[axis];
    return issue(r, &call);
}
