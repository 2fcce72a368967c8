/* Every function does as its model does. */
#include "tests/training/subjects.h"

static const extents small_sizes[] = {
    {6, 5, 4, 3}, {13, 9, 7, 6}, {1, 7, 3, 2}, {9, 1, 2, 4}, {4, 3, 1, 2},
    {1, 1, 1, 2}, {0, 3, 2, 2},  {3, 0, 2, 3}, {3, 4, 0, 3},
};

static void solve_once(const subject *s, setup how)
{
    solve(pose(s, how));
    end_case();
}

START_TEST(a_function_agrees_with_its_model_in_any_shape_and_layout)
{
    const subject *s = subject_at(_i);
    for (int size = 0; size < LENGTH_OF(small_sizes); size++) {
        for (int form = 0; form < count_forms(s); form++) {
            /* A step has many forms, and no labels. So its two flavours take turns. */
            for (int round = 0; round < (_i < LOSSES ? 2 * FLAVOURS : 2); round++) {
                flavour f = _i < LOSSES ? round / 2 : (size + form) % 2;
                solve_once(s, (setup){small_sizes[size], round % 2 ? TDM_F64 : TDM_F32, form, f});
            }
        }
    }
}
END_TEST

START_TEST(a_function_agrees_with_its_model_where_threads_share_the_work)
{
    const subject *s = subject_at(_i);
    const extents large = {_i < LOSSES ? 70 : 300, 131, 5, 9};
    for (int form = 0; form < count_forms(s); form += 3)
        solve_once(s, (setup){large, TDM_F32, .form = form, .packed = true});
}
END_TEST

static void try_overlap(const subject *s, int host, int lodger)
{
    for (int form = 0; form < count_forms(s); form++)
        for (int shifts = 0; shifts < 2; shifts++)
            solve_once(s, (setup){modest, TDM_F32, form, PLAIN, false, host, lodger, shifts});
}

START_TEST(an_output_may_lie_on_any_input)
{
    const subject *s = subject_at(_i);
    const parameter *x = s->parameters;

    /* An optimizer's state must not take on the signs of an input. */
    for (int lodger = 0; lodger < (_i < LOSSES ? count_outputs(s) : 1); lodger++)
        for (int host = 0; host < count_parameters(s); host++)
            if (x[host].role == INPUT || x[host].role == SCHEDULE)
                try_overlap(s, host, lodger);
}
END_TEST

void run_model_tests(reach most)
{
    run_rows(a_function_agrees_with_its_model_in_any_shape_and_layout, SUBJECTS);
    run_rows(an_output_may_lie_on_any_input, SUBJECTS);
    if (most == MILLIONS)
        run_rows(a_function_agrees_with_its_model_where_threads_share_the_work, SUBJECTS);
}
