/* Products with dense matrices. */
#include <math.h>

#include "tests/sparse/sample.h"

/* Around the sizes of vectors, warps and tiles. */
static const int64_t widths[] = {1, 2, 4, 5, 8, 19, 63, 64, 65, 200, 0};

/* The larger samples that lead take every width that they can afford, and others take one. */
static bool next_width(const sample *t, int *round, int64_t *width)
{
    const int64_t *shape = t->m.shape;
    int turn = (*round)++;
    if (is_vast(shape[0]) || is_vast(shape[1]))
        return false;
    if (t->size == SMALL || !t->leads) {
        *width = widths[pick(t->size == SMALL ? LENGTH_OF(widths) : 5)];
        return turn == 0;
    }
    *width = widths[turn];
    return *width > 0 && *width * (shape[0] + shape[1]) <= 450000 && *width * t->m.count <= 2500000;
}

/* A factor that alpha == 0 must not read holds NaN. */
static dense factor(const sample *t, double alpha, int64_t rows, int64_t cols)
{
    dense d = input(t->s.type, rows, cols);
    if (alpha == 0)
        require_ok(tdm_fill(d.storage, NAN));
    return d;
}

/* out += alpha m b if `axis` is 0, and alpha m' b if it is 1. */
static void add_product(const dense *out, double alpha, model m, int axis, const dense *b,
                        int64_t width)
{
    for (const entry *e = m.entries; e < m.entries + m.count; e++) {
        double *to = (double *)out->twin.data + e->at[axis] * width;
        const double *from = (double *)b->twin.data + e->at[!axis] * width;
        for (int64_t j = 0; j < width; j++)
            to[j] += alpha * e->value * from[j];
    }
}

/* With the sample on the left if `axis` is 0, and on the right if it is 1. */
static void check_gemm(const sample *t, int axis, int64_t width)
{
    scaling by = pick_scaling(t);
    dense b = factor(t, by.alpha, t->m.shape[!axis], width);
    dense out = output(t->s.type, t->m.shape[axis], width, by.beta);
    add_product(&out, by.alpha, t->m, axis, &b, width);
    if (axis == 0)
        expect_dense(tdm_sparse_gemm(out.view, by.alpha, t->s, b.view, by.beta), &out);
    else
        expect_dense(tdm_gemm_sparse(tdm_transpose(out.view), by.alpha, tdm_transpose(b.view), t->s,
                                     by.beta),
                     &out);
}

static void check_gemv(const sample *t, int axis)
{
    scaling by = pick_scaling(t);
    dense x = factor(t, by.alpha, 1, t->m.shape[!axis]);
    dense out = output(t->s.type, 1, t->m.shape[axis], by.beta);
    add_product(&out, by.alpha, t->m, axis, &x, 1);
    tdm_sparse a = axis ? tdm_sparse_transpose(t->s) : t->s;
    expect_dense(tdm_sparse_gemv(row_of(&out), by.alpha, a, row_of(&x), by.beta), &out);
}

static void check_sampled_gemm(const sample *t, int64_t depth)
{
    scaling by = pick_scaling(t);
    dense a = factor(t, by.alpha, t->m.shape[0], depth);
    dense b = factor(t, by.alpha, t->m.shape[1], depth);
    if (by.beta == 0)
        require_ok(tdm_fill(tdm_sparse_values(t->s), NAN));
    require_ok(tdm_sampled_gemm(t->s, by.alpha, a.view, tdm_transpose(b.view), by.beta));

    for (entry *e = t->m.entries; e < t->m.entries + t->m.count; e++) {
        const double *x = cell(&a, e->at[0], 0);
        const double *y = cell(&b, e->at[1], 0);
        double sum = 0;
        for (int64_t k = 0; k < depth; k++)
            sum += x[k] * y[k];
        e->value = by.alpha * sum + by.beta * e->value;
    }
    expect_sparse(t->s, t->s.format, t->m);
}

START_TEST(a_matrix_multiplies_from_either_side)
{
    for (sample t = {.up_to = ALL_LARGE}; next_sample(&t);) {
        int64_t width = 0;
        for (int round = 0; next_width(&t, &round, &width);) {
            check_gemm(&t, 0, width);
            check_gemm(&t, 1, width);
            if (round == 1) {
                check_gemv(&t, 0);
                check_gemv(&t, 1);
            }
        }
    }
}
END_TEST

/* Only a factor that repeats one row can be so long. */
START_TEST(a_product_takes_indices_of_64_bits)
{
    for (sample t = {.up_to = SMALL}; next_sample(&t);) {
        if (!is_vast(t.m.shape[1]) || t.m.shape[1] > INT64_MAX / 64)
            continue;
        for (int64_t width = 1; width <= 9; width += 8) {
            dense row = input(t.s.type, 1, width);
            dense out = output(t.s.type, t.m.shape[0], width, 0);
            for (const entry *e = t.m.entries; e < t.m.entries + t.m.count; e++)
                for (int64_t j = 0; j < width; j++)
                    *cell(&out, e->at[0], j) += e->value * *cell(&row, 0, j);
            tdm_tensor b = tdm_broadcast(row.view, 2, (int64_t[]){t.m.shape[1], width});
            expect_dense(tdm_sparse_gemm(out.view, 1, t.s, b, 0), &out);
        }
    }
}
END_TEST

START_TEST(a_dense_product_is_sampled_at_the_entries)
{
    for (sample t = {.up_to = LARGE}; next_sample(&t);) {
        int64_t depth = 0;
        for (int round = 0; next_width(&t, &round, &depth);)
            check_sampled_gemm(&t, depth);
    }
}
END_TEST

/* A back end may keep what it learns from a pattern, but never values. */
START_TEST(a_product_sees_values_that_changed_since_the_last)
{
    for (sample t = {.up_to = MEDIUM}; next_sample(&t);) {
        if (!fits_densely(t.m.shape))
            continue;
        tdm_tensor values = tdm_sparse_values(t.s);
        for (int round = 0; round < 4; round++) {
            check_gemm(&t, round % 2, 1 + 4 * pick(2));
            require_ok(tdm_add(values, values, tdm_scalar(1)));
            for (int64_t e = 0; e < t.m.count; e++)
                t.m.entries[e].value++;
        }
    }
}
END_TEST

/* A sum of n positive terms errs by under n / 2 epsilons, in the model as in the library. */
START_TEST(products_use_every_digit)
{
    for (sample t = {.up_to = MEDIUM, .every_digit = true}; next_sample(&t);) {
        if (!fits_densely(t.m.shape))
            continue;
        for (int axis = 0; axis < 2; axis++) {
            allow_roundings((double)t.m.shape[!axis] + 4);
            check_gemm(&t, axis, 19);
            check_gemv(&t, axis);
        }
        allow_roundings(19 + 4);
        check_sampled_gemm(&t, 19);
    }
}
END_TEST

START_TEST(a_gradient_stores_only_the_lines_that_have_entries)
{
    for (sample t = {.up_to = LARGE}; next_sample(&t);) {
        for (int axis = 0; axis < 2; axis++) {
            if (is_vast(t.m.shape[!axis]))
                continue;
            double alpha = pick_scaling(&t).alpha;
            int64_t width = t.size == LARGE ? 1 : 3;
            if (t.size == SMALL && !is_vast(t.m.shape[axis]))
                width = PICK(widths);
            dense b = factor(&t, alpha, t.m.shape[!axis], width);

            model m = empty_model(t.m.shape[axis], width, t.m.count * width);
            for (const entry *e = t.m.entries; e < t.m.entries + t.m.count; e++)
                for (int64_t j = 0; j < width; j++)
                    append(&m, e->at[axis], j, alpha * e->value * *cell(&b, e->at[!axis], j));
            if (axis == 0)
                expect_new(tdm_sparse_gemm_rows(alpha, t.s, b.view), TDM_STORED_ROWS, settled(m));
            else
                expect_new(tdm_gemm_sparse_columns(alpha, tdm_transpose(b.view), t.s),
                           TDM_STORED_COLUMNS, transposed(m));
        }
    }
}
END_TEST

/* Added in turn, these would err by 1%. */
START_TEST(a_float_row_of_a_million_terms_stays_accurate)
{
    enum { TERMS = 1000000 };
    begin_case("a million terms");
    tdm_tensor indices = own(tdm_vector(tested, TDM_I32, TERMS));
    tdm_tensor tenths = own(tdm_vector(tested, TDM_F32, TERMS));
    tdm_tensor ones = own(tdm_matrix(tested, TDM_F32, TERMS, 5));
    require_ok(tdm_iota(indices, 0));
    require_ok(tdm_fill(tenths, 0.1));
    require_ok(tdm_fill(ones, 1));
    tdm_tensor offsets = tdm_host_array(TDM_I32, 2, (int32_t[]){0, TERMS});
    tdm_sparse s = own_sparse(tdm_sparse_from_csr(tested, 1, TERMS, offsets, indices, tenths));

    allow_roundings((TDM_LONGEST_RUN + log2(TERMS)) / 2);
    for (int width = 0; width <= 5; width++) {
        dense out = output(TDM_F32, 1, width ? width : 1, 0);
        for (int col = 0; col == 0 || col < width; col++)
            *cell(&out, 0, col) = TERMS * (double)0.1F;
        if (width == 0)
            expect_dense(tdm_sparse_sum(out.view, s), &out);
        else
            expect_dense(tdm_sparse_gemm(out.view, 1, s, tdm_slice(ones, 1, 0, width), 0), &out);
    }
    end_case();
}
END_TEST

void run_product_tests(void)
{
    run_test(a_matrix_multiplies_from_either_side);
    run_test(a_product_takes_indices_of_64_bits);
    run_test(a_dense_product_is_sampled_at_the_entries);
    run_test(a_product_sees_values_that_changed_since_the_last);
    run_test(products_use_every_digit);
    run_test(a_gradient_stores_only_the_lines_that_have_entries);
    run_test(a_float_row_of_a_million_terms_stays_accurate);
}
