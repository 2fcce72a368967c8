/* The tour's stops in <tandem/nn.h> and <tandem/optimizers.h>. */
#include "tests/faults/stops.h"

void walk_convolution(trip *t)
{
    const tdm_window *padded = TDM_WINDOW(.padding = {1, 1});
    /* The cpu back end would decline smaller images. */
    tdm_tensor in = FLOATS(t, 1, 2, 6, 6), kernels = FLOATS(t, 2, 2, 3, 3);
    tdm_tensor out = FLOATS(t, 1, 2, 6, 6), patches = FLOATS(t, 1, 2, 2, 2, 5, 5);
    STEP(t, tdm_convolve(out, 0.125, in, kernels, 0.5, padded));
    STEP(t, tdm_convolve_input_gradient(in, 0.125, out, kernels, 0, padded));
    STEP(t, tdm_convolve_kernel_gradient(kernels, 0.125, in, out, 0, padded));
    STEP(t, tdm_unfold(patches, in, NULL));
    STEP(t, tdm_fold(in, 1, patches, 1, NULL));

    /* Kernels that differ from place to place are always the core's work. */
    tdm_tensor local = FLOATS(t, 2, 2, 2, 2, 2, 2), few = FLOATS(t, 1, 2, 2, 2);
    const tdm_window *sparing = TDM_WINDOW(.stride = {3, 3});
    STEP(t, tdm_convolve(few, 1, in, local, 1, sparing));
    STEP(t, tdm_convolve_input_gradient(in, 1, few, local, 1, sparing));
    STEP(t, tdm_convolve_kernel_gradient(local, 1, in, few, 1, sparing));

    tdm_sparse signals = make_sparse(t, TDM_CSR, 2, 8);
    tdm_tensor filters = FLOATS(t, 3, 2, 2), responses = FLOATS(t, 2, 3, 3);
    STEP(t, tdm_convolve_sparse(responses, 1, signals, filters, 0.5, NULL));
}

void walk_pooling(trip *t)
{
    const tdm_window *halving = TDM_WINDOW(.taps = {2, 2}, .stride = {2, 2});
    tdm_tensor in = FLOATS(t, 2, 2, 4, 4), slopes = FLOATS(t, 2, 2, 4, 4);
    tdm_tensor greatest = FLOATS(t, 2, 2, 2, 2), average = FLOATS(t, 2, 2, 2, 2);
    STEP(t, tdm_max_pool(greatest, in, halving));
    STEP(t, tdm_average_pool(average, in, halving));
    STEP(t, tdm_max_pool_gradient(slopes, in, average, 1, halving));
    STEP(t, tdm_average_pool_gradient(slopes, greatest, 1, halving));
}

void walk_normalization(trip *t)
{
    tdm_tensor in = FLOATS(t, 4, 3, 2), out = FLOATS(t, 4, 3, 2);
    tdm_tensor mean = FLOATS(t, 3), inverse = FLOATS(t, 3), scale = FLOATS(t, 3);
    tdm_tensor bias = FLOATS(t, 3), running_mean = FLOATS(t, 3), spread = FLOATS(t, 3);
    STEP(t, tdm_batch_norm(out, mean, inverse, running_mean, spread, in, scale, bias, NULL));
    STEP(t, tdm_batch_norm_inference(out, out, scale, bias, running_mean, spread, NULL));
    /* With the result as its own gradient this cancels, which a check in double must notice. */
    STEP(t, tdm_batch_norm_gradient(out, spread, bias, in, scale, mean, inverse, out, 0, NULL));
    STEP(t, tdm_moments(tdm_slice(mean, 0, 0, 1), tdm_slice(inverse, 0, 0, 1), in));
}

void walk_losses(trip *t)
{
    tdm_tensor x = FLOATS(t, 4, 6), slopes = FLOATS(t, 4, 6), losses = FLOATS(t, 4, 4);
    tdm_tensor labels = INDICES(t, 6, 4);
    tdm_sparse weighted = make_sparse(t, TDM_CSR, 4, 6);
    STEP(t, tdm_softmax_cross_entropy(tdm_select(losses, 0, 0), slopes, x, labels, 1));
    STEP(t, tdm_cross_entropy(tdm_select(losses, 0, 1), slopes, x, labels, 1));
    STEP(t, tdm_softmax_cross_entropy_sparse(tdm_select(losses, 0, 2), slopes, x, weighted, 1));
    STEP(t, tdm_cross_entropy_sparse(tdm_select(losses, 1, 0), slopes, x, weighted, 1));

    tdm_tensor table = FLOATS(t, 5, 6), bias = FLOATS(t, 5), words = INDICES(t, 5, 4, 3);
    tdm_tensor pulls = FLOATS(t, 4, 3);
    tdm_sparse gradients[2] = {0};
    STEP(t, tdm_nce(tdm_select(losses, 0, 3), pulls, x, table, bias, words, tdm_scalar(-2), 1));
    STEP(t, tdm_nce_gradient(slopes, &gradients[0], &gradients[1], x, table, words, pulls));
    for (int i = 0; i < 2; i++)
        if (tdm_sparse_valid(gradients[i]))
            hold_sparse(t, gradients[i]);
}

void walk_sequences(trip *t)
{
    tdm_tensor emissions = FLOATS(t, 3, 4), transitions = FLOATS(t, 4, 4);
    tdm_tensor slopes = FLOATS(t, 3, 4), pulls = FLOATS(t, 4, 4), loss = FLOATS(t, 1);
    tdm_tensor labels = INDICES(t, 4, 3);
    STEP(t, tdm_crf_loss(loss, slopes, pulls, emissions, transitions, labels, 1));
    tdm_tensor scores = FLOATS(t, 3, 4);
    STEP(t, tdm_crf_forward(scores, emissions, transitions));
    STEP(t, tdm_crf_log_posteriors(slopes, scores, transitions, tdm_scalar(3)));
    STEP(t, tdm_crf_transition_gradient(pulls, 1, scores, slopes, transitions, labels, 0.5));
    STEP(t, tdm_sequence_error(slopes, 1, emissions, emissions, labels, 0.25, 1));
    STEP(t, tdm_drop_frames(slopes, emissions, labels, 0.5));
}

void walk_optimizers(trip *t)
{
    tdm_tensor weights = FLOATS(t, 4, 6), first = FLOATS(t, 4, 6), second = FLOATS(t, 4, 6);
    tdm_tensor gradient = FLOATS(t, 4, 6), rate = tdm_scalar(0.125);
    tdm_sparse entries = make_sparse(t, TDM_CSR, 4, 6);
    tdm_sparse rows = make_sparse(t, TDM_STORED_ROWS, 4, 6);
    STEP(t, tdm_adam(weights, first, second, gradient, rate, tdm_scalar(1), NULL));
    STEP(t, tdm_sgd(weights, first, tdm_sparse_gradient(entries), rate, NULL));
    STEP(t, tdm_adagrad(weights, second, tdm_lazy_gradient(entries), rate, NULL));
    STEP(t, tdm_rmsprop(weights, second, tdm_lazy_gradient(rows), rate, NULL));

    /* The second parameter's gradient is the first one's weights, and needs a copy. */
    STEP(t, tdm_sgd(tdm_tensor_list(TDM_LIST(weights, gradient)),
                    tdm_tensor_list(TDM_LIST(first, second)),
                    tdm_tensor_list(TDM_LIST(first, weights)), rate, NULL));
}
