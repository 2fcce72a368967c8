/* What the stops of the tour are written with. */
#ifndef TESTS_FAULTS_STOPS_H
#define TESTS_FAULTS_STOPS_H

#include "tests/faults/tour.h"

/* Each makes its call unless the trip has ended, and perhaps twice, so they do not nest. The trip
 * holds what a constructor returns. */
#define STEP(t, call) ATTEMPT(t, take_step, call)
#define TENSOR(t, call) (ATTEMPT(t, hold_tensor, call), latest_tensor(t))
#define SPARSE(t, call) (ATTEMPT(t, hold_sparse, call), latest_sparse(t))
#define ATTEMPT(t, take, call)                                                                     \
    ((t)->status == TDM_OK && (begin_attempt(t), take(t, call), forgives(t)) ? take(t, call)       \
                                                                             : (void)0)

void begin_attempt(trip *t);
void take_step(trip *t, tdm_status status);
void hold_tensor(trip *t, tdm_tensor made);
void hold_sparse(trip *t, tdm_sparse made);
bool forgives(trip *t);

/* Invalid once the trip has ended. */
tdm_tensor latest_tensor(const trip *t);
tdm_sparse latest_sparse(const trip *t);

/* A tensor of at most 1024 floats from 1/4 to 1, or of TDM_I32 below `bound`. */
#define FLOATS(t, ...) make_sample(t, 0, (const int64_t[TDM_MAX_RANK + 1]){__VA_ARGS__})
#define INDICES(t, bound, ...) make_sample(t, bound, (const int64_t[TDM_MAX_RANK + 1]){__VA_ARGS__})
tdm_tensor make_sample(trip *t, int bound, const int64_t *shape);

/* Floats in a third of the positions, of at most 64. */
tdm_sparse make_sparse(trip *t, tdm_sparse_format format, int rows, int cols);

/* Room for an object, and a path in a folder of the trip's own. */
tdm_object *hold_object(trip *t);
const char *hold_path(trip *t, const char *name);

/* Adds to the digest, unless the trip has ended. */
void note_bytes(trip *t, const void *bytes, size_t size);

typedef void stop_walk(trip *t);
stop_walk walk_tensors, walk_transfers, walk_host_memory, walk_formulas, walk_reductions,
    walk_ranking, walk_products, walk_factors, walk_triangles, walk_indexing, walk_random,
    walk_recording;
stop_walk walk_sparse_import, walk_sparse_patterns, walk_sparse_values, walk_sparse_products,
    walk_sparse_reductions;
stop_walk walk_convolution, walk_pooling, walk_normalization, walk_losses, walk_sequences,
    walk_optimizers;
stop_walk walk_npy, walk_matrix_market, walk_kaldi, walk_bmat, walk_tables;

#endif
