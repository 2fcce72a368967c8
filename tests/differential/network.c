/* The operations of <tandem/nn.h> and <tandem/optimizers.h>. */
#include "tests/differential/step.h"

enum {
    CONVOLVE,
    INPUT_GRADIENT,
    KERNEL_GRADIENT,
    UNFOLD,
    FOLD,
    CONVOLVE_SPARSE,
    SPARSE_UNFOLD,
    MAX_POOL,
    AVERAGE_POOL,
    MAX_POOL_GRADIENT,
    AVERAGE_POOL_GRADIENT,
    MOMENTS,
    BATCH_NORM,
    BATCH_NORM_INFERENCE,
    BATCH_NORM_GRADIENT,
    SOFTMAX_LOSS,
    LOSS,
    SOFTMAX_LOSS_SPARSE,
    LOSS_SPARSE,
    NCE,
    NCE_GRADIENT,
    CRF_LOSS,
    CRF_FORWARD,
    CRF_POSTERIORS,
    CRF_TRANSITIONS,
    SEQUENCE_ERROR,
    DROP_FRAMES,

    /* The optimizers. */
    SGD,
    ADAGRAD,
    FSADAGRAD,
    RMSPROP,
    ADAPTIVE_RMSPROP,
    ADAM_STEP,
    ADADELTA,
};

/* An image X has the positions Y for the taps W. */
static void draw_window(step *s, int rank)
{
    dice *d = s->dice;
    tdm_window *w = &s->window;
    *w = (tdm_window)TDM_WINDOW_DEFAULTS;
    w->counts_padding = one_in(d, 2);

    shape image = {rank};
    shape taps = {rank};
    shape positions = {rank};
    for (int i = 0; i < rank; i++) {
        w->taps[i] = taps.extents[i] = 1 + below(d, one_in(d, 8) ? 7 : 3);
        w->stride[i] = 1 + below(d, one_in(d, 2) ? 3 : 1);
        w->dilation[i] = 1 + below(d, one_in(d, 4) ? 3 : 1);
        w->padding[i] = below(d, one_in(d, 8) ? 4 : w->taps[i]);
        w->overhang[i] = one_in(d, 8) ? below(d, 3) - w->padding[i] : 0;
        image.extents[i] = extent_of(s, (char)('u' + i)) + (w->taps[i] - 1) * w->dilation[i];
        positions.extents[i] = tdm_window_positions(w, i, image.extents[i]);
        positions.extents[i] += positions.extents[i] < 0;
        s->work *= (double)w->taps[i];
    }
    bind_shape(s, 'X', image);
    bind_shape(s, 'W', taps);
    bind_shape(s, 'Y', positions);
}

static void relate_images(step *s)
{
    draw_window(s, 1 + (int)(1 + below(s->dice, 4)) / 2);
}

/* There are k kernels and c channels, of which a kernel sees d. */
static void relate_kernels(step *s)
{
    relate_images(s);
    s->window.groups = one_in(s->dice, 3) ? 2 + below(s->dice, 3) : 1;
    bind_extent(s, 'c', s->window.groups * extent_of(s, 'd'));
    bind_extent(s, 'k', s->window.groups * extent_of(s, 'l'));
}

/* The same for kernels that differ from place to place, whose rank leaves room for two axes. */
static void relate_unshared(step *s)
{
    draw_window(s, 1 + (int)below(s->dice, 2));
}

/* A signal of c channels is a row of q values. */
static void relate_signals(step *s)
{
    draw_window(s, 1);
    bind_extent(s, 'q', extent_of(s, 'X') * extent_of(s, 'c'));
}

/* Each of its l steps is several calls, so a sequence is short. */
static void relate_sequences(step *s)
{
    bind_extent(s, 'l', below(s->dice, 7));
    bind_shape(s, 'A', s->choice % 2 ? (shape){1, {extent_of(s, 'b')}} : (shape){0});
    s->work *= (double)(extent_of(s, 'l') * extent_of(s, 'n'));
}

static const operation operations[] = {
    {"tdm_convolve", CONVOLVE, "R:nkY = R:ncX R:kdW ; ss", relate_kernels},
    {"tdm_convolve", CONVOLVE, "R:nkY = R:ncX R:kYcW ; ss", relate_unshared},
    {"tdm_convolve_input_gradient", INPUT_GRADIENT, "R:ncX = R:nkY R:kdW ; ss", relate_kernels},
    {"tdm_convolve_kernel_gradient", KERNEL_GRADIENT, "R:kdW = R:ncX R:nkY ; ss", relate_kernels},
    {"tdm_unfold", UNFOLD, "R:ncWY = R:ncX", relate_images},
    {"tdm_fold", FOLD, "R:ncX = R:ncWY ; ss", relate_images},
    {"tdm_convolve_sparse", CONVOLVE_SPARSE, "R:nkY = S:nq R:kcW ; ss", relate_signals},
    {"tdm_sparse_unfold", SPARSE_UNFOLD, "= S:nq", relate_signals},
    {"tdm_max_pool", MAX_POOL, "R:ncY = R:ncX", relate_images},
    {"tdm_average_pool", AVERAGE_POOL, "R:ncY = R:ncX", relate_images},
    {"tdm_max_pool_gradient", MAX_POOL_GRADIENT, "R:ncX = R:ncX R:ncY ; s", relate_images},
    {"tdm_average_pool_gradient", AVERAGE_POOL_GRADIENT, "R:ncX = R:ncY ; s", relate_images},

    {"tdm_moments", MOMENTS, "R:K R:K = R:X"},
    {"tdm_batch_norm", BATCH_NORM, "R:ncB R:c R:c R:c R:c+ = R:ncB R:c R:c ; suu"},
    {"tdm_batch_norm_inference", BATCH_NORM_INFERENCE, "R:ncB = R:ncB R:c R:c R:c R:c+"},
    {"tdm_batch_norm_gradient", BATCH_NORM_GRADIENT,
     "R:ncB R:c R:c = R:ncB R:c R:c R:c+ R:ncB ; suu"},

    {"tdm_softmax_cross_entropy", SOFTMAX_LOSS, "R:m R:mn = R:mn J:m<n ; s"},
    {"tdm_cross_entropy", LOSS, "R:m R:mn = R:mn+ I:m<n ; s"},
    {"tdm_softmax_cross_entropy_sparse", SOFTMAX_LOSS_SPARSE, "R:m R:mn = R:mn S:mn ; s"},
    {"tdm_cross_entropy_sparse", LOSS_SPARSE, "R:m R:mn = R:mn+ S:mn ; s"},
    {"tdm_nce", NCE, "R:m R:mk = R:mh R:nh R:n I:mk<n R:mk? ; s"},
    {"tdm_nce_gradient", NCE_GRADIENT, "R:mh = R:mh R:nh I:mk<n R:mk"},
    {"tdm_crf_loss", CRF_LOSS, "R:A R:Aln R:nn = R:Aln R:nn I:Al<n ; s", relate_sequences},
    {"tdm_crf_forward", CRF_FORWARD, "R:Aln = R:Aln R:nn", relate_sequences},
    {"tdm_crf_log_posteriors", CRF_POSTERIORS, "R:Aln = R:Aln R:nn I:A[8", relate_sequences},
    {"tdm_crf_transition_gradient", CRF_TRANSITIONS, "R:nn = R:Aln R:Aln R:nn I:Al<n ; ss",
     relate_sequences},
    {"tdm_sequence_error", SEQUENCE_ERROR, "R:mn = R:mn R:mn I:m<n ; sus"},
    {"tdm_drop_frames", DROP_FRAMES, "R:mn = R:mn I:m<n ; u"},

    {"tdm_sgd", SGD, "R:X R:X = R:X R:1? ; u"},
    {"tdm_sgd", SGD, "R:mn R:mn = S:mn R:1 ; u"},
    {"tdm_adagrad", ADAGRAD, "R:X R:X+ = R:X R:1"},
    {"tdm_adagrad", ADAGRAD, "R:mn R:mn+ = S:mn R:1"},
    {"tdm_fsadagrad", FSADAGRAD, "R:X R:X+ R:X = R:X R:1 R:1+"},
    {"tdm_rmsprop", RMSPROP, "R:X R:X+ = R:X R:1"},
    {"tdm_adaptive_rmsprop", ADAPTIVE_RMSPROP, "R:X R:X+ R:X R:X+ = R:X R:1"},
    {"tdm_adam", ADAM_STEP, "R:X R:X R:X+ = R:X R:1 R:1+"},
    {"tdm_adam", ADAM_STEP, "R:mn R:mn R:mn+ = S:mn R:1 R:1+"},
    {"tdm_adadelta", ADADELTA, "R:X R:X+ R:X+ = R:X R:1"},
};

static tdm_status optimize(const step *s, const operands *o)
{
    const tdm_tensor *t = o->dense;
    const tdm_tensor *rest = t + s->output_count;
    tdm_tensor g = s->matrix_count == 0 ? *rest++
                   : s->choice % 2      ? tdm_lazy_gradient(o->sparse[0])
                                        : tdm_sparse_gradient(o->sparse[0]);
    tdm_sgd_options sgd = TDM_SGD_DEFAULTS;
    sgd.momentum = s->numbers[0];
    sgd.nesterov = s->choice % 3 == 0;
    tdm_adam_options adam = TDM_ADAM_DEFAULTS;
    adam.adamax = s->choice % 3 == 0;

    switch (s->operation->function) {
    case SGD: return tdm_sgd(t[0], t[1], g, rest[0], &sgd);
    case ADAGRAD: return tdm_adagrad(t[0], t[1], g, rest[0], NULL);
    case FSADAGRAD: return tdm_fsadagrad(t[0], t[1], t[2], g, rest[0], rest[1], NULL);
    case RMSPROP: return tdm_rmsprop(t[0], t[1], g, rest[0], NULL);
    case ADAPTIVE_RMSPROP: return tdm_adaptive_rmsprop(t[0], t[1], t[2], t[3], g, rest[0], NULL);
    case ADAM_STEP: return tdm_adam(t[0], t[1], t[2], g, rest[0], rest[1], &adam);
    default: return tdm_adadelta(t[0], t[1], t[2], g, rest[0], NULL);
    }
}

static tdm_status call_network(const step *s, operands *o)
{
    const tdm_tensor *t = o->dense;
    const double *x = s->numbers;
    const tdm_window *w = &s->window;
    tdm_sparse a = o->sparse[0];
    tdm_batch_norm_options norm = TDM_BATCH_NORM_DEFAULTS;
    norm.momentum = x[1];
    norm.blend = s->choice % 3 == 0 ? x[2] : 0;
    norm.spread = TDM_SPREAD_VARIANCE + s->choice % 2;

    switch (s->operation->function) {
    case CONVOLVE: return tdm_convolve(t[0], x[0], t[1], t[2], x[1], w);
    case INPUT_GRADIENT: return tdm_convolve_input_gradient(t[0], x[0], t[1], t[2], x[1], w);
    case KERNEL_GRADIENT: return tdm_convolve_kernel_gradient(t[0], x[0], t[1], t[2], x[1], w);
    case UNFOLD: return tdm_unfold(t[0], t[1], w);
    case FOLD: return tdm_fold(t[0], x[0], t[1], x[1], w);
    case CONVOLVE_SPARSE: return tdm_convolve_sparse(t[0], x[0], a, t[1], x[1], w);
    case SPARSE_UNFOLD: return keep_matrix(o, tdm_sparse_unfold(a, s->letters['c'].extents[0], w));
    case MAX_POOL: return tdm_max_pool(t[0], t[1], w);
    case AVERAGE_POOL: return tdm_average_pool(t[0], t[1], w);
    case MAX_POOL_GRADIENT: return tdm_max_pool_gradient(t[0], t[1], t[2], x[0], w);
    case AVERAGE_POOL_GRADIENT: return tdm_average_pool_gradient(t[0], t[1], x[0], w);
    case MOMENTS: return tdm_moments(t[0], t[1], t[2]);
    case BATCH_NORM: return tdm_batch_norm(t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7], &norm);
    case BATCH_NORM_INFERENCE:
        return tdm_batch_norm_inference(t[0], t[1], t[2], t[3], t[4], t[5], &norm);
    case BATCH_NORM_GRADIENT:
        return tdm_batch_norm_gradient(t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7], x[0], &norm);
    case SOFTMAX_LOSS: return tdm_softmax_cross_entropy(t[0], t[1], t[2], t[3], x[0]);
    case LOSS: return tdm_cross_entropy(t[0], t[1], t[2], t[3], x[0]);
    case SOFTMAX_LOSS_SPARSE: return tdm_softmax_cross_entropy_sparse(t[0], t[1], t[2], a, x[0]);
    case LOSS_SPARSE: return tdm_cross_entropy_sparse(t[0], t[1], t[2], a, x[0]);
    case NCE: return tdm_nce(t[0], t[1], t[2], t[3], t[4], t[5], t[6], x[0]);
    case NCE_GRADIENT:
        return tdm_nce_gradient(t[0], &o->made[0], &o->made[1], t[1], t[2], t[3], t[4]);
    case CRF_LOSS: return tdm_crf_loss(t[0], t[1], t[2], t[3], t[4], t[5], x[0]);
    case CRF_FORWARD: return tdm_crf_forward(t[0], t[1], t[2]);
    case CRF_POSTERIORS: return tdm_crf_log_posteriors(t[0], t[1], t[2], t[3]);
    case CRF_TRANSITIONS:
        return tdm_crf_transition_gradient(t[0], x[0], t[1], t[2], t[3], t[4], x[1]);
    case SEQUENCE_ERROR: return tdm_sequence_error(t[0], x[0], t[1], t[2], t[3], x[1], x[2]);
    case DROP_FRAMES: return tdm_drop_frames(t[0], t[1], t[2], x[0]);
    default: return optimize(s, o);
    }
}

const family network_family = {operations, sizeof operations / sizeof *operations, call_network};
