#include "mpi/message.h"

#include <math.h>
#include <stdlib.h>

/* From this size on, copying a tensor twice costs more than a message of its own. */
enum { LARGE_BYTES = 256 << 10 };

typedef struct place {
    message *message; /* NULL for an empty tensor */
    int64_t start;
} place;

/* MPI has no narrow floats, and Open MPI's sum of bytes saturates on some processors. */
static tdm_dtype travelling_type(const job *j, tdm_dtype type)
{
    if (j->kind != ALL_REDUCE)
        return type;
    return type == TDM_F16 || type == TDM_BF16 ? TDM_F32 : type == TDM_U8 ? TDM_I32 : type;
}

/* Neither MPI's nor NCCL's maximum promises to keep a NaN. So such a tensor is followed by flags,
 * with a value for NaN that wins the reduction. This is that value, or 0 if there are no flags. */
static int nan_flag(const job *j, tdm_dtype type)
{
    if (j->kind != ALL_REDUCE || (type != TDM_F32 && type != TDM_F64))
        return 0;
    return j->argument == TDM_MPI_MAX ? 1 : j->argument == TDM_MPI_MIN ? -1 : 0;
}

static void place_tensors(mail *m)
{
    message *shared[TDM_U8 + 1] = {NULL};
    for (size_t i = 0; i < m->job->count; i++) {
        tdm_tensor t = m->job->inputs[i];
        if (tdm_count(t) == 0)
            continue;

        tdm_dtype type = travelling_type(m->job, t.type);
        bool is_large = bytes_of(t) >= LARGE_BYTES;
        message *into = !is_large && shared[type] ? shared[type] : &m->messages[m->count++];
        if (!is_large)
            shared[type] = into;
        m->places[i] = (place){into, into->length};
        into->type = type;
        into->length += tdm_count(t) * (nan_flag(m->job, type) ? 2 : 1);
        into->tensor_count++;
    }
}

/* ---- Receiving straight into an output ---- */

static bool is_packed(tdm_tensor t)
{
    int64_t stride = 1;
    for (int axis = t.rank - 1; axis >= 0; stride *= t.shape[axis--])
        if (t.shape[axis] > 1 && t.strides[axis] != stride)
            return false;
    return true;
}

typedef struct stretch {
    uintptr_t start, end;
} stretch;

static stretch stretch_of(tdm_tensor t)
{
    void *first = NULL;
    tdm_address(&first, t);
    int64_t size = (int64_t)tdm_dtype_size(t.type);
    stretch s = {(uintptr_t)first, (uintptr_t)first + size};
    for (int axis = 0; axis < t.rank; axis++)
        *(t.strides[axis] < 0 ? &s.start : &s.end) += (t.shape[axis] - 1) * t.strides[axis] * size;
    return s;
}

static bool can_borrow(const mail *m, size_t i)
{
    const message *own = m->places[i].message;
    tdm_tensor out = m->job->outputs[i];
    if (own->tensor_count > 1 || own->type != out.type || nan_flag(m->job, own->type) ||
        !is_packed(out))
        return false;

    stretch mine = stretch_of(out);
    for (size_t other = 0; other < m->job->count; other++) {
        if (other == i || !m->places[other].message)
            continue;
        stretch theirs = stretch_of(m->job->outputs[other]);
        if (theirs.start < mine.end && mine.start < theirs.end)
            return false;
    }
    return true;
}

/* ---- Packing and unpacking ---- */

/* For the message that tensor i begins. */
static tdm_status make_room(const mail *m, size_t i, tdm_context *ctx)
{
    message *own = m->places[i].message;
    bool gathers = m->job->kind == ALL_GATHER;
    int64_t length = own->length * (gathers ? m->ranks->count : 1);

    own->is_borrowed = can_borrow(m, i);
    own->received = own->is_borrowed ? tdm_reshape(m->job->outputs[i], 1, &length)
                                     : tdm_vector(ctx, own->type, length);
    TRY(tdm_check_tensor(ctx, "a message", own->received, false));
    own->sent = gathers ? tdm_vector(ctx, own->type, own->length) : own->received;
    TRY(tdm_check_tensor(ctx, "a message", own->sent, false));
    TRY(tdm_address(&own->from, own->sent));
    return tdm_address(&own->to, own->received);
}

/* A part of the last axis of `whole`, in the shape of `model`. */
static tdm_tensor part_of(tdm_tensor whole, int64_t start, int64_t length, tdm_tensor model)
{
    return tdm_reshape(tdm_slice(whole, -1, start, start + length), model.rank, model.shape);
}

static tdm_status pack(const job *j, tdm_tensor in, place at)
{
    if (at.message->is_borrowed && j->kind != ALL_GATHER)
        return TDM_OK;

    int64_t n = tdm_count(in);
    TRY(tdm_copy(part_of(at.message->sent, at.start, n, in), in));
    int flag = nan_flag(j, at.message->type);
    return flag ? tdm_eval(part_of(at.message->sent, at.start + n, n, in), "a != a ? b : 0",
                           TDM_LIST(in, tdm_scalar(flag)))
                : TDM_OK;
}

tdm_status pack_mail(mail *m, tdm_context *ctx)
{
    const job *j = m->job;
    if (j->count == 0)
        return TDM_OK;
    m->messages = calloc(j->count, sizeof *m->messages);
    m->places = calloc(j->count, sizeof *m->places);
    if (!m->messages || !m->places)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");

    place_tensors(m);
    for (size_t i = 0; i < j->count; i++) {
        if (m->places[i].message && m->places[i].start == 0)
            TRY(make_room(m, i, ctx));
        if (m->places[i].message && is_sender(m))
            TRY(pack(j, j->inputs[i], m->places[i]));
    }
    return TDM_OK;
}

static tdm_status unpack(const mail *m, tdm_tensor out, int64_t n, place at)
{
    const job *j = m->job;
    tdm_tensor whole = tdm_groups(at.message->received, 0, at.message->length);
    tdm_tensor values = part_of(whole, at.start, n, out);
    if (j->kind == ALL_REDUCE && j->argument == TDM_MPI_MEAN)
        return tdm_divide(out, values, tdm_scalar(m->ranks->count));
    if (nan_flag(j, at.message->type))
        return tdm_eval(out, "b != 0 ? c : a",
                        TDM_LIST(values, part_of(whole, at.start + n, n, out), tdm_scalar(NAN)));
    return at.message->is_borrowed ? TDM_OK : tdm_copy(out, values);
}

tdm_status unpack_mail(const mail *m)
{
    for (size_t i = 0; i < m->job->count && is_receiver(m); i++)
        if (m->places[i].message)
            TRY(unpack(m, m->job->outputs[i], tdm_count(m->job->inputs[i]), m->places[i]));
    return TDM_OK;
}

void discard_mail(const mail *m)
{
    for (size_t i = 0; i < m->count; i++) {
        const message *each = &m->messages[i];
        if (!each->is_borrowed && tdm_valid(each->received))
            tdm_free(each->received);
        if (m->job->kind == ALL_GATHER && tdm_valid(each->sent))
            tdm_free(each->sent);
    }
    free(m->messages);
    free(m->places);
}
