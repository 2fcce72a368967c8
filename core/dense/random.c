/* Random fills. A primitive only reads the generator, and a formula then counts the draw, so that
 * no thread of a back end can see the count change. */
#include "core/check.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/arrangement.h"
#include "core/tensor/geometry.h"

#include <math.h>

static tdm_status count_draw(request *r, tdm_operand rng)
{
    advance(&rng, 0, 1);
    rng.rank = 0;
    return COMPUTE(r, "a + 1", rng, rng);
}

static tdm_status draw(request *r, tdm_primitive primitive, const tdm_operand *out,
                       const tdm_operand *rng, double first, double second)
{
    if (rng->type != TDM_I64 || rng->rank != 1 || rng->shape[0] != 2)
        return tdm_fail(TDM_ERR_ARGUMENT, "rng has shape %s in %s, so it is not from tdm_rng()",
                        shape_of(rng).text, tdm_dtype_name(rng->type));
    TRY(check_disjoint("out", out, "rng", rng));
    if (count_of(out) == 0)
        return count_draw(r, *rng);

    tdm_operand operands[] = {*out, *rng};
    if (!is_packed(rng))
        TRY(replace_by_copy(r, &operands[1], rng->type));

    axis_list axes = axes_except(out->rank, -1);
    arrangement a = {.operands = operands, .operand_count = 1, .domain = out->shape};
    append_axes(&a, &axes);
    apply_arrangement(&a);

    TRY(issue(r, &(tdm_call){.primitive = primitive,
                             .output_count = 1,
                             .operand_count = 2,
                             .operands = operands,
                             .attributes = {first, second}}));
    return count_draw(r, *rng);
}

static double rounded_to(tdm_dtype type, double value)
{
    return type == TDM_F32 ? (float)value : value;
}

static tdm_status uniform(request *r, const tdm_operand *out, const tdm_operand *rng, double low,
                          double high)
{
    TRY(check_real("out", out));
    double least = rounded_to(out->type, low);
    double limit = rounded_to(out->type, high);
    if (!(least < limit) || !isfinite(rounded_to(out->type, limit - least)))
        return tdm_fail(
            TDM_ERR_ARGUMENT,
            "low is %.17g and high is %.17g; in %s, high - low must be positive and finite", low,
            high, tdm_dtype_name(out->type));
    return draw(r, TDM_UNIFORM, out, rng, least, limit);
}

tdm_status tdm_uniform(tdm_tensor out, tdm_tensor rng, double low, double high)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand state = take_output(&r, "rng", &rng);
    if (r.status == TDM_OK)
        r.status = uniform(&r, &result, &state, low, high);
    return finish(&r);
}

static tdm_status normal(request *r, const tdm_operand *out, const tdm_operand *rng, double mean,
                         double stddev)
{
    TRY(check_real("out", out));
    if (!isfinite(rounded_to(out->type, mean)) || !isfinite(rounded_to(out->type, stddev)) ||
        stddev < 0)
        return tdm_fail(
            TDM_ERR_ARGUMENT,
            "mean is %g and stddev is %g; both must be finite in %s, and stddev not negative", mean,
            stddev, tdm_dtype_name(out->type));
    return draw(r, TDM_NORMAL, out, rng, mean, stddev);
}

tdm_status tdm_normal(tdm_tensor out, tdm_tensor rng, double mean, double stddev)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand state = take_output(&r, "rng", &rng);
    if (r.status == TDM_OK)
        r.status = normal(&r, &result, &state, mean, stddev);
    return finish(&r);
}

static tdm_status mask(request *r, const tdm_operand *out, const tdm_operand *rng, double drop,
                       double value)
{
    TRY(check_share("drop", drop));
    if (out->type == TDM_F32)
        return draw(r, TDM_MASK, out, rng, (float)drop, (float)value);

    tdm_operand kept;
    TRY(check_disjoint("out", out, "rng", rng));
    TRY(make_temporary(r, &kept, out, TDM_U8));
    TRY(draw(r, TDM_MASK, &kept, rng, (float)drop, 1));
    return run_map(
        r, &(map_job){MAP("a ? b : 0", *out, kept, immediate(value)), .width = NEVER_WRAPS});
}

tdm_status tdm_mask(tdm_tensor out, tdm_tensor rng, double drop, double value)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand state = take_output(&r, "rng", &rng);
    if (r.status == TDM_OK)
        r.status = mask(&r, &result, &state, drop, value);
    return finish(&r);
}

static tdm_status permutation(request *r, const tdm_operand *out, const tdm_operand *rng)
{
    TRY(check_rank("out", out, 1));
    TRY(check_holds_positions("out", out, out->shape[0]));
    return draw(r, TDM_PERMUTATION, out, rng, 0, 0);
}

tdm_status tdm_permutation(tdm_tensor out, tdm_tensor rng)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand state = take_output(&r, "rng", &rng);
    if (r.status == TDM_OK)
        r.status = permutation(&r, &result, &state);
    return finish(&r);
}
