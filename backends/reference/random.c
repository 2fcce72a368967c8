/* TDM_UNIFORM, TDM_NORMAL, TDM_PERMUTATION and TDM_MASK. Each value comes from its position alone.
 */
#include "backends/common/random.h"
#include "backends/reference/reference.h"

typedef struct source {
    uint64_t seed;
    uint64_t draw;
} source;

/* The value at row-major position `i`. */
typedef double distribution(source from, uint64_t i, const double *attributes);

static source source_of(const tdm_call *call)
{
    const tdm_operand *rng = &call->operands[1];
    const uint64_t *state = rng->data;
    return (source){state[0], state[rng->strides[0]]};
}

/* A draw as one long run of 32-bit words. A float takes one, and a double two. */
static uint32_t word(source from, uint64_t i)
{
    return philox(from.seed, from.draw, i / 4).words[i % 4];
}

static double uniform_float(source from, uint64_t i, const double *attributes)
{
    float low = (float)attributes[0];
    float high = (float)attributes[1];
    float u = unit_float(word(from, i));
    return fminf(fmaf(high - low, u, low), nextafterf(high, low));
}

static double uniform_double(source from, uint64_t i, const double *attributes)
{
    double low = attributes[0];
    double high = attributes[1];
    double u = unit_double(word(from, 2 * i), word(from, 2 * i + 1));
    return fmin(fma(high - low, u, low), nextafter(high, low));
}

static double box_muller(double r, double u, uint64_t i, const double *attributes)
{
    double mean = attributes[0];
    double stddev = attributes[1];
    double angle = 2 * M_PI * u;
    return mean + stddev * sqrt(-2 * log(r)) * (i % 2 == 0 ? cos(angle) : sin(angle));
}

static double normal_float(source from, uint64_t i, const double *attributes)
{
    uint64_t first = i / 2 * 2;
    double r = radial_float(word(from, first));
    double u = unit_float(word(from, first + 1));
    return box_muller(r, u, i, attributes);
}

static double normal_double(source from, uint64_t i, const double *attributes)
{
    uint64_t first = i / 2 * 4;
    double r = radial_double(word(from, first), word(from, first + 1));
    double u = unit_double(word(from, first + 2), word(from, first + 3));
    return box_muller(r, u, i, attributes);
}

static double mask(source from, uint64_t i, const double *attributes)
{
    return unit_float(word(from, i)) < attributes[0] ? 0 : attributes[1];
}

static void draw_all(const tdm_call *call, distribution *value_at)
{
    const tdm_operand *out = &call->operands[0];
    source from = source_of(call);

    uint64_t i = 0;
    int64_t position[TDM_MAX_RANK] = {0};
    do
        store_real(out->data, out->type, offset_of(out, position),
                   value_at(from, i++, call->attributes));
    while (advance(position, out->shape, 0, out->rank));
}

tdm_status reference_uniform(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    draw_all(call, call->operands[0].type == TDM_F32 ? uniform_float : uniform_double);
    return TDM_OK;
}

tdm_status reference_normal(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    draw_all(call, call->operands[0].type == TDM_F32 ? normal_float : normal_double);
    return TDM_OK;
}

tdm_status reference_mask(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    draw_all(call, mask);
    return TDM_OK;
}

tdm_status reference_permutation(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0];
    source from = source_of(call);

    int64_t length = out->shape[0];
    for (int64_t i = 0; i < length; i++)
        store_integer(out->data, out->type, i * out->strides[0],
                      (int64_t)permuted(from.seed, from.draw, length, i));
    return TDM_OK;
}
