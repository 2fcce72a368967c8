/* What a group holds, and the calls that are made on it. */
#ifndef MPI_GROUP_H
#define MPI_GROUP_H

#include "mpi/ranks.h"

struct tdm_mpi_group {
    ranks ranks;
    tdm_context *ctx;
    tdm_tensor anchor; /* valid while the context is open, and on its device */
    bool is_deserted;  /* some rank has closed it */

    const struct transport *transport;
    void *state; /* the transport's */
};

typedef enum collective { ALL_REDUCE, BROADCAST, ALL_GATHER, SPARSE_SUM, CLOSE } collective;

/* One rank's side of a call. Only ALL_GATHER has outputs that are not its inputs. */
typedef struct job {
    collective kind;
    int argument; /* the reduction, the root or the sparse format */
    size_t count;
    const tdm_tensor *outputs, *inputs;
} job;

/* Does a job, or if `status` is a failure, only takes part in the others' failing. */
typedef tdm_status job_doer(tdm_mpi_group *group, const job *j, tdm_status status, void *result);

/* The frame of a public function, from the check of `group` to the handler. */
tdm_status serve(const char *function, tdm_mpi_group *group, job_doer *work, const job *j,
                 void *result);

/* The doer of the first three kinds, which has no result. */
job_doer exchange_tensors;

/* Collective. Fails on every rank unless all pass TDM_OK and the same job. */
tdm_status agree(tdm_mpi_group *group, const job *j, tdm_status status);

typedef struct phrase {
    char text[256];
} phrase;

phrase describe_shape(int rank, const int64_t *shape);

#endif
