/* Gather and scatter. Each joins a table, which the indices point into, and a list, which has a
 * position for each index. */
#include "core/arrangement.h"
#include "core/check.h"
#include "core/geometry.h"
#include "core/temporary.h"

enum { OUT, IN, INDICES, OPERANDS };

static const char *const names[OPERANDS] = {"out", "in", "indices"};

/* Gives a vector of indices the data's rank, lying along `axis`. */
static void lay_along(tdm_operand *indices, int rank, int axis)
{
    int64_t length = indices->shape[0];
    int64_t stride = indices->strides[0];

    indices->rank = rank;
    for (int i = 0; i < rank; i++) {
        indices->shape[i] = i == axis ? length : 1;
        indices->strides[i] = i == axis ? stride : 0;
    }
}

static tdm_status check_shapes(tdm_operand *x, int list, int axis)
{
    tdm_operand wanted = x[IN];
    wanted.shape[axis] = x[OUT].shape[axis];
    if (!same_shape(&x[OUT], &wanted))
        return tdm_fail(TDM_ERR_SHAPE, "out has shape %s and in has %s; only axis %d may differ",
                        shape_of(&x[OUT]).text, shape_of(&x[IN]).text, axis);

    const tdm_operand given = x[INDICES];
    if (given.rank == 1)
        lay_along(&x[INDICES], x[list].rank, axis);
    if (x[INDICES].rank != x[list].rank || x[INDICES].shape[axis] != x[list].shape[axis] ||
        !broadcasts_to(&x[INDICES], x[list].rank, x[list].shape))
        return tdm_fail(TDM_ERR_SHAPE,
                        "indices has shape %s; on axis %d of %s's %s, it needs %s or that shape",
                        shape_of(&given).text, axis, names[list], shape_of(&x[list]).text,
                        numbers_text(1, &x[list].shape[axis]).text);
    return TDM_OK;
}

static tdm_status issue_indexed(request *r, tdm_primitive primitive, tdm_operand *x, int axis,
                                double alpha)
{
    int list = primitive == TDM_GATHER ? OUT : IN;
    TRY(check_same_type("in", &x[IN], "out", &x[OUT]));
    TRY(check_axis(&axis, x[IN].rank));
    TRY(check_shapes(x, list, axis));
    TRY(prepare_indices(r, "indices", &x[INDICES]));
    if (count_of(&x[list]) == 0)
        return TDM_OK;

    TRY(keep_apart(r, &x[IN], &x[OUT]));
    TRY(keep_apart(r, &x[INDICES], &x[OUT]));
    const tdm_operand lead = x[list];
    put_axis_first(x, OPERANDS, &lead, axis);
    collapse_repeats(&x[INDICES], 1, x[INDICES].rank);
    return issue(r, &(tdm_call){.primitive = primitive,
                                .output_count = 1,
                                .operand_count = OPERANDS,
                                .operands = x,
                                .attributes = {alpha}});
}

static void take_operands(request *r, tdm_operand *x, const tdm_tensor *out, const tdm_tensor *in,
                          const tdm_tensor *indices)
{
    x[OUT] = take_output(r, names[OUT], out);
    x[IN] = take_input(r, names[IN], in);
    x[INDICES] = take_input(r, names[INDICES], indices);
}

tdm_status tdm_gather(tdm_tensor out, tdm_tensor in, int axis, tdm_tensor indices)
{
    request r = {.function = __func__};
    tdm_operand x[OPERANDS];
    take_operands(&r, x, &out, &in, &indices);
    if (r.status == TDM_OK)
        r.status = issue_indexed(&r, TDM_GATHER, x, axis, 0);
    return finish(&r);
}

tdm_status tdm_scatter_add(tdm_tensor out, double alpha, tdm_tensor in, int axis,
                           tdm_tensor indices)
{
    request r = {.function = __func__};
    tdm_operand x[OPERANDS];
    take_operands(&r, x, &out, &in, &indices);
    if (r.status == TDM_OK)
        r.status = check_real("out", &x[OUT]);
    if (r.status == TDM_OK)
        r.status = issue_indexed(&r, TDM_SCATTER_ADD, x, axis, alpha);
    return finish(&r);
}
