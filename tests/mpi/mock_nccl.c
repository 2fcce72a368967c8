/* NCCL's collectives as its manual defines them, by MPI over all ranks. */
#include "tests/mpi/mock.h"

#include <mpi.h>
#include <nccl.h>
#include <stdlib.h>
#include <string.h>

static const ncclUniqueId only_id = {"made on rank 0"};

struct ncclComm {
    MPI_Comm ranks;
};

ncclResult_t ncclGetUniqueId(ncclUniqueId *uniqueId)
{
    *uniqueId = only_id;
    return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int nranks, ncclUniqueId commId, int rank)
{
    if (getenv("MOCK_NCCL_FAILS"))
        return ncclSystemError;
    mock_require(mock_current_gpu == &mock_own_gpu, "the GPU must be current");
    mock_require(memcmp(&commId, &only_id, sizeof commId) == 0, "all ranks need one id");
    *comm = malloc(sizeof **comm);
    if (!*comm)
        return ncclSystemError;

    /* Ranks that share a GPU would meet here. */
    MPI_Comm sharers;
    int count = 0, own = 0;
    MPI_Comm_split(MPI_COMM_WORLD, mock_own_gpu.ordinal, 0, &sharers);
    MPI_Comm_size(sharers, &count);
    MPI_Comm_free(&sharers);
    mock_require(count == 1, "each rank needs its own GPU");

    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &(*comm)->ranks);
    MPI_Comm_size((*comm)->ranks, &count);
    MPI_Comm_rank((*comm)->ranks, &own);
    mock_require(count == nranks && own == rank, "the ranks must count from 0");
    return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm)
{
    MPI_Comm_free(&comm->ranks);
    free(comm);
    return ncclSuccess;
}

const char *ncclGetErrorString(ncclResult_t result)
{
    return result == ncclSystemError ? "a mock failure" : "no error";
}

/* nccl.h leaves their parameters unsaid. */
ncclResult_t ncclGroupStart(void); /* NOLINT(readability-redundant-declaration) */
ncclResult_t ncclGroupEnd(void);   /* NOLINT(readability-redundant-declaration) */

static int open_batches;

ncclResult_t ncclGroupStart(void)
{
    mock_require(open_batches++ == 0, "the last batch has not ended");
    return ncclSuccess;
}

ncclResult_t ncclGroupEnd(void)
{
    mock_require(--open_batches == 0, "no batch has begun");
    return ncclSuccess;
}

static MPI_Datatype admit(ncclDataType_t type, cudaStream_t stream)
{
    mock_require((void *)stream == &mock_own_gpu, "work belongs on the context's stream");
    switch (type) {
    case ncclUint8: return MPI_UINT8_T;
    case ncclInt32: return MPI_INT32_T;
    case ncclInt64: return MPI_INT64_T;
    case ncclFloat32: return MPI_FLOAT;
    case ncclFloat64: return MPI_DOUBLE;
    default: return MPI_DATATYPE_NULL;
    }
}

ncclResult_t ncclAllReduce(const void *sendbuff, void *recvbuff, size_t count,
                           ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                           cudaStream_t stream)
{
    MPI_Op operation = op == ncclSum   ? MPI_SUM
                       : op == ncclMax ? MPI_MAX
                       : op == ncclMin ? MPI_MIN
                                       : MPI_OP_NULL;
    MPI_Allreduce(sendbuff == recvbuff ? MPI_IN_PLACE : sendbuff, recvbuff, (int)count,
                  admit(datatype, stream), operation, comm->ranks);
    return ncclSuccess;
}

ncclResult_t ncclBroadcast(const void *sendbuff, void *recvbuff, size_t count,
                           ncclDataType_t datatype, int root, ncclComm_t comm, cudaStream_t stream)
{
    mock_require(sendbuff == recvbuff, "only a broadcast in place is known");
    MPI_Bcast(recvbuff, (int)count, admit(datatype, stream), root, comm->ranks);
    return ncclSuccess;
}

ncclResult_t ncclAllGather(const void *sendbuff, void *recvbuff, size_t sendcount,
                           ncclDataType_t datatype, ncclComm_t comm, cudaStream_t stream)
{
    MPI_Datatype element = admit(datatype, stream);
    MPI_Allgather(sendbuff, (int)sendcount, element, recvbuff, (int)sendcount, element,
                  comm->ranks);
    return ncclSuccess;
}
