/* The processes of a communicator, and how they come to one verdict. */
#ifndef MPI_RANKS_H
#define MPI_RANKS_H

#include <tandem/mpi.h>

#include "core/error.h"

typedef struct ranks {
    MPI_Comm comm; /* a duplicate, whose errors are returned */
    int own, count;
} ranks;

tdm_status check_mpi(int code, const char *action);

tdm_status open_ranks(ranks *all, MPI_Comm comm);
void close_ranks(ranks *all);

/* Collective. If any rank's `status` is a failure, all fail: the others as the first such did. */
tdm_status share_status(const ranks *all, tdm_status status);

/* Collective. The lowest rank that passes true, or else the number of ranks. */
tdm_status find_first_rank(int *first, const ranks *all, bool counts);

#endif
