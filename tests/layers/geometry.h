/* A window on a batch of images, and a table of where its taps lie, which models follow. */
#ifndef TESTS_LAYERS_GEOMETRY_H
#define TESTS_LAYERS_GEOMETRY_H

#include "tests/layers/twin.h"

typedef struct geometry {
    const char *name;
    int64_t batch, channels, kernels;
    int64_t extents[TDM_MAX_WINDOW_RANK];
    tdm_window window;                  /* with its taps, but perhaps not its size */
    bool unshared[TDM_MAX_WINDOW_RANK]; /* the kernels differ along that axis */

    /* From measured(). */
    int rank; /* the number of axes that have taps */
    int64_t positions_along[TDM_MAX_WINDOW_RANK];
    int64_t area, taps, positions; /* over all those axes */
    int64_t *elements; /* under tap t at position p is [t positions + p]; -1 in the padding */
} geometry;

/* Completes a geometry, in the case's memory. */
geometry measured(geometry g);

/* A small one of one group, which may be empty, and is not yet measured. */
geometry random_geometry(int rank);

shape image_shape(const geometry *g);
shape result_shape(const geometry *g, int64_t channels);
shape kernels_shape(const geometry *g);
shape patches_shape(const geometry *g);

/* One geometry in one type and placement, with the factors for its calls. */
typedef struct window_trial {
    geometry g;
    tdm_dtype type;
    placement where;
    double alpha, beta;
} window_trial;

/* Each begins a case. Successive rounds differ in rank, type and placement. */
window_trial begin_random_trial(int round);
window_trial begin_listed_trial(const geometry *g, int round);

/* Geometries that fill many blocks of a GPU, and many tiles and threads of a CPU. */
enum { LARGE_GEOMETRIES = 8 };
extern const geometry large_geometries[LARGE_GEOMETRIES];

/* Small images under windows whose steps pass 32 bits. */
enum { FAR_GEOMETRIES = 3 };
extern const geometry far_geometries[FAR_GEOMETRIES];

/* One for which a GPU's libraries would choose tensor cores, or sums in any order. */
extern const geometry tensor_core_geometry;

#endif
