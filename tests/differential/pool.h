/* The tensors that a chain works on, in both of its contexts. */
#ifndef TESTS_DIFFERENTIAL_POOL_H
#define TESTS_DIFFERENTIAL_POOL_H

#include "tests/differential/dice.h"

#include <tandem/tandem.h>

enum { TESTED, WITNESS, SIDES };
enum { STORES_OF_A_TYPE = 6, STORES = TDM_U8 * STORES_OF_A_TYPE, LONGEST_STORE = 1 << 17 };
enum { SPARSE_MATRICES = 8 };

typedef struct shape {
    int rank;
    int64_t extents[TDM_MAX_RANK];
} shape;

/* A vector that dense operands are views of. */
typedef struct store {
    tdm_tensor sides[SIDES];
    void *values; /* what the tested side should hold */
    bool edited;  /* since that side was given them */
} store;

typedef struct view {
    store *store;      /* NULL for an immediate */
    tdm_tensor tensor; /* on the tested side */
} view;

typedef struct pool {
    tdm_context *contexts[SIDES];
    store stores[STORES];
    view latest[TDM_U8 + 1]; /* output of each type */
    tdm_sparse matrices[SPARSE_MATRICES];
} pool;

/* ---- pool.c ---- */

/* Fills a pool whose contexts are open. Closing it closes them, even if this fails. */
tdm_status stock_pool(pool *p, dice *d);
void close_pool(pool *p);

size_t bytes_of(tdm_tensor t);

/* INT64_MAX if there are more. */
int64_t count_of(shape s);

/* A view of at most LONGEST_STORE elements. Only an input may repeat elements. */
view random_view(pool *p, dice *d, tdm_dtype type, shape s, bool is_input);

tdm_tensor on_side(view v, int side);

/* Where in its store the element at a row-major position lies. */
int64_t place_of(const tdm_tensor *t, int64_t position);

/* ---- values.c ---- */

/* Both edit the store's `values`. The second leaves what earlier calls wrote, if that is of use. */
void renew_values(view v, dice *d);
void tend_values(view v, dice *d);

/* These keep their promise most of the time. */
void make_positive(view v, dice *d);
void make_definite(view v, dice *d);
void make_indices(view v, dice *d, int64_t extent, bool allows_none);
void make_offsets(view v, dice *d, int64_t entries);

typedef struct census {
    int64_t ordinary, zeros, nans, infinities;
} census;

census take_census(const tdm_tensor *t, const void *store_values);

tdm_sparse random_sparse(tdm_context *ctx, dice *d, tdm_dtype type, int64_t rows, int64_t cols);

#endif
