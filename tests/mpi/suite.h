/* Tests that all ranks run together. A failure ends the whole job, which would otherwise hang. */
#ifndef TESTS_MPI_SUITE_H
#define TESTS_MPI_SUITE_H

#include <tandem/mpi.h>

#define LENGTH_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Fresh for each test, which need not free its tensors. */
extern tdm_context *ctx;
extern tdm_mpi_group *group;
extern int own_rank, ranks;

#define require(condition) require_at(condition, #condition, __FILE__, __LINE__)
#define require_ok(call) require((call) == TDM_OK)
#define require_failure(call, status, words) require(failed_with(call, status, words))
void require_at(bool is_true, const char *condition, const char *file, int line);
bool failed_with(tdm_status seen, tdm_status expected, const char *words);

/* Whether all of t equals a formula in its row-major position a, and in b. NaN equals NaN. */
bool holds(tdm_tensor t, const char *formula, double b);
tdm_tensor filled(tdm_tensor t, const char *formula, double b);

size_t memory_in_use(void);

/* How many reductions of floats have gone through MPI. */
extern int float_reductions;

typedef struct test {
    const char *name;
    void (*run)(void);
    int least_ranks;
} test;

/* Each ends with a NULL name. */
extern const test value_tests[], sparse_tests[], error_tests[];

#endif
