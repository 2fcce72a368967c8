/* Messages by NCCL, from GPU to GPU on each context's stream. NCCL is loaded on first need. */
#include "backends/common/library.h"
#include "mpi/gpu.h"
#include "mpi/transport.h"

#include <nccl.h>
#include <stdlib.h>
#include <string.h>

static struct {
    __typeof__(ncclGetUniqueId) *get_id;
    __typeof__(ncclCommInitRank) *join;
    __typeof__(ncclCommDestroy) *leave;
    __typeof__(ncclGroupStart) *begin_batch;
    __typeof__(ncclGroupEnd) *end_batch;
    __typeof__(ncclAllReduce) *all_reduce;
    __typeof__(ncclBroadcast) *broadcast;
    __typeof__(ncclAllGather) *all_gather;
    __typeof__(ncclGetErrorString) *describe;
} nccl;

static const library_symbol symbols[] = {
    {"ncclGetUniqueId", &nccl.get_id},      {"ncclCommInitRank", &nccl.join},
    {"ncclCommDestroy", &nccl.leave},       {"ncclGroupStart", &nccl.begin_batch},
    {"ncclGroupEnd", &nccl.end_batch},      {"ncclAllReduce", &nccl.all_reduce},
    {"ncclBroadcast", &nccl.broadcast},     {"ncclAllGather", &nccl.all_gather},
    {"ncclGetErrorString", &nccl.describe}, {NULL, NULL},
};

static lazy_library library = {"nccl", NCCL_MAJOR, symbols, false};

typedef struct member {
    gpu gpu;
    ncclComm_t comm;
    void *stream; /* the context's, at the running call */
} member;

static tdm_status check_nccl(ncclResult_t result, const char *action)
{
    if (result == ncclSuccess)
        return TDM_OK;
    return tdm_fail(TDM_ERR_BACKEND, "NCCL could not %s: %s", action, nccl.describe(result));
}

/* ---- Opening and closing ---- */

static tdm_status join(member *me, const ranks *all, ncclUniqueId id)
{
    TRY(enter_gpu(&me->gpu));
    ncclComm_t comm = NULL;
    tdm_status status = check_nccl(nccl.join(&comm, all->count, id, all->own), "start");
    leave_gpu();
    if (status != TDM_OK)
        return tdm_fail(status, "%s (TANDEM_TRANSPORT=mpi does without it)", tdm_last_error());
    me->comm = comm;
    return TDM_OK;
}

static tdm_status open_nccl(tdm_mpi_group *group)
{
    const ranks *all = &group->ranks;
    ncclUniqueId id = {{0}};
    member *me = group->state = calloc(1, sizeof *me);
    if (!me)
        return share_status(all, tdm_fail(TDM_ERR_MEMORY, "out of host memory"));

    tdm_status status = find_gpu(&me->gpu, group->anchor);
    if (status == TDM_OK && all->own == 0)
        status = check_nccl(nccl.get_id(&id), "make an id");
    TRY(share_status(all, status));
    TRY(check_mpi(MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, all->comm), "pass NCCL's id on"));
    return join(me, all, id);
}

static void close_nccl(tdm_mpi_group *group)
{
    member *me = group->state;
    if (tdm_valid(group->anchor))
        tdm_layer_sync(tdm_outermost_layer(group->ctx), NULL);
    if (me->comm && enter_gpu(&me->gpu) == TDM_OK) {
        nccl.leave(me->comm);
        leave_gpu();
    }
    free(me);
}

/* ---- Exchanging ---- */

static tdm_status prepare(tdm_mpi_group *group, mail *m)
{
    (void)m;
    member *me = group->state;
    return tdm_stream(&me->stream, group->ctx);
}

static ncclResult_t queue_message(const member *me, const job *j, const message *each)
{
    static const ncclDataType_t elements[] = {[TDM_F32] = ncclFloat32,
                                              [TDM_F64] = ncclFloat64,
                                              [TDM_I32] = ncclInt32,
                                              [TDM_I64] = ncclInt64};
    static const ncclRedOp_t operations[] = {[TDM_MPI_SUM] = ncclSum,
                                             [TDM_MPI_MEAN] = ncclSum,
                                             [TDM_MPI_MAX] = ncclMax,
                                             [TDM_MPI_MIN] = ncclMin};
    size_t bytes = bytes_of(each->sent);
    if (j->kind == ALL_REDUCE)
        return nccl.all_reduce(each->from, each->to, each->length, elements[each->type],
                               operations[j->argument], me->comm, me->stream);
    if (j->kind == BROADCAST)
        return nccl.broadcast(each->from, each->to, bytes, ncclUint8, j->argument, me->comm,
                              me->stream);
    return nccl.all_gather(each->from, each->to, bytes, ncclUint8, me->comm, me->stream);
}

/* As one batch, which NCCL makes into as few launches as it can. */
static tdm_status queue_mail(const member *me, const mail *m)
{
    TRY(check_nccl(nccl.begin_batch(), "begin a batch"));
    ncclResult_t result = ncclSuccess;
    for (size_t i = 0; i < m->count && result == ncclSuccess; i++)
        result = queue_message(me, m->job, &m->messages[i]);
    ncclResult_t ending = nccl.end_batch();
    return check_nccl(result != ncclSuccess ? result : ending, "queue a message");
}

static tdm_status exchange(tdm_mpi_group *group, const mail *m)
{
    const member *me = group->state;
    TRY(enter_gpu(&me->gpu));
    tdm_status status = queue_mail(me, m);
    leave_gpu();
    return status;
}

/* ---- Whether it can serve ---- */

static tdm_status check_own_gpu(const ranks *all, const gpu *own)
{
    gpu_id *ids = calloc(all->count, sizeof *ids);
    tdm_status status =
        share_status(all, ids ? TDM_OK : tdm_fail(TDM_ERR_MEMORY, "out of host memory"));
    if (status == TDM_OK)
        status = check_mpi(
            MPI_Allgather(&own->id, sizeof *ids, MPI_BYTE, ids, sizeof *ids, MPI_BYTE, all->comm),
            "compare the GPUs");
    for (int rank = 0; ids && rank < all->own && status == TDM_OK; rank++)
        if (memcmp(&ids[rank], &own->id, sizeof *ids) == 0)
            status = tdm_fail(TDM_ERR_BACKEND, "the GPU is also that of rank %d", rank);
    free(ids);
    return status;
}

tdm_status find_nccl(const struct transport **found, const tdm_mpi_group *group)
{
    static const struct transport by_nccl = {"nccl", open_nccl, close_nccl, prepare, exchange};
    const ranks *all = &group->ranks;
    gpu own = {0};
    TRY(share_status(all, find_gpu(&own, group->anchor)));
    TRY(share_status(all, check_own_gpu(all, &own)));
    TRY(share_status(all, load_library(&library)));
    *found = &by_nccl;
    return TDM_OK;
}
