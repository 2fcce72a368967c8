#include "tests/crosscheck/recipe.h"

#include <math.h>
#include <stdlib.h>

#include "backends/common/random.h"

recipe given;
static uint64_t draws;

void follow_recipe(recipe wanted)
{
    given = wanted;
    draws = 0;
}

double draw_between(double low, double high)
{
    random_block bits = philox(given.seed, 0, draws++);
    return low + (high - low) * unit_double(bits.words[0], bits.words[1]);
}

double draw_scale(void)
{
    return pow(10, draw_between(given.least_power, given.greatest_power));
}

/* About that share of the elements are not 0. */
static tdm_tensor draw_some(int64_t rows, int64_t cols, double low, double high, double share)
{
    double *all = calloc(rows * cols, sizeof *all);
    for (double *x = all; x < all + rows * cols; x++) {
        if (share == 1 || draw_between(0, 1) < share) {
            *x = draw_between(low, high);
            *x *= draw_scale();
            *x *= given.flips_signs && draw_between(0, 1) < 0.5 ? -1 : 1;
        }
    }
    tdm_tensor t = matrix_of(given.type, rows, cols, all);
    free(all);
    return t;
}

tdm_tensor draw_matrix(int64_t rows, int64_t cols, double low, double high)
{
    return draw_some(rows, cols, low, high, 1);
}

tdm_sparse draw_sparse(int64_t rows, int64_t cols, double share)
{
    return tdm_sparse_from_dense(TDM_CSR, draw_some(rows, cols, 0.5, 1, share));
}

tdm_tensor draw_indices(int64_t length, int64_t extent)
{
    double *all = calloc(length, sizeof *all);
    for (int64_t i = 0; i < length; i++)
        all[i] = draw_between(0, (double)extent);
    tdm_tensor t = matrix_of(TDM_I32, 1, length, all);
    free(all);
    return tdm_select(t, 0, 0);
}
