/* The functions that make a new pattern from old ones. */
#include "tests/sparse/sample.h"

/* Appends scale times the entries of `from`, moved along an axis, that fall within `to`. */
static void paste(model *to, double scale, model from, int axis, int64_t shift)
{
    for (int64_t i = 0; i < from.count; i++) {
        entry e = from.entries[i];
        e.at[axis] += shift;
        if (e.at[axis] >= 0 && e.at[axis] < to->shape[axis])
            append(to, e.at[0], e.at[1], scale * e.value);
    }
}

START_TEST(a_matrix_converts_to_each_format)
{
    for (sample t = {.up_to = LARGE}; next_sample(&t);) {
        for (tdm_sparse_format format = TDM_CSR; format <= TDM_STORED_COLUMNS; format++)
            if (suits(format, t.m.shape))
                expect_new(tdm_sparse_convert(format, t.s), format, t.m);
        expect_new(tdm_sparse_prune(t.s), t.s.format, pruned(t.m));
    }
}
END_TEST

START_TEST(a_slice_keeps_the_entries_in_its_range)
{
    for (sample t = {.up_to = LARGE}; next_sample(&t);) {
        for (int axis = 0; axis < 2; axis++) {
            int64_t extent = t.m.shape[axis];
            int64_t start = pick(3) ? pick(extent / 2 + 1) : 0;
            int64_t stop = pick(3) ? start + pick(extent - start + 1) : extent;

            model m = empty_model(t.m.shape[0], t.m.shape[1], t.m.count);
            m.shape[axis] = stop - start;
            paste(&m, 1, t.m, axis, -start);
            expect_new(tdm_sparse_slice(t.s, pick(2) ? axis : axis - 2, start, stop), t.s.format,
                       m);
        }
    }
}
END_TEST

START_TEST(parts_of_any_formats_join_along_either_axis)
{
    for (sample t = {.up_to = MEDIUM}; next_sample(&t);) {
        int axis = (int)pick(2);
        int64_t shape[] = {t.m.shape[0], t.m.shape[1]};
        shape[axis] = is_vast(shape[axis]) ? shape[axis] : pick(4);
        model models[] = {t.m, random_model(t.s.type, shape[0], shape[1], 9), t.m};
        tdm_sparse parts[] = {t.s, upload_any(t.s.type, &models[1]), t.s};
        int count = 1 + (int)pick(is_vast(shape[0]) || is_vast(shape[1]) ? 2 : 3);

        model m = empty_model(shape[0], shape[1], 2 * t.m.count + models[1].count);
        m.shape[axis] = 0;
        for (int i = 0; i < count; i++) {
            m.shape[axis] += models[i].shape[axis];
            paste(&m, 1, models[i], axis, m.shape[axis] - models[i].shape[axis]);
        }
        expect_new(tdm_sparse_concatenate(count, parts, pick(2) ? axis : axis - 2), t.s.format,
                   settled(m));
    }
}
END_TEST

START_TEST(a_reshape_keeps_the_row_major_order)
{
    for (sample t = {.up_to = LARGE}; next_sample(&t);) {
        int64_t rows = t.m.shape[0];
        int64_t cols = t.m.shape[1];
        const int64_t shapes[][2] = {{cols, rows}, {1, rows * cols}, {rows * cols, 1}};
        int choice = is_vast(cols) ? 1 : is_vast(rows) ? 2 : t.size == SMALL ? (int)pick(3) : 0;

        model m = empty_model(shapes[choice][0], shapes[choice][1], t.m.count);
        for (const entry *e = t.m.entries; e < t.m.entries + t.m.count; e++) {
            int64_t place = e->at[0] * cols + e->at[1];
            append(&m, place / m.shape[1], place % m.shape[1], e->value);
        }
        expect_new(tdm_sparse_reshape(t.s, m.shape[0], m.shape[1]), t.s.format, m);
    }
}
END_TEST

START_TEST(a_sum_has_the_entries_of_either_and_an_elementwise_product_those_of_both)
{
    for (sample t = {.up_to = LARGE}; next_sample(&t);) {
        model other = pick(4) ? relative_of(&t) : t.m;
        tdm_sparse b = other.entries == t.m.entries ? t.s : upload_any(t.s.type, &other);
        scaling by = pick_scaling(&t);

        model either = empty_model(t.m.shape[0], t.m.shape[1], t.m.count + other.count);
        paste(&either, by.alpha, t.m, 0, 0);
        paste(&either, by.beta, other, 0, 0);
        expect_new(tdm_sparse_add(by.alpha, t.s, by.beta, b), t.s.format, settled(either));

        model both = empty_model(t.m.shape[0], t.m.shape[1], other.count);
        for (const entry *e = other.entries; e < other.entries + other.count; e++) {
            const entry *twin = find(t.m, e->at[0], e->at[1]);
            if (twin)
                append(&both, e->at[0], e->at[1], e->value * twin->value);
        }
        expect_new(tdm_sparse_multiply(t.s, b), t.s.format, both);
    }
}
END_TEST

static void check_sparse_products(const sample *t)
{
    const int64_t *shape = t->m.shape;
    if (!is_vast(shape[1]) && (!is_vast(shape[0]) || t->s.format == TDM_CSC)) {
        model right = random_model(t->s.type, shape[1], 1 + pick(6), shape[1] / 2 + 3);
        tdm_sparse b = upload_any(t->s.type, &right);
        expect_new(tdm_sparse_product(t->s, b), t->s.format, product_of(t->m, right));
    }
    if (!is_vast(shape[0])) {
        model left = random_model(t->s.type, 1 + pick(4), shape[0], shape[0] + 3);
        tdm_sparse a = is_vast(shape[1]) || t->size > MEDIUM ? upload(t->s.type, TDM_CSR, left)
                                                             : upload_any(t->s.type, &left);
        expect_new(tdm_sparse_product(a, t->s), a.format, product_of(left, t->m));
    }
}

START_TEST(a_product_has_an_entry_wherever_two_meet)
{
    for (sample t = {.up_to = LARGE}; next_sample(&t);)
        check_sparse_products(&t);
}
END_TEST

START_TEST(a_product_of_sparse_matrices_uses_every_digit)
{
    for (sample t = {.up_to = SMALL, .every_digit = true}; next_sample(&t);) {
        allow_roundings((double)t.m.count + 1);
        check_sparse_products(&t);
    }
}
END_TEST

/* Over 2^22 terms, which the core works through in batches of rows. */
START_TEST(a_product_may_have_far_more_terms_than_entries)
{
    enum { ORDER = 250, ENTRIES = 55000 };
    begin_case("many terms");
    model a = random_model(TDM_F32, ORDER, ORDER, ENTRIES);
    model b = random_model(TDM_F32, ORDER, ORDER, ENTRIES);
    double *right = borrow((int64_t)ORDER * ORDER, sizeof *right);
    for (const entry *e = b.entries; e < b.entries + b.count; e++)
        right[e->at[0] * ORDER + e->at[1]] = e->value;

    /* Factors this dense meet everywhere. */
    model full = empty_model(ORDER, ORDER, (int64_t)ORDER * ORDER);
    for (int i = 0; i < ORDER * ORDER; i++)
        append(&full, i / ORDER, i % ORDER, 0);
    for (const entry *e = a.entries; e < a.entries + a.count; e++)
        for (int64_t j = 0; j < ORDER; j++)
            full.entries[e->at[0] * ORDER + j].value += e->value * right[e->at[1] * ORDER + j];
    expect_new(tdm_sparse_product(upload(TDM_F32, TDM_CSR, a), upload(TDM_F32, TDM_CSR, b)),
               TDM_CSR, full);
    end_case();
}
END_TEST

void run_pattern_tests(void)
{
    run_test(a_matrix_converts_to_each_format);
    run_test(a_slice_keeps_the_entries_in_its_range);
    run_test(parts_of_any_formats_join_along_either_axis);
    run_test(a_reshape_keeps_the_row_major_order);
    run_test(a_sum_has_the_entries_of_either_and_an_elementwise_product_those_of_both);
    run_test(a_product_has_an_entry_wherever_two_meet);
    run_test(a_product_of_sparse_matrices_uses_every_digit);
    run_test(a_product_may_have_far_more_terms_than_entries);
}
