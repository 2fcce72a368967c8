/* Every gradient agrees with central differences of its function, in double. */
#include <math.h>
#include <stdlib.h>

#include "tests/conformance/suite.h"

enum { ROWS = 3, COLS = 6, GROUP = 3 };

/* y = f(x), and the gradient at x of sum(g y). */
typedef struct pair {
    void (*forward)(const struct pair *f, tdm_tensor y, tdm_tensor x);
    void (*backward)(const struct pair *f, tdm_tensor out, tdm_tensor x, tdm_tensor y,
                     tdm_tensor g);
    int64_t rows, cols; /* of y */
    double setting;     /* an axis, a p, or which factor x is */
} pair;

static tdm_tensor random_matrix(int64_t rows, int64_t cols, uint64_t seed)
{
    tdm_tensor t = tdm_matrix(tested, TDM_F64, rows, cols);
    assert_ok(tdm_uniform(t, tdm_rng(tested, seed), -2, 2));
    return t;
}

static tdm_tensor in_groups(tdm_tensor x)
{
    return tdm_groups(x, 1, GROUP);
}

static tdm_tensor by_group(tdm_tensor y)
{
    return tdm_groups(y, 1, 1);
}

static void softmax(const pair *f, tdm_tensor y, tdm_tensor x)
{
    assert_ok(tdm_softmax(y, x, (int)f->setting));
}

static void softmax_back(const pair *f, tdm_tensor out, tdm_tensor x, tdm_tensor y, tdm_tensor g)
{
    (void)x;
    assert_ok(tdm_softmax_gradient(out, y, g, (int)f->setting));
}

static void log_softmax(const pair *f, tdm_tensor y, tdm_tensor x)
{
    assert_ok(tdm_log_softmax(y, x, (int)f->setting));
}

static void log_softmax_back(const pair *f, tdm_tensor out, tdm_tensor x, tdm_tensor y,
                             tdm_tensor g)
{
    (void)x;
    assert_ok(tdm_log_softmax_gradient(out, y, g, (int)f->setting));
}

static void norm(const pair *f, tdm_tensor y, tdm_tensor x)
{
    assert_ok(tdm_norm(by_group(y), in_groups(x), f->setting));
}

static void norm_back(const pair *f, tdm_tensor out, tdm_tensor x, tdm_tensor y, tdm_tensor g)
{
    assert_ok(
        tdm_norm_gradient(in_groups(out), in_groups(x), by_group(y), by_group(g), f->setting));
}

static void extreme(const pair *f, tdm_tensor y, tdm_tensor x)
{
    assert_ok((f->setting > 0 ? tdm_max : tdm_min)(by_group(y), in_groups(x)));
}

static void extreme_back(const pair *f, tdm_tensor out, tdm_tensor x, tdm_tensor y, tdm_tensor g)
{
    (void)f;
    assert_ok(tdm_max_gradient(in_groups(out), in_groups(x), by_group(y), by_group(g)));
}

static void khatri_rao(const pair *f, tdm_tensor y, tdm_tensor x)
{
    tdm_tensor other = random_matrix(2, COLS, 3);
    assert_ok(f->setting == 0 ? tdm_khatri_rao(y, x, other) : tdm_khatri_rao(y, other, x));
}

static void khatri_rao_back(const pair *f, tdm_tensor out, tdm_tensor x, tdm_tensor y, tdm_tensor g)
{
    (void)y;
    tdm_tensor other = random_matrix(2, COLS, 3);
    assert_ok(f->setting == 0 ? tdm_khatri_rao_gradient(out, other, x, other, g)
                              : tdm_khatri_rao_gradient(other, out, other, x, g));
}

static void loss_and_slope(tdm_tensor y, tdm_tensor slope, tdm_tensor x)
{
    assert_ok(tdm_softmax_cross_entropy(tdm_select(y, 1, 0), slope, x,
                                        tensor_from(tested, "i32: 5 -1 2"), 1));
}

static void cross_entropy(const pair *f, tdm_tensor y, tdm_tensor x)
{
    (void)f;
    loss_and_slope(y, tdm_zeros_like(x), x);
}

static void cross_entropy_back(const pair *f, tdm_tensor out, tdm_tensor x, tdm_tensor y,
                               tdm_tensor g)
{
    (void)f;
    loss_and_slope(y, out, x);
    assert_ok(tdm_multiply(out, out, g));
}

static const pair pairs[] = {
    {softmax, softmax_back, ROWS, COLS, 0},
    {softmax, softmax_back, ROWS, COLS, 1},
    {log_softmax, log_softmax_back, ROWS, COLS, 0},
    {log_softmax, log_softmax_back, ROWS, COLS, 1},
    {norm, norm_back, ROWS, COLS / GROUP, 0.5},
    {norm, norm_back, ROWS, COLS / GROUP, 1},
    {norm, norm_back, ROWS, COLS / GROUP, 2},
    {norm, norm_back, ROWS, COLS / GROUP, 3.5},
    {norm, norm_back, ROWS, COLS / GROUP, INFINITY},
    {extreme, extreme_back, ROWS, COLS / GROUP, 1},
    {extreme, extreme_back, ROWS, COLS / GROUP, -1},
    {khatri_rao, khatri_rao_back, 2L * ROWS, COLS, 0},
    {khatri_rao, khatri_rao_back, 2L * ROWS, COLS, 1},
    {cross_entropy, cross_entropy_back, ROWS, 1, 0},
};

/* sum(g f(x)), with one element of x moved. */
static double objective(const pair *f, tdm_tensor x, tdm_tensor g, int64_t element, double step)
{
    tdm_tensor moved = tdm_clone(x);
    tdm_tensor cell = tdm_select(tdm_select(moved, 0, element / COLS), 0, element % COLS);
    tdm_tensor y = tdm_zeros_like(g);
    assert_ok(tdm_add(cell, cell, tdm_scalar(step)));
    f->forward(f, y, moved);

    double value = NAN;
    assert_ok(tdm_dot(cell, y, g));
    assert_ok(tdm_read_scalar(&value, cell));
    return value;
}

/* The step leaves both the truncation and the rounding of a difference near 1e-9. */
START_TEST(a_gradient_agrees_with_finite_differences)
{
    const double step = 1e-6;
    const pair *f = &pairs[_i];
    tdm_tensor x = random_matrix(ROWS, COLS, 1);
    tdm_tensor g = random_matrix(f->rows, f->cols, 2);
    tdm_tensor y = tdm_zeros_like(g);
    tdm_tensor gradient = tdm_zeros_like(x);
    f->forward(f, y, x);
    f->backward(f, gradient, x, y, g);

    double *seen = read_doubles(gradient);
    double size = 0;
    for (int i = 0; i < ROWS * COLS; i++) {
        double slope = (objective(f, x, g, i, step) - objective(f, x, g, i, -step)) / (2 * step);
        ck_assert_double_eq_tol(seen[i], slope, 1e-7);
        size += fabs(slope);
    }
    ck_assert_double_gt(size, 0.1);
    free(seen);
}
END_TEST

void run_gradient_tests(void)
{
    run_rows(a_gradient_agrees_with_finite_differences, LENGTH_OF(pairs));
}
