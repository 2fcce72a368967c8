/* New values in the same pattern. */
#include "tests/sparse/sample.h"

static tdm_dtype other_type(tdm_dtype type)
{
    return type == TDM_F32 ? TDM_F64 : TDM_F32;
}

START_TEST(a_clone_has_values_of_its_own_and_outlives_its_source)
{
    for (sample t = {.up_to = MEDIUM}; next_sample(&t);) {
        tdm_sparse_format format = t.s.format;
        tdm_sparse clone = own_sparse(tdm_sparse_clone(t.s));
        tdm_sparse zeros = own_sparse(tdm_sparse_zeros_like(clone));
        tdm_sparse away = own_sparse(tdm_sparse_clone_to(reference, other_type(t.s.type), clone));
        require(away.type == other_type(t.s.type), "%s", tdm_last_error());
        require_ok(tdm_fill(tdm_sparse_values(t.s), 9));
        expect_sparse(clone, format, t.m);
        require_ok(tdm_sparse_free(clone));
        expect_new(tdm_sparse_clone_to(tested, t.s.type, away), format, t.m);

        for (int64_t e = 0; e < t.m.count; e++)
            t.m.entries[e].value = 0;
        expect_sparse(zeros, format, t.m);
    }
}
END_TEST

START_TEST(a_copy_takes_the_values_at_its_own_positions)
{
    for (sample t = {.up_to = LARGE}; next_sample(&t);) {
        model other = relative_of(&t);
        require_ok(tdm_sparse_copy(t.s, upload_any(pick(2) ? TDM_F32 : TDM_F64, &other)));
        for (entry *e = t.m.entries; e < t.m.entries + t.m.count; e++)
            e->value = value_at(other, e->at[0], e->at[1]);
        expect_sparse(t.s, t.s.format, t.m);
    }
}
END_TEST

START_TEST(a_formula_and_a_mask_see_their_inputs_at_each_entry)
{
    for (sample t = {.up_to = LARGE}; next_sample(&t);) {
        dense b = broadcast_input(&t, t.s.type);
        dense c = broadcast_input(&t, TDM_I32);
        dense mask = broadcast_input(&t, TDM_U8);
        require_ok(
            tdm_sparse_eval(t.s, "a * b + c * d", TDM_LIST(b.view, c.view, tdm_scalar(0.5))));
        require_ok(tdm_sparse_apply_mask(t.s, mask.twin.shape[0] == 1 ? row_of(&mask) : mask.view));

        for (entry *e = t.m.entries; e < t.m.entries + t.m.count; e++) {
            e->value *= *cell(&b, e->at[0], e->at[1]);
            e->value += *cell(&c, e->at[0], e->at[1]) * 0.5;
            e->value = *cell(&mask, e->at[0], e->at[1]) != 0 ? e->value : 0;
        }
        expect_sparse(t.s, t.s.format, t.m);
    }
}
END_TEST

START_TEST(a_sparse_matrix_adds_to_a_dense_one)
{
    for (sample t = {.up_to = MEDIUM}; next_sample(&t);) {
        if (!fits_densely(t.m.shape))
            continue;
        scaling by = pick_scaling(&t);
        dense out = output(t.s.type, t.m.shape[0], t.m.shape[1], by.beta);
        for (const entry *e = t.m.entries; e < t.m.entries + t.m.count; e++)
            *cell(&out, e->at[0], e->at[1]) += by.alpha * e->value;
        expect_dense(tdm_sparse_axpby(out.view, by.alpha, t.s, by.beta), &out);
    }
}
END_TEST

void run_value_tests(void)
{
    run_test(a_clone_has_values_of_its_own_and_outlives_its_source);
    run_test(a_copy_takes_the_values_at_its_own_positions);
    run_test(a_formula_and_a_mask_see_their_inputs_at_each_entry);
    run_test(a_sparse_matrix_adds_to_a_dense_one);
}
