/* The position of the greatest value along an axis. */
#include "core/arrangement.h"
#include "core/check.h"
#include "core/geometry.h"
#include "core/map.h"
#include "core/temporary.h"

static tdm_status argmax(request *r, tdm_operand out, tdm_operand in, int axis)
{
    TRY(check_real("in", &in));
    TRY(check_axis(&axis, in.rank));
    TRY(check_holds_positions("out", &out, in.shape[axis]));

    tdm_operand wanted = in;
    wanted.shape[axis] = 1;
    if (count_of(&out) == 1 && count_of(&wanted) == 1)
        set_rank(&out, in.rank);
    if (!same_shape(&out, &wanted))
        return tdm_fail(TDM_ERR_SHAPE, "out has shape %s, but axis %d of in's %s gives %s",
                        shape_of(&out).text, axis, shape_of(&in).text, shape_of(&wanted).text);
    if (count_of(&in) == 0)
        return fill_operand(r, &out, -1);

    TRY(keep_apart(r, &in, &out));
    tdm_operand operands[] = {out, in};
    put_axis_last(operands, 2, &in, axis);
    return issue(r, &(tdm_call){.primitive = TDM_ARGMAX,
                                .output_count = 1,
                                .operand_count = 2,
                                .operands = operands});
}

tdm_status tdm_argmax(tdm_tensor out, tdm_tensor in, int axis)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand source = take_input(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = argmax(&r, result, source, axis);
    return finish(&r);
}
