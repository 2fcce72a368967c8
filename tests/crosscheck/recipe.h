/* Random data of a chosen type and scale, which can be drawn again within one context. */
#ifndef TESTS_CROSSCHECK_RECIPE_H
#define TESTS_CROSSCHECK_RECIPE_H

#include "tests/crosscheck/fixture.h"

typedef struct recipe {
    tdm_dtype type;
    int64_t terms; /* the length of most rows */

    /* Each value comes from a range that suits the operation, times a power of ten from this one.
     */
    double least_power, greatest_power;
    bool flips_signs;
    uint64_t seed;
} recipe;

extern recipe given;

/* Sets `given`, and starts its draws from the beginning. */
void follow_recipe(recipe wanted);

double draw_between(double low, double high);
double draw_scale(void);

/* These are made in `ctx`. A sparse matrix is CSR, with entries at about that share of places. */
tdm_tensor draw_matrix(int64_t rows, int64_t cols, double low, double high);
tdm_sparse draw_sparse(int64_t rows, int64_t cols, double share);
tdm_tensor draw_indices(int64_t length, int64_t extent);

#endif
