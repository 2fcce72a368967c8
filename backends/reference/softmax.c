/* TDM_SOFTMAX, TDM_LOG_SOFTMAX and TDM_SOFTMAX_CROSS_ENTROPY. */
#include "backends/reference/reference.h"

typedef struct normalizer {
    double greatest;
    double sum; /* of exp(x - greatest); NaN if any x is, or if `greatest` is infinite */
} normalizer;

static normalizer normalizer_of(const line *x)
{
    double greatest = -INFINITY;
    for (int64_t i = 0; i < x->length; i++)
        greatest = fmax(greatest, get(x, i));

    running_sum sum = {0};
    for (int64_t i = 0; i < x->length; i++)
        add_term(&sum, exp(get(x, i) - greatest));
    return (normalizer){greatest, total(sum)};
}

static double probability(normalizer n, double x)
{
    return exp(x - n.greatest) / n.sum;
}

static double log_probability(normalizer n, double x)
{
    return x - n.greatest - log(n.sum);
}

static void normalize(const tdm_call *call, double (*result)(normalizer n, double x))
{
    const tdm_operand *out = &call->operands[0];
    const tdm_operand *in = &call->operands[1];
    int last = in->rank - 1;

    int64_t position[TDM_MAX_RANK] = {0};
    do {
        line x = line_through(in, position, last);
        line y = line_through(out, position, last);
        normalizer n = normalizer_of(&x);
        for (int64_t i = 0; i < x.length; i++)
            put(&y, i, result(n, get(&x, i)));
    } while (advance(position, in->shape, 0, last));
}

tdm_status reference_softmax(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    normalize(call, probability);
    return TDM_OK;
}

tdm_status reference_log_softmax(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    normalize(call, log_probability);
    return TDM_OK;
}

/* Writes one row of the gradient and returns its loss. */
static double cross_entropy(const line *gradient, const line *logits, int64_t label, double scale)
{
    if (label < 0) {
        for (int64_t i = 0; i < gradient->length; i++)
            put(gradient, i, 0);
        return 0;
    }

    normalizer n = normalizer_of(logits);
    double loss = log(n.sum) - (get(logits, label) - n.greatest);
    for (int64_t i = 0; i < gradient->length; i++)
        put(gradient, i, scale * (probability(n, get(logits, i)) - (i == label)));
    return loss;
}

tdm_status reference_softmax_cross_entropy(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *loss = &call->operands[0];
    const tdm_operand *gradient = &call->operands[1];
    const tdm_operand *logits = &call->operands[2];
    const tdm_operand *labels = &call->operands[3];
    double scale = call->attributes[0];

    for (int64_t row = 0; row < loss->shape[0]; row++) {
        const int64_t position[TDM_MAX_RANK] = {row};
        line x = line_through(logits, position, 1);
        line dx = line_through(gradient, position, 1);
        int64_t label = load_integer(labels->data, labels->type, offset_of(labels, position));
        label = reference_checked_index(self, call, label, x.length);
        store_real(loss->data, loss->type, offset_of(loss, position),
                   cross_entropy(&dx, &x, label, scale));
    }
    return TDM_OK;
}
