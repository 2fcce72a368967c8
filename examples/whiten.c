/* Whitens Fashion-MNIST's pixels, on the back end that TANDEM_BACKEND names.
 *
 * With C = L L' the covariance of the pixels, the rows of X L'^-1 have unit covariance. C is close
 * to singular, as some corner pixels are nearly always dark, so the work is in double.
 */
#include <err.h>
#include <getopt.h>
#include <stdio.h>

#include <tandem/tandem.h>

#include "command.h"
#include "fashion_data.h"
#include "scalars.h"

#define TOLERANCE 1e-9

/* The rows of x have mean 0. */
static tdm_tensor covariance_of(tdm_tensor x)
{
    tdm_tensor covariance = tdm_matrix(tdm_context_of(x), x.type, x.shape[1], x.shape[1]);
    tdm_syrk(covariance, TDM_LOWER, 1 / (double)x.shape[0], tdm_transpose(x), 0);
    tdm_symmetrize(covariance, covariance, TDM_LOWER);
    return covariance;
}

/* Prints a corner from the middle of the image, and returns the greatest distance from identity. */
static double show(const char *title, tdm_tensor covariance)
{
    enum { MIDDLE = SIDE / 2 * (SIDE + 1) };
    printf("%s, for three neighbouring pixels: ", title);
    tdm_print(stdout,
              tdm_slice(tdm_slice(covariance, 0, MIDDLE, MIDDLE + 3), 1, MIDDLE, MIDDLE + 3));

    tdm_tensor excess = tdm_clone(covariance);
    tdm_subtract(tdm_diagonal(excess), tdm_diagonal(excess), tdm_scalar(1));
    double distance = evaluate_scalar("max(abs(a))", 1, &excess);
    printf("greatest distance from the identity %.3g\n", distance);
    return distance;
}

static double whiten(tdm_context *ctx, const char *dir)
{
    tdm_tensor images = load_idx(ctx, dir, "train-images-idx3-ubyte", 0);
    printf("backend %s\n", tdm_backend_name(ctx));

    tdm_tensor x = tdm_matrix(ctx, TDM_F64, images.shape[0], PIXELS);
    tdm_tensor mean = tdm_matrix(ctx, TDM_F64, 1, PIXELS);
    tdm_mean(mean, images);
    tdm_eval(x, "(a - b) / 255", TDM_LIST(images, mean));
    tdm_tensor covariance = covariance_of(x);
    show("covariance of the pixels", covariance);

    tdm_tensor factor = tdm_zeros_like(covariance);
    tdm_cholesky(factor, covariance);
    tdm_solve_triangular(tdm_transpose(x), factor, TDM_LOWER, tdm_transpose(x));
    return show("covariance after whitening", covariance_of(x));
}

static const char usage[] =
    "usage: whiten [--data DIR]\n"
    "Whitens Fashion-MNIST's training images, and shows their covariance before and after.\n"
    "  --data DIR  where the IDX files are, gzipped or not (" DEFAULT_DATA ")\n"
    "TANDEM_BACKEND=cuda or cpu chooses where it runs.\n";

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"data", required_argument, NULL, 'd'}, {"help", no_argument, NULL, 'h'}, {0}};
    const char *dir = DEFAULT_DATA;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'd': dir = optarg; break;
        case 'h': fputs(usage, stdout); return 0;
        default: fputs(usage, stderr); return 2;
        }
    }
    if (optind < argc)
        errx(2, "unexpected argument '%s'; see --help", argv[optind]);

    tdm_context *ctx = open_context();
    double distance = whiten(ctx, dir);
    tdm_close(ctx);
    if (!(distance <= TOLERANCE))
        errx(1, "that is more than %g", TOLERANCE);
    return 0;
}
