/* Losses, sequence training and optimizers on every back end, against models on the host.
 *
 *     training [BACKEND...]     such as cuda:device=1; by default, all that open
 *
 * A new function is a subject. As one, it is tried in every size and layout, with overlap, with too
 * little memory and with bad arguments.
 */
#include "tests/training/subjects.h"

const extents modest = {6, 5, 4, 3};

const subject *subject_at(int i)
{
    static const subject *const losses[LOSSES] = {
        &cross_entropy,
        &cross_entropy_sparse,
        &softmax_cross_entropy_sparse,
        &sequence_error,
        &drop_frames,
        &nce,
        &nce_gradient,
        &crf_loss,
        &crf_forward,
        &crf_log_posteriors,
        &crf_transition_gradient,
    };
    return i < LOSSES ? losses[i] : &optimizers[i - LOSSES];
}

void run_program(void)
{
    for (const backend *b = backends; b < backends + backend_count; b++) {
        enter(b, "training");
        run_loss_tests();
        run_crf_tests(b->reach);
        run_optimizer_tests();
        run_pytorch_tests();

        /* The CPU's other instruction sets differ only in their arithmetic. */
        if (b->reach != SIZES) {
            run_model_tests(b->reach);
            run_list_tests();
            run_resource_tests();
        }

        /* The core makes these checks, whatever the back end. */
        if (b == backends)
            run_error_tests();
        drop_case();
    }
}
