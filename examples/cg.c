/* Solves Poisson's equation on a square grid, on the back end that TANDEM_BACKEND names.
 *
 * The method is conjugate gradients, preconditioned by a V-cycle of smoothed-aggregation multigrid.
 * Its scalars are tensors of one element and stay on the device, so the host queues whole
 * iterations, and waits only now and then for the residual. tdm_close() frees what is left.
 */
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include <tandem/tandem.h>

#include "command.h"

enum { MAX_SIDE = 20000 }; /* five entries a point make TDM_MAX_ENTRIES */
enum { MAX_ITERATIONS = 200, ITERATIONS_PER_READ = 4 };

/* The five-point Laplacian, with zeros beyond the edge of the grid. */
static tdm_sparse laplacian(tdm_context *ctx, int side)
{
    static const struct {
        int down, right;
        double value;
    } stencil[5] = {{-1, 0, -1}, {0, -1, -1}, {0, 0, 4}, {0, 1, -1}, {1, 0, -1}};

    int order = side * side, count = 0;
    int32_t *rows = calloc(order, 5 * sizeof *rows), *cols = calloc(order, 5 * sizeof *cols);
    double *values = calloc(order, 5 * sizeof *values);
    if (!rows || !cols || !values)
        errx(1, "out of memory");
    for (int point = 0; point < order; point++) {
        for (int k = 0; k < 5; k++) {
            int y = point / side + stencil[k].down, x = point % side + stencil[k].right;
            if (0 <= y && y < side && 0 <= x && x < side) {
                rows[count] = point;
                cols[count] = y * side + x;
                values[count++] = stencil[k].value;
            }
        }
    }
    tdm_sparse a = tdm_sparse_from_coo(
        ctx, TDM_CSR, order, order, tdm_host_array(TDM_I32, count, rows),
        tdm_host_array(TDM_I32, count, cols), tdm_host_array(TDM_F64, count, values));
    free(values);
    free(cols);
    free(rows);
    return a;
}

/* out = b - A x */
static void residual(tdm_tensor out, tdm_sparse a, tdm_tensor x, tdm_tensor b)
{
    tdm_copy(out, b);
    tdm_sparse_gemv(out, -1, a, x, 1);
}

/* ---- The preconditioner ---- */

enum { MAX_LEVELS = 11 }; /* each has a third of the side of the last, and 3^10 > MAX_SIDE */

/* A grid, and its equation A x = b. The next in an array is coarser, down to a single point. */
struct level {
    tdm_sparse a;
    tdm_tensor x, b, r;
    tdm_tensor weights;                   /* of a Jacobi sweep */
    tdm_sparse prolongation, restriction; /* P from the next grid, and P' to it */
};

static int coarser(int side)
{
    return (side + 2) / 3;
}

/* P = T - W A T. T gives each 3 x 3 block of points one coarse value, and a sweep with the weights
 * W smooths the steps between the blocks. */
static tdm_sparse make_prolongation(tdm_sparse a, tdm_tensor weights, int side)
{
    int64_t coarse_side = coarser(side);
    tdm_tensor block = tdm_vector(tdm_context_of(weights), TDM_I32, a.shape[0]);
    tdm_iota(block, 0);
    tdm_eval(block, "y = floor(a / b); x = a % b; floor(y / 3) * c + floor(x / 3)",
             TDM_LIST(block, tdm_scalar(side), tdm_scalar((double)coarse_side)));

    tdm_sparse t = tdm_sparse_one_hot(TDM_F64, coarse_side * coarse_side, block);
    tdm_sparse sweep = tdm_sparse_product(a, t);
    tdm_sparse_eval(sweep, "a * b", 1, &weights);
    tdm_sparse p = tdm_sparse_add(1, t, -1, sweep);
    tdm_sparse_free(sweep);
    tdm_sparse_free(t);
    tdm_free(block);
    return p;
}

static void build_levels(struct level *level, tdm_context *ctx, tdm_sparse a, int side)
{
    /* Divided by their 1-norms, the rows have no eigenvalue above 1: no need to estimate it. */
    tdm_tensor weights = tdm_matrix(ctx, TDM_F64, a.shape[0], 1);
    tdm_sparse_norm(weights, a, 1);
    tdm_eval(weights, "4 / (3 * a)", 1, &weights);

    *level = (struct level){.a = a, .weights = tdm_select(weights, 1, 0)};
    level->x = tdm_zeros_like(level->weights);
    level->b = tdm_zeros_like(level->weights);
    level->r = tdm_zeros_like(level->weights);
    if (side == 1)
        return;

    /* The view would serve as P', but each product with it would cost an extra pass. */
    level->prolongation = make_prolongation(a, weights, side);
    level->restriction = tdm_sparse_convert(TDM_CSR, tdm_sparse_transpose(level->prolongation));
    tdm_sparse ap = tdm_sparse_product(a, level->prolongation);
    tdm_sparse coarse = tdm_sparse_product(level->restriction, ap);
    tdm_sparse_free(ap);
    build_levels(level + 1, ctx, coarse, coarser(side));
}

/* Approximates x from b. The same sweep comes before and after, which keeps the cycle symmetric,
 * as conjugate gradients need. */
static void v_cycle(const struct level *level)
{
    tdm_multiply(level->x, level->weights, level->b);
    if (level->a.shape[0] > 1) {
        const struct level *coarse = level + 1;
        residual(level->r, level->a, level->x, level->b);
        tdm_sparse_gemv(coarse->b, 1, level->restriction, level->r, 0);
        v_cycle(coarse);
        tdm_sparse_gemv(level->x, 1, level->prolongation, coarse->x, 1);
    }
    residual(level->r, level->a, level->x, level->b);
    tdm_eval(level->x, "a + b * c", TDM_LIST(level->x, level->weights, level->r));
}

/* ---- Conjugate gradients ---- */

/* This is the one place where the host waits for a number. */
static double norm(tdm_tensor v)
{
    double value = 0;
    tdm_tensor result = tdm_vector(tdm_context_of(v), TDM_F64, 1);
    tdm_norm(result, v, 2);
    tdm_read_scalar(&value, result);
    tdm_free(result);
    return value;
}

/* A divisor is 0 before the first step, and if the residual vanishes between two reads. */
static void divide_or_zero(tdm_tensor out, tdm_tensor a, tdm_tensor b)
{
    tdm_eval(out, "b == 0 ? 0 : a / b", TDM_LIST(a, b));
}

/* Solves A x = b from x = 0, and returns the number of iterations. */
static int solve(tdm_tensor x, const struct level *finest, tdm_tensor b, double tolerance)
{
    tdm_tensor r = finest->b, z = finest->x; /* so that a V-cycle takes r to z */
    tdm_tensor p = tdm_zeros_like(x), ap = tdm_zeros_like(x);
    tdm_tensor rz = tdm_vector(tdm_context_of(x), TDM_F64, 1), last_rz = tdm_zeros_like(rz);
    tdm_tensor pap = tdm_zeros_like(rz), alpha = tdm_zeros_like(rz), beta = tdm_zeros_like(rz);
    double goal = tolerance * norm(b);

    tdm_copy(r, b);
    for (int iteration = 1;; iteration++) {
        v_cycle(finest);
        tdm_copy(last_rz, rz);
        tdm_dot(rz, r, z);
        divide_or_zero(beta, rz, last_rz);
        tdm_eval(p, "a + b * c", TDM_LIST(z, beta, p));

        tdm_sparse_gemv(ap, 1, finest->a, p, 0);
        tdm_dot(pap, p, ap);
        divide_or_zero(alpha, rz, pap);
        tdm_eval_many(TDM_LIST(x, r), "a + e * b, c - e * d", TDM_LIST(x, p, r, ap, alpha));

        if (iteration == MAX_ITERATIONS ||
            (iteration % ITERATIONS_PER_READ == 0 && norm(r) <= goal))
            return iteration;
    }
}

/* Solves for a known answer, and returns the true residual: the solver's own drifts from it. */
static double run(tdm_context *ctx, int side, double tolerance)
{
    printf("backend %s\nunknowns %d\n", tdm_backend_name(ctx), side * side);
    tdm_sparse a = laplacian(ctx, side);
    tdm_tensor answer = tdm_vector(ctx, TDM_F64, a.shape[0]);
    tdm_tensor x = tdm_zeros_like(answer), b = tdm_zeros_like(answer), r = tdm_zeros_like(answer);
    tdm_uniform(answer, tdm_rng(ctx, 1), 0, 1); /* rough, and with a smooth part too: its mean */
    tdm_sparse_gemv(b, 1, a, answer, 0);

    struct level levels[MAX_LEVELS];
    double start = now();
    build_levels(levels, ctx, a, side);
    tdm_sync(ctx);
    double ready = now();
    int iterations = solve(x, levels, b, tolerance);
    printf("iterations %d\nseconds %.3f to set up, %.3f to solve\n", iterations, ready - start,
           now() - ready);

    residual(r, a, x, b);
    tdm_subtract(x, x, answer);
    double reached = norm(r) / norm(b);
    printf("residual %.2e\nerror %.2e\n", reached, norm(x) / norm(answer));
    return reached;
}

/* ---- The command ---- */

static const char usage[] =
    "usage: cg [--side N] [--tolerance T]\n"
    "Solves Poisson's equation, and prints the relative residual and error in the 2-norm.\n"
    "  --side N       the grid has N x N unknowns (1000)\n"
    "  --tolerance T  the relative residual to reach (1e-10)\n"
    "TANDEM_BACKEND=cuda, cpu or reference chooses where it runs.\n";

static double parse_tolerance(const char *text)
{
    char *end;
    double tolerance = strtod(text, &end);
    if (*end || !(tolerance > 0 && tolerance < 1))
        errx(2, "--tolerance takes a number between 0 and 1, not '%s'", text);
    return tolerance;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"side", required_argument, NULL, 's'},
                                            {"tolerance", required_argument, NULL, 't'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    int side = 1000;
    double tolerance = 1e-10;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 's': side = parse_count("--side", optarg, MAX_SIDE); break;
        case 't': tolerance = parse_tolerance(optarg); break;
        case 'h': fputs(usage, stdout); return 0;
        default: fputs(usage, stderr); return 2;
        }
    }
    if (optind < argc)
        errx(2, "unexpected argument '%s'; see --help", argv[optind]);

    tdm_context *ctx = open_context();
    double reached = run(ctx, side, tolerance);
    tdm_close(ctx);
    if (!(reached <= tolerance))
        errx(1, "did not converge to %g", tolerance);
    return 0;
}
