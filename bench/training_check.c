/* Checks the first step of training. A whole step would take the reference hours, and a rounding
 * can switch a ReLU. So it repeats each stage on a sample, from what the stage before it gave. */
#include "bench/training.h"

enum { SAMPLED_LINES = 32, SAMPLED_PARAMETERS = 1 << 14, MOST_COPIES = 64 };

struct audit {
    tdm_context *reference;
    const struct bench_case *c;
    const tdm_tensor *t;
    tdm_tensor copies[MOST_COPIES];
    int copy_count;
    bool passes;
};

/* The stride is odd, so that the sample meets every alignment. */
static tdm_tensor some(tdm_tensor t, int axis, int64_t count)
{
    return thin_out(t, axis, t.shape[axis] / count | 1);
}

static tdm_tensor some_rows(tdm_tensor t)
{
    return some(t, 0, SAMPLED_LINES);
}

static tdm_tensor some_columns(tdm_tensor t)
{
    return some(t, 1, SAMPLED_LINES);
}

static tdm_tensor fetch(struct audit *a, tdm_tensor t)
{
    return a->copies[a->copy_count++] = copy_to(a->reference, t);
}

static tdm_tensor zeros_for(struct audit *a, tdm_tensor t)
{
    return a->copies[a->copy_count++] = tdm_zeros(a->reference, t.type, t.rank, t.shape);
}

static void expect(struct audit *a, int operand, tdm_tensor seen, tdm_tensor expected)
{
    a->passes = a->passes && is_near(a->c, operand, seen, expected);
}

/* The sample of a product's rows and columns. */
static tdm_tensor multiply(struct audit *a, tdm_tensor out, tdm_tensor left, tdm_tensor right)
{
    tdm_tensor product = zeros_for(a, out);
    tdm_gemm(product, 1, fetch(a, some_rows(left)), fetch(a, some_columns(right)), 0);
    return product;
}

static void check_forward(struct audit *a, const struct layer *layer, const tdm_tensor *weights)
{
    tdm_tensor seen = some_rows(some_columns(a->t[layer->out]));
    tdm_tensor out = multiply(a, seen, a->t[layer->in], weights[0]);
    tdm_eval(out, layer->activation == TDM_ACTIVATION_RELU ? "maximum(a + b, 0)" : "a + b",
             TDM_LIST(out, fetch(a, some_columns(weights[1]))));
    expect(a, layer->out, seen, out);
}

static void check_loss(struct audit *a)
{
    const tdm_tensor *t = a->t;
    tdm_tensor losses = zeros_for(a, some_rows(t[LOSSES])), error = fetch(a, some_rows(t[LOGITS]));
    tdm_softmax_cross_entropy(losses, error, error, fetch(a, some_rows(t[LABELS])),
                              1 / (double)t[BATCH].shape[0]);
    expect(a, LOSSES, some_rows(t[LOSSES]), losses);
    expect(a, THIRD_ERROR, some_rows(t[THIRD_ERROR]), error);
}

static void check_gradients(struct audit *a, const struct layer *layer, const tdm_tensor *gradients)
{
    tdm_tensor error = a->t[layer->error], seen = some_rows(some_columns(gradients[0]));
    expect(a, GRADIENTS, seen, multiply(a, seen, tdm_transpose(a->t[layer->in]), error));

    tdm_tensor totals = zeros_for(a, some_columns(gradients[1]));
    tdm_sum(totals, fetch(a, some_columns(error)));
    expect(a, GRADIENTS, some_columns(gradients[1]), totals);
}

static void check_error_below(struct audit *a, const struct layer *layer, tdm_tensor weights)
{
    tdm_tensor seen = some_rows(some_columns(a->t[layer[-1].error]));
    tdm_tensor below = multiply(a, seen, a->t[layer->error], tdm_transpose(weights));
    tdm_eval(below, "a * (b > 0)",
             TDM_LIST(below, fetch(a, some_rows(some_columns(a->t[layer->in])))));
    expect(a, layer[-1].error, seen, below);
}

static void check_adam(struct audit *a, tdm_tensor first_weights)
{
    tdm_tensor weights = fetch(a, some(first_weights, 0, SAMPLED_PARAMETERS));
    tdm_tensor means = zeros_for(a, weights), variances = zeros_for(a, weights);
    tdm_adam(weights, means, variances, fetch(a, some(a->t[GRADIENTS], 0, SAMPLED_PARAMETERS)),
             tdm_scalar(TRAINING_RATE), tdm_scalar(1), NULL);
    expect(a, WEIGHTS, some(a->t[WEIGHTS], 0, SAMPLED_PARAMETERS), weights);
    expect(a, MEANS, some(a->t[MEANS], 0, SAMPLED_PARAMETERS), means);
    expect(a, VARIANCES, some(a->t[VARIANCES], 0, SAMPLED_PARAMETERS), variances);
}

bool is_training_step(tdm_context *reference, const struct bench_case *c,
                      const struct operands *operands)
{
    struct audit a = {reference, c, .t = operands->dense};
    tdm_tensor first_weights = tdm_clone(a.t[WEIGHTS]), weights[PARAMETERS], gradients[PARAMETERS];
    cut_parameters(weights, first_weights, a.t);
    cut_parameters(gradients, a.t[GRADIENTS], a.t);
    a.passes = call_case(c, operands) == TDM_OK;

    for (size_t i = 0; i < LAYERS; i++)
        check_forward(&a, &layers[i], &weights[2 * i]);
    check_loss(&a);
    for (size_t i = LAYERS; i-- > 0;) {
        check_gradients(&a, &layers[i], &gradients[2 * i]);
        if (i > 0)
            check_error_below(&a, &layers[i], weights[2 * i]);
    }
    check_adam(&a, first_weights);

    while (a.copy_count > 0)
        tdm_free(a.copies[--a.copy_count]);
    tdm_free(first_weights);
    return a.passes;
}
