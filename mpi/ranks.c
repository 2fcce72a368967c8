#include "mpi/ranks.h"

tdm_status check_mpi(int code, const char *action)
{
    if (code == MPI_SUCCESS)
        return TDM_OK;

    char cause[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, cause, &length);
    return tdm_fail(TDM_ERR_BACKEND, "MPI could not %s: %s", action, cause);
}

/* MPI would end the process for any of these. */
static tdm_status check_communicator(MPI_Comm comm)
{
    int has_begun = 0, has_ended = 0, is_inter = 0;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    if (!has_begun || has_ended)
        return tdm_fail(TDM_ERR_ARGUMENT, "the call must come %s",
                        has_ended ? "before MPI_Finalize()" : "after MPI_Init()");
    if (comm == MPI_COMM_NULL)
        return tdm_fail(TDM_ERR_ARGUMENT, "comm is MPI_COMM_NULL");
    TRY(check_mpi(MPI_Comm_test_inter(comm, &is_inter), "examine comm"));
    return is_inter ? tdm_fail(TDM_ERR_ARGUMENT, "comm is an intercommunicator") : TDM_OK;
}

tdm_status open_ranks(ranks *all, MPI_Comm comm)
{
    TRY(check_communicator(comm));
    TRY(check_mpi(MPI_Comm_dup(comm, &all->comm), "duplicate comm"));
    MPI_Comm_set_errhandler(all->comm, MPI_ERRORS_RETURN);
    MPI_Comm_rank(all->comm, &all->own);
    MPI_Comm_size(all->comm, &all->count);
    return TDM_OK;
}

void close_ranks(ranks *all)
{
    MPI_Comm_free(&all->comm);
}

tdm_status find_first_rank(int *first, const ranks *all, bool counts)
{
    *first = counts ? all->own : all->count;
    return check_mpi(MPI_Allreduce(MPI_IN_PLACE, first, 1, MPI_INT, MPI_MIN, all->comm),
                     "poll the ranks");
}

tdm_status share_status(const ranks *all, tdm_status status)
{
    int first = 0;
    TRY(find_first_rank(&first, all, status != TDM_OK));
    if (first == all->count)
        return status;

    struct {
        tdm_status status;
        char cause[MESSAGE_SIZE];
    } failure = {.status = status};
    tdm_format(failure.cause, sizeof failure.cause, "%s", tdm_last_error());
    TRY(check_mpi(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, all->comm),
                  "pass a failure on"));
    return status != TDM_OK ? status
                            : tdm_fail(failure.status, "on rank %d: %s", first, failure.cause);
}
