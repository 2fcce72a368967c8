/* The functions of <tandem/nn.h> and <tandem/optimizers.h>. */
#include "tests/misuse/rows.h"

/* It has four positions on an axis of five elements. The defaults give the same where a tensor
 * tells the number of taps. */
static const tdm_window *window(unsigned legal_taps)
{
    tdm_window *w = kept(sizeof *w);
    *w = (tdm_window){.size = sizeof *w};
    w->taps[0] = number(2, legal_taps);
    w->stride[0] = number(1, ZERO);
    w->dilation[0] = number(1, ZERO);
    w->padding[0] = number(0, 0);
    w->overhang[0] = number(0, 0);
    w->groups = number(1, ZERO);
    w->stride[TDM_MAX_WINDOW_RANK - 1] = number(0, 0);
    return options(w, legal_taps & ZERO ? NONE : 0);
}

static tdm_status count_positions(void)
{
    const unsigned any = VAST | GREATEST;
    const tdm_window *w = OPTIONS(tdm_window, .taps = {number(2, ZERO | any)},
                                  .stride = {number(1, ZERO)}, .dilation = {number(1, ZERO)},
                                  .padding = {number(1, ZERO)}, .overhang = {number(1, ZERO)});
    int spatial_axis = choice(1, TDM_MAX_WINDOW_RANK, 0);
    int64_t extent = number(5, ZERO | VAST);
    return tdm_window_positions(w, (int)(spatial_axis - 1U), extent) == -1 ? TDM_ERR_ARGUMENT
                                                                           : TDM_OK;
}

static void window_rows(void)
{
    ROW_BY(tdm_window_positions, count_positions());
    ROW(tdm_convolve, OUT("2 6 4"), 2, IN("2 3 5"), IN("6 3 2"), 3, window(ZERO));
    ROW(tdm_convolve_input_gradient, OUT("2 3 5"), 2, IN("2 6 4"), IN("6 3 2"), 3, window(ZERO));
    ROW(tdm_convolve_kernel_gradient, OUT("6 3 2"), 2, IN("2 3 5"), IN("2 6 4"), 3, window(ZERO));
    ROW(tdm_unfold, OUT("2 3 2 4"), IN("2 3 5"), window(ZERO));
    ROW(tdm_fold, OUT("2 3 5"), 2, IN("2 3 2 4"), 3, window(ZERO));
    ROW(tdm_convolve_sparse, OUT("2 6 4"), 2, SPARSE("2 15"), IN("6 3 2"), 3, window(ZERO));
    ROW(tdm_sparse_unfold, SPARSE("2? 15?", REAL), number(3, 0), window(ZERO | VAST));

    ROW(tdm_max_pool, OUT("2 3 4"), IN("2 3 5"), window(0));
    ROW(tdm_average_pool, OUT("2 3 4"), IN("2 3 5"), window(0));
    ROW(tdm_max_pool_gradient, OUT("2 3 5"), IN("2 3 5"), IN("2 3 4"), 3, window(0));
    ROW(tdm_average_pool_gradient, OUT("2 3 5"), IN("2 3 4"), 3, window(0));
}

static const tdm_batch_norm_options *norm_options(void)
{
    tdm_batch_norm_options *o = kept(sizeof *o);
    *o = (tdm_batch_norm_options){sizeof *o, magnitude(1e-5, 0), share(0.1), share(0.2),
                                  choice(TDM_SPREAD_VARIANCE, TDM_SPREAD_INVERSE_DEVIATION, 0)};
    return options(o, NONE);
}

static void normalisation_rows(void)
{
    ROW(tdm_moments, OUT("1 3", REAL), OUT("1 3", REAL), IN("2? 3", REAL | ENDLESS));
    ROW(tdm_batch_norm, OUT("2 3"), OUT("3", REAL), OUT("3", REAL), OUT("3", REAL), OUT("3", REAL),
        IN("2 3"), IN("3"), IN("3"), norm_options());
    ROW(tdm_batch_norm_inference, OUT("2 3"), IN("2 3"), IN("3"), IN("3"), IN("3", REAL),
        IN("3", REAL), norm_options());
    ROW(tdm_batch_norm_gradient, OUT("2 3"), OUT("3"), OUT("3"), IN("2 3"), IN("3"), IN("3", REAL),
        IN("3", REAL), IN("2 3"), 3, norm_options());
}

static void free_sparse(void *place)
{
    tdm_sparse_free(*(tdm_sparse *)place);
}

#define LABELS(form) IN("i32 " form, INTEGER)
#define NEW_MATRIX place(sizeof(tdm_sparse), free_sparse, NONE)

static void loss_rows(void)
{
    ROW(tdm_softmax_cross_entropy, OUT("2"), OUT("2 3"), IN("2 3"), LABELS("2"), 2);
    ROW(tdm_cross_entropy, OUT("2"), OUT("2 3"), IN("2 3"), LABELS("2"), 2);
    ROW(tdm_softmax_cross_entropy_sparse, OUT("2"), OUT("2 3"), IN("2 3"), SPARSE("2 3"), 2);
    ROW(tdm_cross_entropy_sparse, OUT("2"), OUT("2 3"), IN("2 3"), SPARSE("2 3"), 2);
    ROW(tdm_nce, OUT("2"), OUT("2 3"), IN("2 4"), IN("5 4"), IN("5"), LABELS("2 3"),
        IN("2 3", IMMEDIATE | FEWER_AXES), 2);
    ROW(tdm_nce_gradient, OUT("2 4"), NEW_MATRIX, NEW_MATRIX, IN("2 4"), IN("5? 4", VAST),
        LABELS("2 3"), IN("2 3"));

    ROW(tdm_crf_loss, OUT("2"), OUT("2 4 3"), OUT("3 3"), IN("2 4 3"), IN("3 3"), LABELS("2 4"), 2);
    ROW(tdm_crf_forward, OUT("2 4 3"), IN("2 4 3"), IN("3 3"));
    ROW(tdm_crf_log_posteriors, OUT("2 4 3"), IN("2 4 3"), IN("3 3"),
        IN("i32 2", INTEGER | IMMEDIATE));
    ROW(tdm_crf_transition_gradient, OUT("3 3"), 2, IN("2 4 3"), IN("2 4 3"), IN("3 3"),
        LABELS("2 4"), 3);
    ROW(tdm_sequence_error, OUT("2 3"), 2, IN("2 3"), IN("2 3"), LABELS("2"), share(0.5), 3);
    ROW(tdm_drop_frames, OUT("2 3"), IN("2 3"), LABELS("2"), 0.5);
}

#define STATE OUT("2 3")
#define SLOPE IN("2 3", GRADIENT)
#define SCHEDULE IN("1 = 1", VALUE)

static void optimizer_rows(void)
{
    ROW(tdm_sparse_gradient, SPARSE("2? 3?", REAL | VAST));
    ROW(tdm_lazy_gradient, SPARSE("2? 3?", REAL | VAST));
    ROW(tdm_sgd, STATE, STATE, tdm_lazy_gradient(SPARSE("2 3")), SCHEDULE, NULL);
    ROW(tdm_tensor_list, length(2, ZERO), LIST(tdm_tensor, tdm_scalar(1), tdm_scalar(2)));
    ROW(tdm_sgd, tdm_tensor_list(2, (tdm_tensor[]){STATE, OUT("4")}),
        tdm_tensor_list(2, (tdm_tensor[]){STATE, OUT("4")}),
        tdm_tensor_list(2, (tdm_tensor[]){IN("2 3"), IN("4")}), SCHEDULE, NULL);

    ROW(tdm_sgd, STATE, STATE, SLOPE, SCHEDULE,
        OPTIONS(tdm_sgd_options, .momentum = share(0.9), .weight_decay = magnitude(0.1, 0)));
    ROW(tdm_adagrad, STATE, STATE, SLOPE, SCHEDULE,
        OPTIONS(tdm_adagrad_options, magnitude(0.1, 0), magnitude(0.2, 0)));
    ROW(tdm_fsadagrad, STATE, STATE, STATE, SLOPE, SCHEDULE, SCHEDULE,
        OPTIONS(tdm_fsadagrad_options, .decay = share(0.8), .momentum = share(0.9)));
    ROW(tdm_rmsprop, STATE, STATE, SLOPE, SCHEDULE,
        OPTIONS(tdm_rmsprop_options, share(0.9), magnitude(0.1, 0)));
    ROW(tdm_adaptive_rmsprop, STATE, STATE, STATE, STATE, SLOPE, SCHEDULE,
        OPTIONS(tdm_adaptive_rmsprop_options, share(0.9), magnitude(1.2, 0),
                magnitude(10, GREATEST), magnitude(0.7, 0), magnitude(0.1, 0), magnitude(0.2, 0)));
    ROW(tdm_adam, STATE, STATE, STATE, SLOPE, SCHEDULE, SCHEDULE,
        OPTIONS(tdm_adam_options, share(0.8), share(0.9), magnitude(0.1, 0), magnitude(0.2, 0)));
    ROW(tdm_adadelta, STATE, STATE, STATE, SLOPE, SCHEDULE,
        OPTIONS(tdm_adadelta_options, share(0.9), magnitude(0.1, 0)));
}

void network_rows(void)
{
    window_rows();
    normalisation_rows();
    loss_rows();
    optimizer_rows();
}
