/* Opening and closing a group, and choosing its transport. */
#include "mpi/transport.h"

#include <stdlib.h>
#include <strings.h>

enum { AUTO, MPI, NCCL, CHOICES };
static const char *const choice_names[CHOICES] = {"auto", "mpi", "nccl"};

static tdm_status read_choice(int *choice, const char *transport)
{
    const char *name = transport ? transport : secure_getenv("TANDEM_TRANSPORT");
    for (int each = 0; each < CHOICES; each++) {
        if (strcasecmp(name && *name ? name : "auto", choice_names[each]) == 0) {
            *choice = each;
            return TDM_OK;
        }
    }
    return tdm_fail(TDM_ERR_ARGUMENT, "%s is \"%.64s\"; the choices are: auto, mpi, nccl",
                    transport ? "transport" : "TANDEM_TRANSPORT", name);
}

static tdm_status check_same_choice(const ranks *all, int choice)
{
    int first = choice;
    TRY(check_mpi(MPI_Bcast(&first, 1, MPI_INT, 0, all->comm), "compare the transports"));
    return choice == first ? TDM_OK
                           : tdm_fail(TDM_ERR_ARGUMENT, "the transport is %s, but %s on rank 0",
                                      choice_names[choice], choice_names[first]);
}

static tdm_status start_transport(tdm_mpi_group *group, int choice)
{
    TRY(share_status(&group->ranks, check_same_choice(&group->ranks, choice)));
    tdm_status status = choice == MPI ? TDM_OK : find_nccl(&group->transport, group);
    if (status != TDM_OK && choice == NCCL)
        return tdm_fail(status, "cannot use NCCL: %s", tdm_last_error());

    if (status == TDM_OK)
        tdm_log_line(TDM_LOG_INFO, "rank %d: transport %s", group->ranks.own,
                     group->transport->name);
    else
        tdm_log_line(TDM_LOG_INFO, "rank %d: transport mpi, because: %s", group->ranks.own,
                     tdm_last_error());
    return share_status(&group->ranks, group->transport->open(group));
}

static void release(tdm_mpi_group *group)
{
    if (group->state)
        group->transport->close(group);
    if (tdm_valid(group->anchor))
        tdm_free(group->anchor);
    close_ranks(&group->ranks);
}

/* Whatever goes wrong on this rank, it goes on as far as telling the others. */
static tdm_status open_group(tdm_mpi_group **opened, tdm_context *ctx, MPI_Comm comm,
                             const char *transport, tdm_status status)
{
    tdm_mpi_group draft = {.ctx = ctx, .transport = &mpi_transport};
    TRY(open_ranks(&draft.ranks, comm));

    int choice = AUTO;
    tdm_mpi_group *group = malloc(sizeof *group);
    if (!opened || !group)
        status = opened ? tdm_fail(TDM_ERR_MEMORY, "out of host memory")
                        : tdm_fail(TDM_ERR_ARGUMENT, "group is NULL");
    if (status == TDM_OK)
        status = read_choice(&choice, transport);
    if (status == TDM_OK) {
        draft.anchor = tdm_vector(ctx, TDM_U8, 1);
        status = tdm_check_tensor(ctx, "the group's memory", draft.anchor, false);
    }
    status = share_status(&draft.ranks, status);
    if (status == TDM_OK)
        status = start_transport(&draft, choice);

    if (status == TDM_OK && opened && group) {
        *group = draft;
        *opened = group;
    } else {
        release(&draft);
        free(group);
    }
    return status;
}

tdm_status tdm_mpi_group_open(tdm_mpi_group **group, tdm_context *ctx, MPI_Comm comm,
                              const char *transport)
{
    if (group)
        *group = NULL;
    if (ctx)
        return tdm_end_function(ctx, __func__,
                                open_group(group, ctx, comm, transport, tdm_begin_function(ctx)));

    tdm_status status =
        open_group(group, ctx, comm, transport, tdm_fail(TDM_ERR_ARGUMENT, "ctx is NULL"));
    return tdm_fail(status, "%s: %s", __func__, tdm_last_error());
}

void tdm_mpi_group_close(tdm_mpi_group *group)
{
    if (!group)
        return;

    /* Once MPI has ended, nothing of the group's can be given back safely. */
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (!has_ended) {
        agree(group, &(job){.kind = CLOSE}, TDM_OK);
        release(group);
    }
    free(group);
}

const char *tdm_mpi_transport(const tdm_mpi_group *group)
{
    return group ? group->transport->name : "none";
}

tdm_status serve(const char *function, tdm_mpi_group *group, job_doer *work, const job *j,
                 void *result)
{
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (!group || has_ended)
        return tdm_fail(TDM_ERR_ARGUMENT, "%s: %s", function,
                        group ? "the call must come before MPI_Finalize()" : "group is NULL");

    if (tdm_valid(group->anchor))
        return tdm_end_function(group->ctx, function,
                                work(group, j, tdm_begin_function(group->ctx), result));
    tdm_status status =
        agree(group, j, tdm_fail(TDM_ERR_ARGUMENT, "the group's context is closed"));
    return tdm_fail(status, "%s: %s", function, tdm_last_error());
}
