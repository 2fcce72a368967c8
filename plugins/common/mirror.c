/* Moves operands between back ends. Only transfers are used: if the first back end packed its own
 * views, a fault in its copying would reach both sides of the comparison. */
#include "plugins/common/mirror.h"

#include <stdlib.h>

#include "plugins/common/record.h"

enum {
    WINDOW_BYTES = 1 << 20, /* the most that is read at once, gaps and all */
    GAP_BYTES = 4096,       /* a longer gap costs more to read than to skip with a new transfer */
};

/* ---- Blocks: an operand's elements in the order of their addresses ---- */

typedef struct block {
    char *start;
    int64_t element_size;
    int rank;
    int axes[TDM_MAX_RANK]; /* the operand's, by falling stride */
    int64_t shape[TDM_MAX_RANK];
    int64_t strides[TDM_MAX_RANK]; /* in bytes, and positive */
} block;

static bool has_data(const tdm_operand *operand)
{
    return !operand->immediate && count_elements(operand) > 0;
}

static int64_t origin_of(const tdm_operand *operand)
{
    int64_t origin = 0;
    for (int axis = 0; axis < operand->rank; axis++)
        if (operand->strides[axis] < 0)
            origin -= operand->strides[axis] * (operand->shape[axis] - 1);
    return origin;
}

static block block_of(const tdm_operand *operand)
{
    block b = {.element_size = (int64_t)tdm_dtype_size(operand->type)};
    b.start = (char *)operand->data - origin_of(operand) * b.element_size;

    for (int axis = 0; axis < operand->rank; axis++) {
        int64_t stride = llabs(operand->strides[axis]);
        if (stride == 0)
            continue;
        int i = b.rank++;
        for (; i > 0 && llabs(operand->strides[b.axes[i - 1]]) < stride; i--)
            b.axes[i] = b.axes[i - 1];
        b.axes[i] = axis;
    }
    for (int i = 0; i < b.rank; i++) {
        b.shape[i] = operand->shape[b.axes[i]];
        b.strides[i] = llabs(operand->strides[b.axes[i]]) * b.element_size;
    }
    return b;
}

static int64_t spanned_bytes(const block *b)
{
    int64_t bytes = b->element_size;
    for (int i = 0; i < b->rank; i++)
        bytes += b->strides[i] * (b->shape[i] - 1);
    return bytes;
}

/* INT64_MAX if there are more, as there can be in a view that overlaps itself. */
static int64_t packed_bytes(const block *b)
{
    int64_t bytes = b->element_size;
    for (int i = 0; i < b->rank; i++)
        if (__builtin_mul_overflow(bytes, b->shape[i], &bytes))
            return INT64_MAX;
    return bytes;
}

/* Packing would save nothing, or would even repeat elements. */
static bool is_copied_whole(const block *b)
{
    return spanned_bytes(b) <= packed_bytes(b);
}

/* The same block, with each unbroken run of elements as one element. */
static block as_runs(block b)
{
    while (b.rank > 0 && (b.shape[b.rank - 1] == 1 || b.strides[b.rank - 1] == b.element_size))
        b.element_size *= b.shape[--b.rank];
    return b;
}

stretch stretch_of(const tdm_operand *operand)
{
    if (!has_data(operand))
        return (stretch){0, 0};
    block b = block_of(operand);
    return (stretch){(uintptr_t)b.start, (uintptr_t)b.start + spanned_bytes(&b)};
}

/* ---- Layout ---- */

static void pack_strides(tdm_operand *twin, const block *b)
{
    int64_t stride = 1;
    for (int i = b->rank - 1; i >= 0; i--) {
        int axis = b->axes[i];
        twin->strides[axis] = twin->strides[axis] < 0 ? -stride : stride;
        stride *= b->shape[i];
    }
}

void mirror_plan(mirror *m, const tdm_operand *source)
{
    m->source = m->twin = *source;
    m->twin.data = NULL;
    m->count = m->origin = 0;
    m->bytes = 0;
    if (!has_data(source))
        return;

    block b = block_of(source);
    if (is_copied_whole(&b)) {
        m->bytes = spanned_bytes(&b);
    } else {
        m->bytes = packed_bytes(&b);
        pack_strides(&m->twin, &b);
    }
    m->count = (int64_t)m->bytes / b.element_size;
    m->origin = origin_of(&m->twin);
}

static size_t remote_bytes(const mirror *m)
{
    return m->count * tdm_dtype_size(m->remote_type);
}

tdm_status mirror_reserve(mirror *m, tdm_layer *second, tdm_dtype type)
{
    m->remote_type = type;
    if (remote_bytes(m) > m->remote_capacity) {
        if (m->remote)
            tdm_layer_release(second, m->remote);
        tdm_status status = tdm_layer_allocate(second, remote_bytes(m), &m->remote);
        m->remote_capacity = status == TDM_OK ? remote_bytes(m) : 0;
        if (status != TDM_OK) {
            m->remote = NULL;
            return status;
        }
    }
    if (m->count > 0)
        m->twin.data = (char *)m->remote + m->origin * tdm_dtype_size(type);
    return TDM_OK;
}

void mirror_free(mirror *m, tdm_layer *second)
{
    free(m->host.data);
    if (m->remote)
        tdm_layer_release(second, m->remote);
}

int64_t mirror_place(const mirror *m, const int64_t *position)
{
    int64_t place = m->origin;
    for (int axis = 0; axis < m->twin.rank; axis++)
        place += position[axis] * m->twin.strides[axis];
    return place;
}

int64_t mirror_coordinate(const mirror *m, int64_t place, int axis)
{
    int64_t stride = m->twin.strides[axis];
    if (stride == 0)
        return 0;
    int64_t steps = place / llabs(stride) % m->twin.shape[axis];
    return stride > 0 ? steps : m->twin.shape[axis] - 1 - steps;
}

void mirror_position(const mirror *m, int64_t place, int64_t *position)
{
    for (int axis = 0; axis < m->twin.rank; axis++)
        position[axis] = mirror_coordinate(m, place, axis);
}

/* ---- Transfers ---- */

typedef struct passage {
    tdm_layer *first;
    bool stores;
    char *window;
} passage;

/* Goes through axes `axis` and up of a block that lies at `spread`, and returns the end of their
 * part of `packed`. */
static char *exchange(const passage *p, char *packed, char *spread, const block *b, int axis)
{
    if (axis == b->rank) {
        memcpy(p->stores ? spread : packed, p->stores ? packed : spread, b->element_size);
        return packed + b->element_size;
    }
    for (int64_t i = 0; i < b->shape[axis]; i++)
        packed = exchange(p, packed, spread + i * b->strides[axis], b, axis + 1);
    return packed;
}

static tdm_status move_run(const passage *p, char *host, char *memory, size_t bytes)
{
    return p->stores ? tdm_layer_upload(p->first, memory, host, bytes)
                     : tdm_layer_download(p->first, host, memory, bytes);
}

/* Halves a block until each part is one run, or is short and close enough to move with its gaps. */
static tdm_status move_packed(const passage *p, char *packed, block whole)
{
    block b = as_runs(whole);
    if (b.rank == 0)
        return move_run(p, packed, b.start, b.element_size);

    int64_t span = spanned_bytes(&b);
    int64_t runs = packed_bytes(&b) / b.element_size;
    if (span <= WINDOW_BYTES && span / (b.element_size + GAP_BYTES) < runs - 1) {
        tdm_status status = tdm_layer_download(p->first, p->window, b.start, span);
        if (status != TDM_OK)
            return status;
        exchange(p, packed, p->window, &b, 0);
        return p->stores ? move_run(p, p->window, b.start, span) : TDM_OK;
    }

    int axis = 0;
    while (b.shape[axis] == 1)
        axis++;
    block rest = b;
    b.shape[axis] /= 2;
    rest.shape[axis] -= b.shape[axis];
    rest.start += b.shape[axis] * b.strides[axis];

    tdm_status status = move_packed(p, packed, b);
    return status == TDM_OK ? move_packed(p, packed + packed_bytes(&b), rest) : status;
}

tdm_status mirror_prepare(const mirror *m, buffer *copy, buffer *window)
{
    stretch s = stretch_of(&m->source);
    tdm_status status = buffer_reserve(copy, m->bytes);
    bool has_gaps = s.end - s.start > m->bytes;
    return status == TDM_OK && has_gaps ? buffer_reserve(window, WINDOW_BYTES) : status;
}

static tdm_status move(const mirror *m, tdm_layer *first, bool stores, buffer *copy, buffer *window)
{
    tdm_status status = mirror_prepare(m, copy, window);
    if (status != TDM_OK || m->bytes == 0)
        return status;

    const passage p = {first, stores, window->data};
    block b = block_of(&m->source);
    return is_copied_whole(&b) ? move_run(&p, copy->data, b.start, m->bytes)
                               : move_packed(&p, copy->data, b);
}

tdm_status mirror_fetch(const mirror *m, tdm_layer *first, buffer *into, buffer *window)
{
    return move(m, first, false, into, window);
}

tdm_status mirror_store(const mirror *m, tdm_layer *first, buffer *from, buffer *window)
{
    return move(m, first, true, from, window);
}

tdm_status mirror_send(const mirror *m, tdm_layer *second, const buffer *from)
{
    return m->bytes == 0 ? TDM_OK
                         : tdm_layer_upload(second, m->remote, from->data, remote_bytes(m));
}

tdm_status mirror_receive(const mirror *m, tdm_layer *second, buffer *into)
{
    tdm_status status = buffer_reserve(into, remote_bytes(m));
    if (status != TDM_OK || m->bytes == 0)
        return status;
    return tdm_layer_download(second, into->data, m->remote, remote_bytes(m));
}
