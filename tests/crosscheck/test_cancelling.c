/* No summing primitive raises an alarm where the terms cancel and only rounding is left. */
#include <math.h>

#include "backends/common/element.h"
#include "plugins/common/precision.h"
#include "tests/crosscheck/operations.h"
#include "tests/crosscheck/tally.h"

enum {
    ROWS = 3,
    TERMS = 96, /* few enough for one pooling window */
    WIDTH = 32, /* of a result; cpu declines a convolution with fewer positions */
};

/* Inexact, so that the products round too. */
static const double weight = 0.7;

static tdm_tensor weights(tdm_dtype type, int rank, const int64_t *shape)
{
    tdm_tensor t = tdm_zeros(ctx, type, rank, shape);
    assert_ok(tdm_fill(t, weight));
    return t;
}

static tdm_tensor weight_matrix(tdm_dtype type, int64_t rows, int64_t cols)
{
    return weights(type, 2, (int64_t[]){rows, cols});
}

static tdm_tensor shaped(tdm_tensor t, int64_t batch, int64_t channels, int64_t extent)
{
    return tdm_reshape(t, 3, (int64_t[]){batch, channels, extent});
}

static tdm_tensor first_column(tdm_tensor t)
{
    return tdm_slice(t, 1, 0, 1);
}

static tdm_tensor index_of(double value)
{
    return tdm_select(matrix_of(TDM_I64, 1, 1, &value), 0, 0);
}

/* ---- Each of these sums the rows of `terms` into some columns of `out`, which is zeroed ---- */

static tdm_status by_map(tdm_tensor out, tdm_tensor terms)
{
    return tdm_sum(first_column(out), terms);
}

static tdm_status by_gemm(tdm_tensor out, tdm_tensor terms)
{
    return tdm_gemm(out, 1, terms, weight_matrix(out.type, TERMS, WIDTH), 0);
}

static tdm_status by_linear(tdm_tensor out, tdm_tensor terms)
{
    return tdm_linear(out, terms, weight_matrix(out.type, TERMS, WIDTH),
                      tdm_vector(ctx, out.type, WIDTH), TDM_ACTIVATION_NONE);
}

static tdm_status by_scatter(tdm_tensor out, tdm_tensor terms)
{
    return tdm_scatter_add(out, weight, terms, 1, tdm_vector(ctx, TDM_I32, TERMS));
}

static tdm_status by_ranges(tdm_tensor out, tdm_tensor terms)
{
    return tdm_sum_ranges(first_column(out), terms, 1, index_of(0), index_of(TERMS));
}

static tdm_status by_sparse_gemm(tdm_tensor out, tdm_tensor terms)
{
    return tdm_sparse_gemm(out, 1, tdm_sparse_from_dense(TDM_CSR, terms),
                           weight_matrix(out.type, TERMS, WIDTH), 0);
}

static tdm_status by_sampled_gemm(tdm_tensor out, tdm_tensor terms)
{
    tdm_sparse sums = tdm_sparse_from_dense(TDM_CSR, weight_matrix(out.type, ROWS, WIDTH));
    tdm_status status = tdm_sampled_gemm(sums, 1, terms, weight_matrix(out.type, TERMS, WIDTH), 0);
    return status == TDM_OK ? tdm_sparse_to_dense(out, sums) : status;
}

static tdm_status by_sparse_product(tdm_tensor out, tdm_tensor terms)
{
    tdm_sparse a = tdm_sparse_from_dense(TDM_CSR, terms);
    tdm_sparse b = tdm_sparse_from_dense(TDM_CSR, weight_matrix(out.type, TERMS, WIDTH));
    return tdm_sparse_to_dense(out, tdm_sparse_product(a, b));
}

/* The first centre is the first term, which is 0. */
static tdm_status by_moments(tdm_tensor out, tdm_tensor terms)
{
    return tdm_moments(first_column(out), tdm_matrix(ctx, TDM_F64, ROWS, 1), terms);
}

/* With this padding, every window has one tap on the only element. */
static tdm_status by_fold(tdm_tensor out, tdm_tensor terms)
{
    tdm_tensor patches = tdm_broadcast(tdm_reshape(terms, 4, (int64_t[]){ROWS, 1, TERMS, 1}), 4,
                                       (int64_t[]){ROWS, 1, TERMS, TERMS});
    return tdm_fold(tdm_groups(first_column(out), 1, 1), weight, patches, 0,
                    TDM_WINDOW(.padding = {TERMS - 1}));
}

static tdm_status by_pooling(tdm_tensor out, tdm_tensor terms)
{
    return tdm_average_pool(tdm_groups(tdm_slice(out, 1, 0, 2), 1, 2),
                            shaped(terms, ROWS, 1, TERMS),
                            TDM_WINDOW(.taps = {TERMS}, .overhang = {1}, .counts_padding = true));
}

/* Likewise, the only element leads every window. */
static tdm_status by_unpooling(tdm_tensor out, tdm_tensor terms)
{
    return tdm_max_pool_gradient(
        tdm_groups(first_column(out), 1, 1), tdm_zeros(ctx, out.type, 3, (int64_t[]){ROWS, 1, 1}),
        shaped(terms, ROWS, 1, TERMS), 0, TDM_WINDOW(.taps = {TERMS}, .padding = {TERMS - 1}));
}

static tdm_status by_convolution(tdm_tensor out, tdm_tensor terms)
{
    tdm_tensor in = weights(out.type, 3, (int64_t[]){1, TERMS, WIDTH});
    return tdm_convolve(shaped(out, 1, ROWS, WIDTH), 1, in, shaped(terms, ROWS, TERMS, 1), 0, NULL);
}

static tdm_status by_input_gradient(tdm_tensor out, tdm_tensor terms)
{
    tdm_tensor gradient = weights(out.type, 3, (int64_t[]){1, TERMS, WIDTH});
    return tdm_convolve_input_gradient(shaped(out, 1, ROWS, WIDTH), 1, gradient,
                                       tdm_groups(tdm_transpose(terms), 1, 1), 0, NULL);
}

static tdm_status by_kernel_gradient(tdm_tensor out, tdm_tensor terms)
{
    tdm_tensor in = weights(out.type, 3, (int64_t[]){1, WIDTH, TERMS});
    return tdm_convolve_kernel_gradient(shaped(out, ROWS, WIDTH, 1), 1, in,
                                        shaped(terms, 1, ROWS, TERMS), 0, NULL);
}

static tdm_status (*const summers[])(tdm_tensor out, tdm_tensor terms) = {
    [TDM_MAP] = by_map,
    [TDM_GEMM] = by_gemm,
    [TDM_SCATTER_ADD] = by_scatter,
    [TDM_SUM_RANGES] = by_ranges,
    [TDM_SPARSE_GEMM] = by_sparse_gemm,
    [TDM_SAMPLED_GEMM] = by_sampled_gemm,
    [TDM_PRODUCT_FILL] = by_sparse_product,
    [TDM_DEVIATIONS] = by_moments,
    [TDM_FOLD] = by_fold,
    [TDM_SUM_POOL] = by_pooling,
    [TDM_UNPOOL] = by_unpooling,
    [TDM_CONVOLVE] = by_convolution,
    [TDM_CONVOLVE_INPUT_GRADIENT] = by_input_gradient,
    [TDM_CONVOLVE_KERNEL_GRADIENT] = by_kernel_gradient,
    [TDM_LINEAR] = by_linear,
};

/* ---- The test ---- */

/* Each row starts with two zeros. The rest are pairs of opposites, of sizes between two powers of
 * ten: all the positive ones first in row 0, side by side in row 1, and shuffled in row 2. */
static tdm_tensor opposites(tdm_dtype type, double least_power, double greatest_power)
{
    enum { ZEROS = 2, PAIRS = (TERMS - ZEROS) / 2 };
    double terms[ROWS][TERMS] = {0};
    for (int i = 0; i < PAIRS; i++) {
        double size = random_between(0.1, 1);
        size *= pow(10, random_between(least_power, greatest_power));
        for (int side = 0; side < 2; side++) {
            int place = ZEROS + 2 * i + side;
            int other = (int)random_between(ZEROS, place + 1);
            terms[2][place] = terms[2][other];
            terms[0][ZEROS + side * PAIRS + i] = terms[1][place] = terms[2][other] =
                side ? -size : size;
        }
    }
    return matrix_of(type, ROWS, TERMS, (double *)terms);
}

/* On the host, so as to add no calls to the count. */
static double greatest_magnitude(tdm_tensor t)
{
    double cells[ROWS * TERMS], greatest = 0;
    assert_ok(tdm_read(cells, tdm_count(t) * tdm_dtype_size(t.type), t));
    for (int64_t i = 0; i < tdm_count(t); i++) {
        double size = fabs(load_real(cells, t.type, i));
        greatest = size <= greatest ? greatest : isnan(size) ? INFINITY : size;
    }
    return greatest;
}

static void cancel_by(tdm_primitive primitive, tdm_tensor terms, double size)
{
    const char *name = tdm_describe_primitive(primitive)->name;
    int64_t calls_before = tally_of(primitive).calls;
    tdm_tensor out = tdm_matrix(ctx, terms.type, ROWS, WIDTH);
    ck_assert_msg(summers[primitive](out, terms) == TDM_OK, "%s, near %g: %s", name, size,
                  tdm_last_error());
    ck_assert_msg(tally_of(primitive).calls > calls_before || may_decline(primitive),
                  "%s is not reached", name);

    /* n terms in any order leave less than u n times the sum of their sizes. */
    double left = greatest_magnitude(out);
    ck_assert_msg(left <= precision_of(terms.type).roundoff * TERMS * TERMS * size,
                  "%s leaves %g of terms near %g", name, left, size);
}

START_TEST(sums_that_cancel_pass)
{
    static const double powers[][2] = {{-30, -30}, {-20, -20}, {-10, -10}, {0, 0},  {10, 10},
                                       {20, 20},   {30, 30},   {-3, 3},    {-8, 8}, {-30, 30}};
    tdm_dtype type = open_for_row(_i);
    for (int i = 0; i < LENGTH_OF(powers); i++) {
        tdm_tensor terms = opposites(type, powers[i][0], powers[i][1]);
        for (int primitive = 0; primitive < LENGTH_OF(summers); primitive++)
            if (summers[primitive])
                cancel_by(primitive, terms, greatest_magnitude(terms));
    }
    close_with_totals("sums that cancel", type);
}
END_TEST

START_TEST(every_summing_primitive_cancels)
{
    for (int p = 0; tdm_describe_primitive(p); p++) {
        const tdm_primitive_info *info = tdm_describe_primitive(p);
        if (info->comparison == TDM_COMPARE_SUM || info->comparison == TDM_COMPARE_MOMENTS)
            ck_assert_msg(p < LENGTH_OF(summers) && summers[p], "%s never cancels", info->name);
    }
}
END_TEST

void run_cancelling_tests(void)
{
    run_rows(sums_that_cancel_pass, 2);
    run_test(every_summing_primitive_cancels);
}
