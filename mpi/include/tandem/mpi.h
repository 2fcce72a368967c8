/* Tandem across processes and machines: libtandem-mpi, by pkg-config's name tandem-mpi.
 *
 * Every function but tdm_mpi_transport() is collective: all ranks call it, in the same order, with
 * the same lists of shapes and types and the same other arguments. Views and back ends may differ.
 * The ranks compare their calls first. If they disagree, or one rank's call is refused, then all
 * fail and nothing changes: with TDM_ERR_SHAPE, TDM_ERR_TYPE, TDM_ERR_ARGUMENT or that rank's own
 * status. A failure of MPI or NCCL is TDM_ERR_BACKEND. None of these functions can be recorded.
 */
#ifndef TANDEM_MPI_H
#define TANDEM_MPI_H

#include <mpi.h>

#include <tandem/tandem.h>

#ifdef __cplusplus
extern "C" {
#endif

/* tdm_open() for the ranks of `comm`, which shares each machine out among those on it. They take
 * its GPUs in turn, and those on the CPU divide the cores that they have in common, unless
 * `backend` sets `device` or `threads`, or OMP_NUM_THREADS is set. */
tdm_status tdm_mpi_open(tdm_context **ctx, MPI_Comm comm, const char *backend, const char *plugins);

/* ---- Groups ---- */

/* A context on each rank of a communicator, and the means to pass tensors between them. */
typedef struct tdm_mpi_group tdm_mpi_group;

/* `transport` is "nccl", "mpi" or "auto", which is NCCL if each rank has a GPU of its own. NULL
 * stands for TANDEM_TRANSPORT, and "" is "auto". The group works on a duplicate of `comm`, and its
 * failures reach the handler of `ctx`. On failure *group is NULL. */
tdm_status tdm_mpi_group_open(tdm_mpi_group **group, tdm_context *ctx, MPI_Comm comm,
                              const char *transport);

/* Waits for the group's queued work. It may come after tdm_close(), but should come before
 * MPI_Finalize(). A rank that makes another call instead gets TDM_ERR_ARGUMENT from then on.
 * Accepts NULL. */
void tdm_mpi_group_close(tdm_mpi_group *group);

/* "nccl" or "mpi", and "none" for NULL. */
const char *tdm_mpi_transport(const tdm_mpi_group *group);

/* ---- Collectives ----
 * Each takes a list of up to TDM_MAX_TENSOR_LIST tensors of the group's context, of any types.
 * Small ones of a type travel as one message. Under NCCL the work is queued like any call, and
 * under MPI the call waits. Where outputs overlap one another, the later one wins. */

typedef enum tdm_mpi_reduction {
    TDM_MPI_SUM = 1, /* integers wrap; TDM_F16 and TDM_BF16 are summed in float */
    TDM_MPI_MEAN,    /* the sum over the number of ranks; TDM_ERR_TYPE for integers */
    TDM_MPI_MAX,     /* NaN spreads */
    TDM_MPI_MIN,
} tdm_mpi_reduction;

/* tensors[i] = the reduction of every rank's tensors[i], element by element. */
tdm_status tdm_mpi_all_reduce(size_t count, const tdm_tensor *tensors, tdm_mpi_group *group,
                              tdm_mpi_reduction reduction);

/* tensors[i] = the tensors[i] of rank `root`. */
tdm_status tdm_mpi_broadcast(size_t count, const tdm_tensor *tensors, tdm_mpi_group *group,
                             int root);

/* outputs[i][r, ..] = the inputs[i] of rank r. An output has its input's type, and its shape after
 * a first axis of ranks. */
tdm_status tdm_mpi_all_gather(size_t count, const tdm_tensor *outputs, tdm_mpi_group *group,
                              const tdm_tensor *inputs);

/* *out = the sum of every rank's `in`, as a new matrix that stores each row that any of them does.
 * They have one shape and type, and are all TDM_STORED_ROWS or all TDM_STORED_COLUMNS. The cost
 * follows what is stored, and not the shape. Waits. On failure *out is invalid. */
tdm_status tdm_mpi_sparse_all_reduce(tdm_sparse *out, tdm_mpi_group *group, tdm_sparse in);

#ifdef __cplusplus
}
#endif

#endif
