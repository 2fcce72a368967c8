/* A tour of the library: one small stop for each family of operations, which together reach every
 * primitive. All data and results are finite and repeatable. Nothing here asserts, so any thread,
 * child or exit handler may take it. */
#ifndef TESTS_FAULTS_TOUR_H
#define TESTS_FAULTS_TOUR_H

#include <tandem/tandem.h>

enum { MOST_STEPS = 128, MOST_HELD = 48 };

/* One visit to one stop. To begin, set `ctx` and perhaps the next four, and leave the rest 0. */
typedef struct trip {
    tdm_context *ctx;
    uint64_t *history; /* if not NULL, gets the digest after each number of steps */
    bool retries;      /* the first call that fails, on the same operands */
    void (*before_call)(struct trip *t);
    bool (*after_call)(struct trip *t); /* says whether to make it again, without these two */

    int steps;           /* calls that have succeeded */
    tdm_status status;   /* of the first that failed, which ends the trip */
    tdm_status forgiven; /* of the one that was retried */
    char message[1024];

    /* What the trip holds. */
    tdm_context *peer;
    tdm_tensor tensors[MOST_HELD];
    tdm_sparse matrices[MOST_HELD];
    tdm_object objects[MOST_HELD];
    char folder[32], paths[MOST_HELD][48];
    int tensor_count, matrix_count, object_count, path_count;
    uint64_t noted; /* a digest of what it read on the way */
} trip;

typedef struct tour_stop {
    const char *name;
    void (*walk)(trip *t);
} tour_stop;

enum { TOUR_STOPS = 28 };
extern const tour_stop tour[TOUR_STOPS];

/* Makes the stop's calls, and frees what they made. Gives a digest of the bits of their results, or
 * else the first failure, whose message is then tdm_last_error(). */
tdm_status visit(const tour_stop *stop, tdm_context *ctx, uint64_t *digest);

/* The same for every stop in turn. */
tdm_status take_tour(tdm_context *ctx, uint64_t *digest);

/* The parts of a visit that follow the walk: a digest of all that the trip holds, and freeing that.
 * Both work after a failed step, and return only their own failure. */
tdm_status digest_trip(const trip *t, uint64_t *digest);
tdm_status end_trip(trip *t);

#endif
