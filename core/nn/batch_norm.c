/* Batch normalisation. Each channel's coefficients are worked out in double, and one pass applies
 * them as (in - centre) factor + offset. The centre is the mean rounded to the data's type, and the
 * offset makes up for that rounding, so a mean far from 0 costs no digits. */
#include "core/check.h"
#include "core/formula/map.h"
#include "core/nn/moments.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

#include <math.h>

/* The tensors of all three functions. Each has some, and leaves the rest without a type. */
enum {
    OUT,
    IN,
    GRADIENT,
    SCALE,
    BIAS,
    SCALE_GRADIENT,
    BIAS_GRADIENT,
    MEAN,
    INVERSE_DEVIATION,
    RUNNING_MEAN,
    RUNNING_SPREAD,
    TENSORS,
};

static const char *const names[TENSORS] = {
    "out",
    "in",
    "gradient",
    "scale",
    "bias",
    "scale_gradient",
    "bias_gradient",
    "mean",
    "inverse_deviation",
    "running_mean",
    "running_spread",
};

typedef struct normalization {
    tdm_operand x[TENSORS];
    bool written[TENSORS];
    const tdm_batch_norm_options *given_options;
    tdm_batch_norm_options options;
} normalization;

static void take(request *r, normalization *n, int which, const tdm_tensor *t, bool written)
{
    n->x[which] = (written ? take_output : take_input)(r, names[which], t);
    n->written[which] = written;
}

/* ---- Checks ---- */

static tdm_status check_settings(const tdm_batch_norm_options *o)
{
    TRY(check_not_negative("epsilon", o->epsilon));
    TRY(check_share("momentum", o->momentum));
    TRY(check_share("blend", o->blend));
    if (o->spread != TDM_SPREAD_VARIANCE && o->spread != TDM_SPREAD_INVERSE_DEVIATION)
        return tdm_fail(TDM_ERR_ARGUMENT, "spread is %d, which is no tdm_spread", (int)o->spread);
    return TDM_OK;
}

static tdm_status check_tensors(const tdm_operand *x)
{
    TRY(check_real("in", &x[IN]));
    tdm_operand sample = x[IN];
    sample.rank = x[SCALE].rank + 1;
    if (sample.rank <= x[IN].rank)
        set_rank(&sample, x[SCALE].rank);
    if (x[SCALE].rank >= x[IN].rank || !same_shape(&x[SCALE], &sample))
        return tdm_fail(TDM_ERR_SHAPE,
                        "scale has shape %s; it must have the extents of in's %s from axis 1 on",
                        shape_of(&x[SCALE]).text, shape_of(&x[IN]).text);

    for (int i = 0; i < TENSORS; i++) {
        if (!x[i].type)
            continue;
        int model = i < SCALE ? IN : SCALE;
        TRY(i < MEAN ? check_same_type(names[i], &x[i], "in", &x[IN])
                     : check_real(names[i], &x[i]));
        TRY(check_same_shape(names[i], &x[i], names[model], &x[model]));
    }
    return TDM_OK;
}

/* Gives every tensor the rank of `in`. After this no input overlaps an output, but that `out` may
 * be exactly one, so the last steps of a call need no memory and cannot fail. */
static tdm_status prepare(request *r, normalization *n)
{
    tdm_operand *x = n->x;
    n->options = (tdm_batch_norm_options)TDM_BATCH_NORM_DEFAULTS;
    TRY(take_options(&n->options, "options", n->given_options));
    TRY(check_settings(&n->options));
    TRY(check_tensors(x));

    for (tdm_operand *small = &x[SCALE]; small < x + TENSORS; small++) {
        set_rank(small, small->rank + 1);
        while (small->rank < x[IN].rank)
            *small = with_last_axis(*small);
    }
    for (int out = 0; out < TENSORS; out++) {
        for (int i = 0; i < TENSORS && n->written[out]; i++) {
            if (i == out || !x[i].type)
                continue;
            if (n->written[i])
                TRY(check_disjoint(names[i], &x[i], names[out], &x[out]));
            else if (out != OUT || !same_view(&x[i], &x[out]))
                TRY(keep_apart(r, &x[i], &x[out]));
        }
    }
    return TDM_OK;
}

/* ---- Forward ---- */

enum { CENTRE, FACTOR, OFFSET, EXACT_MEAN, EXACT_FACTOR, COEFFICIENTS };

static tdm_status make_coefficients(request *r, tdm_operand *k, const tdm_operand *scale)
{
    for (int i = 0; i < COEFFICIENTS; i++)
        TRY(make_temporary(r, &k[i], scale, i < EXACT_MEAN ? scale->type : TDM_F64));
    return TDM_OK;
}

/* All but the offset have been found. */
static tdm_status apply(request *r, const tdm_operand *x, const tdm_operand *k)
{
    TRY(COMPUTE(r, "a + (b - c) * d", k[OFFSET], x[BIAS], k[CENTRE], k[EXACT_MEAN],
                k[EXACT_FACTOR]));
    return COMPUTE(r, "(a - b) * c + d", x[OUT], x[IN], k[CENTRE], k[FACTOR], k[OFFSET]);
}

/* e and f are the running statistics, and g is the scale. Then come epsilon as h, the momentum as
 * i, the blend as j, and as k whether the running spread is a variance. */
static const char training_formula[] =
    MOMENTS "inverse = 1 / sqrt(variance + h);"
            "spread = k ? variance * (d / maximum(d - 1, 1)) : inverse;"
            "old = k ? 1 / sqrt(f + h) : f;"
            "centre = j == 0 ? mean : j == 1 ? e : mean + j * (e - mean);"
            "applied = j == 0 ? inverse : j == 1 ? old : inverse + j * (old - inverse);"
            "centre, applied,"
            "i == 0 ? e : i == 1 ? mean : e + i * (mean - e),"
            "i == 0 ? f : i == 1 ? spread : f + i * (spread - f),"
            "centre, g * applied, centre, g * applied";

static tdm_status train(request *r, normalization *n)
{
    TRY(prepare(r, n));
    const tdm_operand *x = n->x;
    const tdm_batch_norm_options *o = &n->options;
    if (count_of(&x[SCALE]) == 0)
        return TDM_OK;

    deviations d;
    tdm_operand k[COEFFICIENTS];
    TRY(make_coefficients(r, k, &x[SCALE]));
    TRY(find_deviations(r, &d, &x[IN], &x[SCALE]));
    const tdm_operand operands[] = {
        x[MEAN], x[INVERSE_DEVIATION], x[RUNNING_MEAN], x[RUNNING_SPREAD], k[CENTRE], k[FACTOR],
        k[EXACT_MEAN], k[EXACT_FACTOR],
        /* The inputs. */
        d.centres, d.sums, d.squares, d.count, x[RUNNING_MEAN], x[RUNNING_SPREAD], x[SCALE],
        immediate(o->epsilon), immediate(count_of(&x[IN]) > 0 ? o->momentum : 0),
        immediate(o->blend), immediate(o->spread == TDM_SPREAD_VARIANCE)};
    TRY(run_map(r, &(map_job){training_formula, 8, 11, .operands = operands}));
    return apply(r, x, k);
}

tdm_status tdm_batch_norm(tdm_tensor out, tdm_tensor mean, tdm_tensor inverse_deviation,
                          tdm_tensor running_mean, tdm_tensor running_spread, tdm_tensor in,
                          tdm_tensor scale, tdm_tensor bias, const tdm_batch_norm_options *options)
{
    request r = {.function = __func__};
    normalization n = {.given_options = options};
    take(&r, &n, OUT, &out, true);
    take(&r, &n, MEAN, &mean, true);
    take(&r, &n, INVERSE_DEVIATION, &inverse_deviation, true);
    take(&r, &n, RUNNING_MEAN, &running_mean, true);
    take(&r, &n, RUNNING_SPREAD, &running_spread, true);
    take(&r, &n, IN, &in, false);
    take(&r, &n, SCALE, &scale, false);
    take(&r, &n, BIAS, &bias, false);
    if (r.status == TDM_OK)
        r.status = train(&r, &n);
    return finish(&r);
}

static tdm_status infer(request *r, normalization *n)
{
    TRY(prepare(r, n));
    const tdm_operand *x = n->x;
    tdm_operand k[COEFFICIENTS];
    TRY(make_coefficients(r, k, &x[SCALE]));
    const tdm_operand operands[] = {k[CENTRE], k[FACTOR], k[EXACT_MEAN], k[EXACT_FACTOR],
                                    /* The inputs. */
                                    x[RUNNING_MEAN], x[RUNNING_SPREAD], x[SCALE],
                                    immediate(n->options.epsilon),
                                    immediate(n->options.spread == TDM_SPREAD_VARIANCE)};
    TRY(run_map(r, &(map_job){"factor = c * (e ? 1 / sqrt(b + d) : b); a, factor, a, factor", 4, 5,
                              .operands = operands}));
    return apply(r, x, k);
}

tdm_status tdm_batch_norm_inference(tdm_tensor out, tdm_tensor in, tdm_tensor scale,
                                    tdm_tensor bias, tdm_tensor running_mean,
                                    tdm_tensor running_spread,
                                    const tdm_batch_norm_options *options)
{
    request r = {.function = __func__};
    normalization n = {.given_options = options};
    take(&r, &n, OUT, &out, true);
    take(&r, &n, IN, &in, false);
    take(&r, &n, SCALE, &scale, false);
    take(&r, &n, BIAS, &bias, false);
    take(&r, &n, RUNNING_MEAN, &running_mean, false);
    take(&r, &n, RUNNING_SPREAD, &running_spread, false);
    if (r.status == TDM_OK)
        r.status = infer(&r, &n);
    return finish(&r);
}

/* ---- Gradient ---- */

/* The batch's own mean and inverse deviation, which are those applied unless there is a blend. */
static tdm_status find_own_statistics(request *r, tdm_operand own[2], const normalization *n)
{
    const tdm_operand *x = n->x;
    own[0] = x[MEAN];
    own[1] = x[INVERSE_DEVIATION];
    if (n->options.blend == 0 || n->options.blend == 1)
        return TDM_OK;

    deviations d;
    TRY(find_deviations(r, &d, &x[IN], &x[SCALE]));
    TRY(make_temporary(r, &own[0], &x[SCALE], TDM_F64));
    TRY(make_temporary(r, &own[1], &x[SCALE], TDM_F64));
    const tdm_operand operands[] = {
        own[0], own[1], d.centres, d.sums, d.squares, d.count, immediate(n->options.epsilon)};
    return run_map(r,
                   &(map_job){MOMENTS "mean, 1 / sqrt(variance + e)", 2, 5, .operands = operands});
}

/* The gradient at `in` is  factor gradient + slope (in - centre) + offset. These find the last
 * three, after the gradients at the scale and the bias. a and b are the sums of the gradient and of
 * gradient (in - centre), c is the centre, and d the scale. e and f are the statistics that were
 * applied, and g and h the batch's own. i is the batch's share of the former, over its size. */
static const char gradient_formula[] = "spread = b - (e - c) * a;"
                                       "factor = d * f;"
                                       "slope = i == 0 ? 0 : -i * d * h * h * h * spread;"
                                       "offset = i == 0 ? 0 : slope * (c - g) - i * factor * a;"
                                       "spread * f, a, factor, slope, offset";

static tdm_status differentiate(request *r, normalization *n, double beta)
{
    TRY(prepare(r, n));
    const tdm_operand *x = n->x;
    if (count_of(&x[IN]) == 0) {
        TRY(fill_operand(r, &x[SCALE_GRADIENT], 0));
        return fill_operand(r, &x[BIAS_GRADIENT], 0);
    }

    tdm_operand own[2], centre = x[MEAN], total, moment, factor, slope, offset;
    TRY(find_own_statistics(r, own, n));
    if (centre.type != x[IN].type)
        TRY(replace_by_copy(r, &centre, x[IN].type));
    tdm_operand *const made[] = {&total, &moment, &factor, &slope, &offset, NULL};
    for (int i = 0; made[i]; i++)
        TRY(make_temporary(r, made[i], &x[SCALE], x[IN].type));
    TRY(COMPUTE(r, "sum(a)", total, x[GRADIENT]));
    TRY(COMPUTE(r, "sum(a * (b - c))", moment, x[GRADIENT], x[IN], centre));

    int64_t count = count_of(&x[IN]) / count_of(&x[SCALE]);
    const tdm_operand operands[] = {x[SCALE_GRADIENT], x[BIAS_GRADIENT], factor, slope, offset,
                                    /* The inputs. */
                                    total, moment, centre, x[SCALE], x[MEAN], x[INVERSE_DEVIATION],
                                    own[0], own[1],
                                    immediate((1 - n->options.blend) / (double)count)};
    TRY(run_map(r, &(map_job){gradient_formula, 5, 9, operands, .width = IN_DOUBLE}));
    return COMPUTE(r, beta == 0 ? "d * a + (e * (b - c) + f)" : "d * a + (e * (b - c) + f) + h * g",
                   x[OUT], x[GRADIENT], x[IN], centre, factor, slope, offset, x[OUT],
                   immediate(beta));
}

tdm_status tdm_batch_norm_gradient(tdm_tensor out, tdm_tensor scale_gradient,
                                   tdm_tensor bias_gradient, tdm_tensor in, tdm_tensor scale,
                                   tdm_tensor mean, tdm_tensor inverse_deviation,
                                   tdm_tensor gradient, double beta,
                                   const tdm_batch_norm_options *options)
{
    request r = {.function = __func__};
    normalization n = {.given_options = options};
    take(&r, &n, OUT, &out, true);
    take(&r, &n, SCALE_GRADIENT, &scale_gradient, true);
    take(&r, &n, BIAS_GRADIENT, &bias_gradient, true);
    take(&r, &n, IN, &in, false);
    take(&r, &n, SCALE, &scale, false);
    take(&r, &n, MEAN, &mean, false);
    take(&r, &n, INVERSE_DEVIATION, &inverse_deviation, false);
    take(&r, &n, GRADIENT, &gradient, false);
    if (r.status == TDM_OK)
        r.status = differentiate(&r, &n, beta);
    return finish(&r);
}
