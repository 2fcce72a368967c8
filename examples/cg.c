/* Solves Poisson's equation on a square grid, or a system whose matrix is in a file, on the back
 * end that TANDEM_BACKEND names.
 *
 * The method is conjugate gradients, preconditioned by a V-cycle of smoothed-aggregation multigrid,
 * or by the diagonal where there is no grid. Its scalars are tensors of one element and stay on the
 * device, so the host queues whole iterations, and waits only now and then for the residual.
 * tdm_close() frees what is left.
 */
#include <err.h>
#include <float.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include <tandem/tandem.h>

#include "command.h"
#include "scalars.h"

enum { MAX_SIDE = 20000 }; /* five entries a point make TDM_MAX_ENTRIES */
enum { GRID_ITERATIONS = 200, FILE_ITERATIONS = 100000, ITERATIONS_PER_READ = 4 };

struct settings {
    const char *path; /* or NULL, for the grid */
    int side, iterations;
    double tolerance;
};

/* ---- The matrix ---- */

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

static tdm_tensor diagonal_of(tdm_context *ctx, tdm_sparse a)
{
    tdm_tensor diagonal = tdm_vector(ctx, TDM_F64, a.shape[0]);
    tdm_sparse_diagonal(diagonal, a);
    return diagonal;
}

/* Refuses what is plain from the entries. Only solving can show that the rest is not definite. */
static tdm_sparse load_matrix(tdm_context *ctx, const char *path)
{
    tdm_sparse a =
        tdm_load_sparse(ctx, path, TDM_LOADING(.type = TDM_F64, .sparse_format = TDM_CSR));
    if (a.shape[0] != a.shape[1])
        errx(1, "%s is not square: it is %jd x %jd", path, (intmax_t)a.shape[0],
             (intmax_t)a.shape[1]);
    if (a.shape[0] == 0)
        errx(1, "%s has no rows", path);
    if (!is_finite(tdm_sparse_values(a)))
        errx(1, "%s has an entry that is not finite", path);

    /* The program that made the matrix may have rounded its two triangles differently. */
    tdm_tensor symmetric = tdm_vector(ctx, TDM_F64, 1);
    tdm_sparse_all_close(symmetric, a, tdm_sparse_transpose(a), 1e-12, 0);
    if (read_scalar(symmetric) == 0)
        errx(1, "%s is not symmetric", path);

    double least = evaluate_scalar("min(a)", TDM_LIST(diagonal_of(ctx, a)));
    if (least <= 0)
        errx(1, "%s is not positive definite: it has %g on its diagonal", path, least);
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

/* Approximates a level's x from its b. */
typedef void preconditioner(const struct level *level);

static struct level make_level(tdm_sparse a, tdm_tensor weights)
{
    return (struct level){.a = a,
                          .x = tdm_zeros_like(weights),
                          .b = tdm_zeros_like(weights),
                          .r = tdm_zeros_like(weights),
                          .weights = weights};
}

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

    *level = make_level(a, tdm_select(weights, 1, 0));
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

/* One sweep, from x = 0. */
static void jacobi(const struct level *level)
{
    tdm_multiply(level->x, level->weights, level->b);
}

/* The same sweep comes before and after, which keeps the cycle symmetric, as conjugate gradients
 * need. */
static void v_cycle(const struct level *level)
{
    jacobi(level);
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

static preconditioner *set_up(struct level *levels, tdm_context *ctx, tdm_sparse a,
                              const struct settings *settings)
{
    if (!settings->path) {
        build_levels(levels, ctx, a, settings->side);
        return v_cycle;
    }
    tdm_tensor weights = diagonal_of(ctx, a);
    tdm_divide(weights, tdm_scalar(1), weights);
    *levels = make_level(a, weights);
    return jacobi;
}

/* ---- Conjugate gradients ---- */

static double norm(tdm_tensor v)
{
    return evaluate_scalar("norm(a)", 1, &v);
}

/* A divisor is 0 before the first step, and if the residual vanishes between two reads. */
static void divide_or_zero(tdm_tensor out, tdm_tensor a, tdm_tensor b)
{
    tdm_eval(out, "b == 0 ? 0 : a / b", TDM_LIST(a, b));
}

/* Solves A x = b from x = 0, and returns the number of iterations. */
static int solve(tdm_tensor x, const struct level *finest, preconditioner *precondition,
                 tdm_tensor b, const struct settings *settings)
{
    tdm_tensor r = finest->b, z = finest->x; /* so that the preconditioner takes r to z */
    tdm_tensor p = tdm_zeros_like(x), ap = tdm_zeros_like(x);
    tdm_tensor rz = tdm_vector(tdm_context_of(x), TDM_F64, 1), last_rz = tdm_zeros_like(rz);
    tdm_tensor pap = tdm_zeros_like(rz), alpha = tdm_zeros_like(rz), beta = tdm_zeros_like(rz);
    tdm_tensor least_pap = tdm_zeros_like(rz);
    double goal = settings->tolerance * norm(b);

    tdm_copy(r, b);
    for (int iteration = 1;; iteration++) {
        precondition(finest);
        tdm_copy(last_rz, rz);
        tdm_dot(rz, r, z);
        divide_or_zero(beta, rz, last_rz);
        tdm_eval(p, "a + b * c", TDM_LIST(z, beta, p));

        tdm_sparse_gemv(ap, 1, finest->a, p, 0);
        tdm_dot(pap, p, ap);
        tdm_minimum(least_pap, least_pap, pap);
        divide_or_zero(alpha, rz, pap);
        tdm_eval_many(TDM_LIST(x, r), "a + e * b, c - e * d", TDM_LIST(x, p, r, ap, alpha));

        bool is_last = iteration == settings->iterations;
        if (!is_last && iteration % ITERATIONS_PER_READ != 0)
            continue;
        if (read_scalar(least_pap) < -DBL_MIN) /* nearer to 0, underflow may have set the sign */
            errx(1, "the matrix is not positive definite: p' A p < 0 for a search direction p");
        if (is_last || norm(r) <= goal)
            return iteration;
    }
}

/* A singular system converges too, but to another answer: A takes the error e to 0, within
 * rounding. The weights put e' e on the scale of e' A e. */
static void refuse_singular(const struct level *finest, tdm_tensor error)
{
    tdm_sparse_gemv(finest->r, 1, finest->a, error, 0);
    if (evaluate_scalar("sum(a * b)", TDM_LIST(error, finest->r)) <
        16 * DBL_EPSILON * evaluate_scalar("sum(a * a / b)", TDM_LIST(error, finest->weights)))
        errx(1, "the matrix is not positive definite: it is singular, within rounding");
}

/* Solves for a known answer, and returns the true residual: the solver's own drifts from it. */
static double run(tdm_context *ctx, const struct settings *settings)
{
    tdm_sparse a =
        settings->path ? load_matrix(ctx, settings->path) : laplacian(ctx, settings->side);
    printf("backend %s\nunknowns %jd\n", tdm_backend_name(ctx), (intmax_t)a.shape[0]);
    tdm_tensor answer = tdm_vector(ctx, TDM_F64, a.shape[0]);
    tdm_tensor x = tdm_zeros_like(answer), b = tdm_zeros_like(answer), r = tdm_zeros_like(answer);
    tdm_uniform(answer, tdm_rng(ctx, 1), 0, 1); /* rough, and with a smooth part too: its mean */
    tdm_sparse_gemv(b, 1, a, answer, 0);

    struct level levels[MAX_LEVELS];
    double start = now();
    preconditioner *precondition = set_up(levels, ctx, a, settings);
    tdm_sync(ctx);
    double ready = now();
    int iterations = solve(x, levels, precondition, b, settings);
    printf("iterations %d\nseconds %.3f to set up, %.3f to solve\n", iterations, ready - start,
           now() - ready);

    residual(r, a, x, b);
    tdm_subtract(x, x, answer);
    refuse_singular(levels, x);
    double reached = norm(r) / norm(b);
    printf("residual %.2e\nerror %.2e\n", reached, norm(x) / norm(answer));
    return reached;
}

/* ---- The command ---- */

static const char usage[] =
    "usage: cg [--side N | FILE] [--tolerance T] [--iterations N]\n"
    "Solves Poisson's equation, or a system with the matrix in FILE, for a known answer.\n"
    "Prints the relative residual and error in the 2-norm.\n"
    "  --side N        the grid has N x N unknowns (1000)\n"
    "  FILE            a symmetric positive definite matrix, such as a Matrix Market file\n"
    "  --tolerance T   the relative residual to reach (1e-10)\n"
    "  --iterations N  give up after this many (200, or 100000 for a file)\n"
    "TANDEM_BACKEND=cuda, cpu or reference chooses where it runs.\n";

static double parse_tolerance(const char *text)
{
    char *end;
    double tolerance = strtod(text, &end);
    if (*end || !(tolerance > 0 && tolerance < 1))
        errx(2, "--tolerance takes a number between 0 and 1, not '%s'", text);
    return tolerance;
}

static struct settings parse_settings(int argc, char **argv)
{
    static const struct option options[] = {{"side", required_argument, NULL, 's'},
                                            {"tolerance", required_argument, NULL, 't'},
                                            {"iterations", required_argument, NULL, 'i'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct settings settings = {.tolerance = 1e-10};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 's': settings.side = parse_count("--side", optarg, MAX_SIDE); break;
        case 't': settings.tolerance = parse_tolerance(optarg); break;
        case 'i': settings.iterations = parse_count("--iterations", optarg, INT_MAX); break;
        case 'h': fputs(usage, stdout); exit(0);
        default: fputs(usage, stderr); exit(2);
        }
    }
    if (optind < argc && !settings.side)
        settings.path = argv[optind++];
    if (optind < argc)
        errx(2, "unexpected argument '%s'; see --help", argv[optind]);
    if (!settings.side)
        settings.side = 1000;
    if (!settings.iterations)
        settings.iterations = settings.path ? FILE_ITERATIONS : GRID_ITERATIONS;
    return settings;
}

int main(int argc, char **argv)
{
    struct settings settings = parse_settings(argc, argv);
    tdm_context *ctx = open_context();
    double reached = run(ctx, &settings);
    tdm_close(ctx);
    if (!(reached <= settings.tolerance))
        errx(1, "did not converge to %g", settings.tolerance);
    return 0;
}
