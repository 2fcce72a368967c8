/* Stores, and random views of them. A view is built backwards: each way of making one asks for a
 * random view of the shape that it needs. */
#include "tests/differential/pool.h"

#include <stdlib.h>
#include <string.h>

/* Short stores make operands meet often, and are quick to check. Each length comes twice. */
static const int64_t store_lengths[STORES_OF_A_TYPE / 2] = {1 << 10, 1 << 13, LONGEST_STORE};

size_t bytes_of(tdm_tensor t)
{
    return tdm_count(t) * tdm_dtype_size(t.type);
}

tdm_status stock_pool(pool *p, dice *d)
{
    for (int i = 0; i < STORES; i++) {
        store *s = &p->stores[i];
        for (int side = 0; side < SIDES; side++) {
            s->sides[side] = tdm_vector(p->contexts[side], TDM_F32 + i / STORES_OF_A_TYPE,
                                        store_lengths[i % STORES_OF_A_TYPE / 2]);
            if (!tdm_valid(s->sides[side]))
                return TDM_ERR_TENSOR;
        }
        s->values = malloc(bytes_of(s->sides[TESTED]));
        if (!s->values)
            return TDM_ERR_MEMORY;
        renew_values((view){s, s->sides[TESTED]}, d);
    }
    return TDM_OK;
}

void close_pool(pool *p)
{
    for (int i = 0; i < STORES; i++)
        free(p->stores[i].values);
    for (int side = 0; side < SIDES; side++)
        tdm_close(p->contexts[side]);
}

int64_t count_of(shape s)
{
    int64_t count = 1;
    for (int axis = 0; axis < s.rank; axis++)
        if (__builtin_mul_overflow(count, s.extents[axis], &count))
            return INT64_MAX;
    return count;
}

tdm_tensor on_side(view v, int side)
{
    const tdm_tensor *t = &v.tensor;
    if (side == TESTED || !v.store)
        return *t;
    return tdm_strided(v.store->sides[side], tdm_count(*t) > 0 ? t->offset : 0, t->rank, t->shape,
                       t->strides);
}

int64_t place_of(const tdm_tensor *t, int64_t position)
{
    int64_t place = t->offset;
    for (int axis = t->rank - 1; axis >= 0; axis--) {
        place += position % t->shape[axis] * t->strides[axis];
        position /= t->shape[axis];
    }
    return place;
}

/* ---- Views ---- */

typedef struct maker {
    pool *pool;
    dice *dice;
    tdm_dtype type;
    bool is_input;
    store *store; /* that was chosen */
} maker;

/* Half of the inputs begin where the latest output of their type does. */
static tdm_tensor packed(maker *m, shape s)
{
    int64_t count = count_of(s);
    const view *latest = &m->pool->latest[m->type];
    int64_t start = latest->tensor.offset;
    m->store = latest->store;

    if (!m->is_input || !m->store || start + count > m->store->sides[TESTED].shape[0] ||
        one_in(m->dice, 2)) {
        int64_t size = 0;
        while (store_lengths[size] < 4 * count && store_lengths[size] < LONGEST_STORE)
            size++;
        int64_t first = (int64_t)(m->type - TDM_F32) * STORES_OF_A_TYPE + 2 * size;
        m->store = &m->pool->stores[first + below(m->dice, 2)];
        start = below(m->dice, store_lengths[size] - count + 1);
        if (one_in(m->dice, 2))
            start -= start % 16;
    }
    return tdm_reshape(tdm_slice(m->store->sides[TESTED], 0, start, start + count), s.rank,
                       s.extents);
}

static shape with_extent(shape s, int axis, int64_t extent)
{
    s.extents[axis] = extent;
    return s;
}

static shape with_axis(shape s, int axis, int64_t extent)
{
    memmove(&s.extents[axis + 1], &s.extents[axis], (s.rank++ - axis) * sizeof *s.extents);
    return with_extent(s, axis, extent);
}

static shape without_axis(shape s, int axis)
{
    memmove(&s.extents[axis], &s.extents[axis + 1], (--s.rank - axis) * sizeof *s.extents);
    return s;
}

static tdm_tensor any_view(maker *m, shape s);

static tdm_tensor shuffled(maker *m, shape s)
{
    int axes[TDM_MAX_RANK] = {0};
    for (int i = 0; i < s.rank; i++) {
        int64_t other = below(m->dice, i + 1);
        axes[i] = axes[other];
        axes[other] = i;
    }
    shape whole = s;
    for (int i = 0; i < s.rank; i++)
        whole.extents[axes[i]] = s.extents[i];
    return tdm_permute(any_view(m, whole), s.rank, axes);
}

/* Invalid where the way that it picks does not suit the shape. */
static tdm_tensor derived(maker *m, shape s)
{
    enum { SLICE, STEP, TRANSPOSE, PERMUTE, REVERSE, BROADCAST, WINDOWS, DIAGONAL, WAYS };
    int axis = (int)below(m->dice, s.rank);
    int last = s.rank - 1;
    int64_t extent = s.extents[axis];
    int64_t some = 1 + below(m->dice, 3);
    int64_t skipped = below(m->dice, some + 1);

    switch (below(m->dice, WAYS)) {
    case SLICE:
        return tdm_slice(any_view(m, with_extent(s, axis, extent + some)), axis, skipped,
                         skipped + extent);
    case STEP:
        if (s.rank == TDM_MAX_RANK)
            break;
        return tdm_select(any_view(m, with_axis(s, axis + 1, some + 1)), axis + 1, skipped);
    case TRANSPOSE:
        if (s.rank < 2)
            break;
        return tdm_transpose(
            any_view(m, with_axis(without_axis(s, last), last - 1, s.extents[last])));
    case PERMUTE: return shuffled(m, s);
    case REVERSE: return tdm_reverse(any_view(m, s), axis);
    case BROADCAST:
        if (!m->is_input)
            break;
        return tdm_broadcast(any_view(m, with_extent(s, axis, 1)), s.rank, s.extents);
    case WINDOWS: {
        if (axis == last || count_of(s) == 0)
            break;
        int64_t size = s.extents[axis + 1];
        int64_t step = m->is_input ? some : size + skipped;
        shape whole = with_extent(without_axis(s, axis), axis, (extent - 1) * step + size);
        return tdm_windows(any_view(m, whole), axis, size, step);
    }
    default:
        if (s.rank == TDM_MAX_RANK)
            break;
        return tdm_diagonal(any_view(m, with_axis(s, s.rank, s.extents[last])));
    }
    return (tdm_tensor){0};
}

static tdm_tensor any_view(maker *m, shape s)
{
    if (count_of(s) > LONGEST_STORE)
        return (tdm_tensor){0};
    tdm_tensor t = s.rank > 0 && !one_in(m->dice, 3) ? derived(m, s) : (tdm_tensor){0};
    return tdm_valid(t) ? t : packed(m, s);
}

view random_view(pool *p, dice *d, tdm_dtype type, shape s, bool is_input)
{
    maker m = {p, d, type, is_input, NULL};
    tdm_tensor t = any_view(&m, s);
    return (view){m.store, t};
}
