/* Messages by MPI, from where they lie if that is host memory, and else from pinned copies. */
#include "mpi/transport.h"

#include <stdlib.h>
#include <string.h>

/* MPI counts in int, and a reduction's own scratch memory follows the size of a piece. */
enum { PIECE_BYTES = 16 << 20, ALIGNMENT = 64 };

typedef struct pinned {
    bool is_needed;
    void *memory;
    size_t bytes;
} pinned;

static tdm_status open_mpi(tdm_mpi_group *group)
{
    pinned *room = group->state = calloc(1, sizeof *room);
    if (!room)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    room->is_needed = strcmp(tdm_memory_space(group->ctx), "host") != 0;
    return TDM_OK;
}

static void close_mpi(tdm_mpi_group *group)
{
    pinned *room = group->state;
    if (tdm_valid(group->anchor))
        tdm_host_free(group->ctx, room->memory);
    free(room);
}

/* ---- To and from the host ---- */

static size_t padded_bytes(tdm_tensor t)
{
    return (bytes_of(t) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static tdm_status reserve(pinned *room, tdm_context *ctx, size_t bytes)
{
    if (bytes <= room->bytes)
        return TDM_OK;
    TRY(tdm_host_free(ctx, room->memory));
    room->memory = NULL;
    room->bytes = 0;
    TRY(tdm_host_alloc(&room->memory, ctx, bytes));
    room->bytes = bytes;
    return TDM_OK;
}

static tdm_status download(pinned *room, tdm_context *ctx, mail *m)
{
    bool gathers = m->job->kind == ALL_GATHER;
    size_t bytes = 0;
    for (const message *each = m->messages; each < m->messages + m->count; each++)
        bytes += padded_bytes(each->received) + (gathers ? padded_bytes(each->sent) : 0);
    TRY(reserve(room, ctx, bytes));

    char *next = room->memory;
    for (message *each = m->messages; each < m->messages + m->count; each++) {
        each->from = next;
        each->to = gathers ? next + padded_bytes(each->sent) : next;
        next = (char *)each->to + padded_bytes(each->received);
        if (is_sender(m))
            TRY(tdm_read_async(each->from, bytes_of(each->sent), each->sent));
    }
    return TDM_OK;
}

/* The wait also covers the last call's uploads. It leaves any fault in data for tdm_sync(). */
static tdm_status prepare(tdm_mpi_group *group, mail *m)
{
    pinned *room = group->state;
    if (room->is_needed && m->count > 0)
        TRY(download(room, group->ctx, m));
    return tdm_layer_sync(tdm_outermost_layer(group->ctx), NULL);
}

/* ---- Between the ranks ---- */

static int reduce_piece(const mail *m, tdm_dtype type, void *data, int bytes)
{
    MPI_Datatype element = type == TDM_F32   ? MPI_FLOAT
                           : type == TDM_F64 ? MPI_DOUBLE
                           : type == TDM_I32 ? MPI_INT32_T
                                             : MPI_INT64_T;
    MPI_Op operation = m->job->argument == TDM_MPI_MAX   ? MPI_MAX
                       : m->job->argument == TDM_MPI_MIN ? MPI_MIN
                                                         : MPI_SUM;
    return MPI_Allreduce(MPI_IN_PLACE, data, bytes / (int)tdm_dtype_size(type), element, operation,
                         m->ranks->comm);
}

/* The ranks' pieces land `spacing` bytes apart. */
static int gather_piece(const mail *m, void *to, const void *from, int bytes, size_t spacing)
{
    MPI_Datatype piece, spaced;
    MPI_Type_contiguous(bytes, MPI_BYTE, &piece);
    MPI_Type_create_resized(piece, 0, (MPI_Aint)spacing, &spaced);
    MPI_Type_commit(&spaced);
    int code = MPI_Allgather(from, bytes, MPI_BYTE, to, 1, spaced, m->ranks->comm);
    MPI_Type_free(&spaced);
    MPI_Type_free(&piece);
    return code;
}

static tdm_status pass_message(const mail *m, const message *each)
{
    size_t total = bytes_of(each->sent);
    int code = MPI_SUCCESS;
    for (size_t done = 0; done < total && code == MPI_SUCCESS; done += PIECE_BYTES) {
        int bytes = total - done < PIECE_BYTES ? (int)(total - done) : PIECE_BYTES;
        char *to = (char *)each->to + done;
        if (m->job->kind == ALL_REDUCE)
            code = reduce_piece(m, each->type, to, bytes);
        else if (m->job->kind == BROADCAST)
            code = MPI_Bcast(to, bytes, MPI_BYTE, m->job->argument, m->ranks->comm);
        else
            code = gather_piece(m, to, (char *)each->from + done, bytes, total);
    }
    return check_mpi(code, "pass a message");
}

/* An upload that fails must not leave the other ranks waiting, so those come last. */
static tdm_status exchange(tdm_mpi_group *group, const mail *m)
{
    const pinned *room = group->state;
    for (size_t i = 0; i < m->count; i++)
        TRY(pass_message(m, &m->messages[i]));
    for (size_t i = 0; i < m->count && room->is_needed && is_receiver(m); i++) {
        const message *each = &m->messages[i];
        TRY(tdm_write_async(each->received, each->to, bytes_of(each->received)));
    }
    return TDM_OK;
}

const struct transport mpi_transport = {"mpi", open_mpi, close_mpi, prepare, exchange};
