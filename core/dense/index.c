/* Gather and scatter. Each joins a table, which the indices point into, and a list, which has a
 * position for each index. */
#include "core/dense/index.h"

#include "core/check.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/arrangement.h"
#include "core/tensor/geometry.h"

enum { OUT, IN, INDICES, OPERANDS };

static const char *const names[OPERANDS] = {"out", "in", "indices"};

/* Gives the indices the data's rank. */
static tdm_status check_operands(tdm_operand *x, int list, int *axis)
{
    TRY(check_same_type("in", &x[IN], "out", &x[OUT]));
    TRY(check_axis(axis, x[IN].rank));
    TRY(check_same_off_axis("out", &x[OUT], "in", &x[IN], *axis));

    const tdm_operand given = x[INDICES];
    if (given.rank == 1)
        x[INDICES] = laid_along(given, x[list].rank, *axis);
    if (x[INDICES].rank != x[list].rank || x[INDICES].shape[*axis] != x[list].shape[*axis] ||
        !broadcasts_to(&x[INDICES], x[list].rank, x[list].shape))
        return tdm_fail(TDM_ERR_SHAPE,
                        "indices has shape %s; on axis %d of %s's %s, it needs %s or that shape",
                        shape_of(&given).text, *axis, names[list], shape_of(&x[list]).text,
                        numbers_text(1, &x[list].shape[*axis]).text);
    return TDM_OK;
}

/* `call` names the primitive, and has any attributes. */
static tdm_status issue_indexed(request *r, tdm_call *call, tdm_operand *x, int axis)
{
    int list = call->primitive == TDM_GATHER ? OUT : IN;
    TRY(check_operands(x, list, &axis));
    TRY(prepare_indices(r, "indices", &x[INDICES]));
    if (count_of(&x[list]) == 0)
        return TDM_OK;

    const tdm_operand out = x[OUT];
    TRY(list == OUT ? separate(r, &x[OUT], &x[IN]) : keep_apart(r, &x[IN], &out));
    const tdm_operand written = x[OUT];
    TRY(keep_apart(r, &x[INDICES], &written));

    const tdm_operand lead = x[list];
    put_axis_first(x, OPERANDS, &lead, axis);
    collapse_repeats(&x[INDICES], 1, x[INDICES].rank);
    call->output_count = 1;
    call->operand_count = OPERANDS;
    call->operands = x;
    TRY(issue(r, call));
    return written.data == out.data ? TDM_OK : copy_operand(r, &out, &written);
}

tdm_status gather_operand(request *r, const tdm_operand *out, const tdm_operand *in, int axis,
                          const tdm_operand *indices)
{
    return issue_indexed(r, &(tdm_call){.primitive = TDM_GATHER},
                         (tdm_operand[]){*out, *in, *indices}, axis);
}

tdm_status scatter_add_operand(request *r, const tdm_operand *out, double alpha,
                               const tdm_operand *in, int axis, const tdm_operand *indices)
{
    TRY(check_real("out", out));
    return issue_indexed(r, &(tdm_call){.primitive = TDM_SCATTER_ADD, .attributes = {alpha}},
                         (tdm_operand[]){*out, *in, *indices}, axis);
}

tdm_status scatter_distinct(request *r, tdm_primitive primitive, const tdm_operand *out,
                            double alpha, const tdm_operand *in, const tdm_operand *indices)
{
    tdm_call call = {.primitive = primitive, .attributes = {alpha}, .distinct = true};
    return issue_indexed(r, &call, (tdm_operand[]){*out, *in, *indices}, 0);
}

tdm_status pick(request *r, tdm_operand *made, const tdm_operand *in, const tdm_operand *positions)
{
    tdm_operand picked = *in;
    picked.shape[0] = positions->shape[0];
    TRY(make_temporary(r, &picked, &picked, in->type));
    TRY(gather_operand(r, &picked, in, 0, positions));
    *made = picked;
    return TDM_OK;
}

static tdm_status gather_add(request *r, tdm_operand *x, int axis, double alpha)
{
    TRY(check_real("out", &x[OUT]));
    TRY(check_operands(x, OUT, &axis));

    tdm_operand picked;
    TRY(make_temporary(r, &picked, &x[OUT], x[OUT].type));
    TRY(gather_operand(r, &picked, &x[IN], axis, &x[INDICES]));

    /* A step of its own, since float cannot tell every index from the extent. */
    tdm_operand exists;
    collapse_repeats(&x[INDICES], 0, x[INDICES].rank);
    TRY(DERIVE(r, &exists, TDM_U8, "a >= 0 && a < b", x[INDICES],
               immediate((double)x[IN].shape[axis])));
    return COMPUTE(r, "c ? a + d * b : a", x[OUT], x[OUT], picked, exists, immediate(alpha));
}

static bool take_operands(request *r, tdm_operand *x, const tdm_tensor *out, const tdm_tensor *in,
                          const tdm_tensor *indices)
{
    x[OUT] = take_output(r, names[OUT], out);
    x[IN] = take_input(r, names[IN], in);
    x[INDICES] = take_input(r, names[INDICES], indices);
    return r->status == TDM_OK;
}

tdm_status tdm_gather(tdm_tensor out, tdm_tensor in, int axis, tdm_tensor indices)
{
    request r = {.function = __func__};
    tdm_operand x[OPERANDS];
    if (take_operands(&r, x, &out, &in, &indices))
        r.status = issue_indexed(&r, &(tdm_call){.primitive = TDM_GATHER}, x, axis);
    return finish(&r);
}

tdm_status tdm_gather_add(tdm_tensor out, double alpha, tdm_tensor in, int axis, tdm_tensor indices)
{
    request r = {.function = __func__};
    tdm_operand x[OPERANDS];
    if (take_operands(&r, x, &out, &in, &indices))
        r.status = gather_add(&r, x, axis, alpha);
    return finish(&r);
}

tdm_status tdm_scatter(tdm_tensor out, tdm_tensor in, int axis, tdm_tensor indices)
{
    request r = {.function = __func__};
    tdm_operand x[OPERANDS];
    if (take_operands(&r, x, &out, &in, &indices))
        r.status = issue_indexed(&r, &(tdm_call){.primitive = TDM_SCATTER}, x, axis);
    return finish(&r);
}

tdm_status tdm_scatter_add(tdm_tensor out, double alpha, tdm_tensor in, int axis,
                           tdm_tensor indices)
{
    request r = {.function = __func__};
    tdm_operand x[OPERANDS];
    if (take_operands(&r, x, &out, &in, &indices))
        r.status = scatter_add_operand(&r, &x[OUT], alpha, &x[IN], axis, &x[INDICES]);
    return finish(&r);
}
