/* Views: new geometry over the same storage. */
#include "core/check.h"
#include "core/request.h"
#include "core/tensor/geometry.h"

#include <inttypes.h>

/* Takes t, to be edited into its view. An empty tensor has no elements to keep track of, and its
 * strides may be anything, so they go before any arithmetic on them. */
static bool begin_view(request *r, tdm_tensor *t)
{
    if (!take_storage(r, "t", t))
        return false;

    bool empty = product(t->rank, t->shape) == 0;
    for (int i = 0; i < TDM_MAX_RANK; i++)
        if (empty || i >= t->rank)
            t->strides[i] = 0;
    t->kind = TENSOR_VIEW;
    return true;
}

/* The stride of an axis of extent 1 is never used, and may be anything too. */
static int64_t stride_of(const tdm_tensor *t, int axis)
{
    return t->shape[axis] > 1 ? t->strides[axis] : 0;
}

static void set_geometry(tdm_tensor *t, int rank, const int64_t *shape, const int64_t *strides)
{
    t->rank = rank;
    for (int i = 0; i < TDM_MAX_RANK; i++) {
        t->shape[i] = i < rank ? shape[i] : 0;
        t->strides[i] = i < rank ? strides[i] : 0;
    }
}

static shape_text shape_of_tensor(const tdm_tensor *t)
{
    return numbers_text(t->rank, t->shape);
}

static tdm_status check_matrices(const tdm_tensor *t)
{
    if (t->rank < 2)
        return tdm_fail(TDM_ERR_SHAPE, "t has shape %s; it must have rank 2 or more",
                        shape_of_tensor(t).text);
    return TDM_OK;
}

static tdm_status permute(tdm_tensor *t, int rank, const int *axes)
{
    if (rank != t->rank)
        return tdm_fail(TDM_ERR_SHAPE, "rank is %d, but t has shape %s", rank,
                        shape_of_tensor(t).text);
    if (rank > 0 && !axes)
        return tdm_fail(TDM_ERR_ARGUMENT, "axes is NULL");

    const tdm_tensor old = *t;
    bool used[TDM_MAX_RANK] = {false};
    for (int i = 0; i < rank; i++) {
        int axis = axes[i];
        TRY(check_axis(&axis, rank));
        if (used[axis])
            return tdm_fail(TDM_ERR_ARGUMENT, "axes holds axis %d twice", axis);
        used[axis] = true;
        t->shape[i] = old.shape[axis];
        t->strides[i] = old.strides[axis];
    }
    return TDM_OK;
}

tdm_tensor tdm_permute(tdm_tensor t, int rank, const int *axes)
{
    request r = {.function = __func__};
    if (begin_view(&r, &t))
        r.status = permute(&t, rank, axes);
    return finish_tensor(&r, &t);
}

static tdm_status transpose(tdm_tensor *t)
{
    TRY(check_matrices(t));

    int axes[TDM_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    axes[t->rank - 2] = -1;
    axes[t->rank - 1] = -2;
    return permute(t, t->rank, axes);
}

tdm_tensor tdm_transpose(tdm_tensor t)
{
    request r = {.function = __func__};
    if (begin_view(&r, &t))
        r.status = transpose(&t);
    return finish_tensor(&r, &t);
}

static tdm_status slice(tdm_tensor *t, int axis, int64_t start, int64_t stop)
{
    TRY(check_axis(&axis, t->rank));
    if (start < 0 || start > stop || stop > t->shape[axis])
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "start %" PRId64 " and stop %" PRId64 " do not fit axis %d of shape %s",
                        start, stop, axis, shape_of_tensor(t).text);

    if (start < stop)
        t->offset += start * t->strides[axis];
    t->shape[axis] = stop - start;
    return TDM_OK;
}

tdm_tensor tdm_slice(tdm_tensor t, int axis, int64_t start, int64_t stop)
{
    request r = {.function = __func__};
    if (begin_view(&r, &t))
        r.status = slice(&t, axis, start, stop);
    return finish_tensor(&r, &t);
}

static tdm_status select_position(tdm_tensor *t, int axis, int64_t position)
{
    TRY(check_axis(&axis, t->rank));
    if (position < 0 || position >= t->shape[axis])
        return tdm_fail(TDM_ERR_ARGUMENT, "position %" PRId64 " is not on axis %d of shape %s",
                        position, axis, shape_of_tensor(t).text);

    t->offset += position * t->strides[axis];
    for (int i = axis + 1; i < t->rank; i++) {
        t->shape[i - 1] = t->shape[i];
        t->strides[i - 1] = t->strides[i];
    }
    set_geometry(t, t->rank - 1, t->shape, t->strides);
    return TDM_OK;
}

tdm_tensor tdm_select(tdm_tensor t, int axis, int64_t position)
{
    request r = {.function = __func__};
    if (begin_view(&r, &t))
        r.status = select_position(&t, axis, position);
    return finish_tensor(&r, &t);
}

/* Copies `asked`, with its one -1 replaced so that there are `count` elements. */
static tdm_status complete_shape(int64_t *shape, int rank, const int64_t *asked, int64_t count)
{
    if (rank < 0 || rank > TDM_MAX_RANK || !asked)
        TRY(check_shape(rank, asked));

    int open_axis = -1;
    for (int i = 0; asked && i < rank; i++) {
        if (asked[i] == -1 && open_axis < 0)
            open_axis = i;
        shape[i] = i == open_axis ? 1 : asked[i];
    }
    if (!countable(rank, shape))
        return check_shape(rank, asked);

    int64_t known = product(rank, shape);
    if (open_axis >= 0 && known > 0 && count % known == 0)
        shape[open_axis] = count / known;
    else if (open_axis >= 0 || known != count)
        return tdm_fail(TDM_ERR_SHAPE, "the shape %s does not fit t's %" PRId64 " elements",
                        numbers_text(rank, asked).text, count);
    return TDM_OK;
}

/* Deals t's elements out to the new axes, from the last. Each takes its share from a run of evenly
 * spaced elements, and the run grows by t's next axis where that carries it on. */
static bool find_strides(const tdm_tensor *t, int rank, const int64_t *shape, int64_t *strides)
{
    int next = t->rank - 1;
    int64_t run = 1;
    int64_t spacing = 1;

    for (int i = rank - 1; i >= 0; i--) {
        for (; run % shape[i] != 0; next--) {
            if (t->shape[next] == 1)
                continue;
            if (run == 1)
                spacing = t->strides[next];
            else if (t->strides[next] != spacing * run)
                return false;
            run *= t->shape[next];
        }
        strides[i] = spacing;
        spacing *= shape[i];
        run /= shape[i];
    }
    return true;
}

static tdm_status reshape(tdm_tensor *t, int rank, const int64_t *asked)
{
    int64_t count = product(t->rank, t->shape);
    int64_t shape[TDM_MAX_RANK] = {0};
    int64_t strides[TDM_MAX_RANK] = {0};
    TRY(complete_shape(shape, rank, asked, count));

    if (count > 0 && !find_strides(t, rank, shape, strides))
        return tdm_fail(TDM_ERR_SHAPE, "t, of shape %s and strides %s, needs a copy to become %s",
                        shape_of_tensor(t).text, numbers_text(t->rank, t->strides).text,
                        numbers_text(rank, shape).text);
    set_geometry(t, rank, shape, strides);
    return TDM_OK;
}

tdm_tensor tdm_reshape(tdm_tensor t, int rank, const int64_t *shape)
{
    request r = {.function = __func__};
    if (begin_view(&r, &t))
        r.status = reshape(&t, rank, shape);
    return finish_tensor(&r, &t);
}

static tdm_status broadcast(tdm_tensor *t, int rank, const int64_t *shape)
{
    TRY(check_shape(rank, shape));

    int64_t strides[TDM_MAX_RANK] = {0};
    int added = rank - t->rank;
    for (int i = 0; i < t->rank; i++) {
        if (added < 0 || (t->shape[i] != 1 && t->shape[i] != shape[i + added]))
            return tdm_fail(TDM_ERR_SHAPE, "t has shape %s, which does not broadcast to %s",
                            shape_of_tensor(t).text, numbers_text(rank, shape).text);
        strides[i + added] = stride_of(t, i);
    }
    set_geometry(t, rank, shape, strides);
    return TDM_OK;
}

tdm_tensor tdm_broadcast(tdm_tensor t, int rank, const int64_t *shape)
{
    request r = {.function = __func__};
    if (begin_view(&r, &t))
        r.status = broadcast(&t, rank, shape);
    return finish_tensor(&r, &t);
}

static tdm_status reverse(tdm_tensor *t, int axis)
{
    TRY(check_axis(&axis, t->rank));
    t->offset += (t->shape[axis] - 1) * stride_of(t, axis);
    t->strides[axis] = -stride_of(t, axis);
    return TDM_OK;
}

tdm_tensor tdm_reverse(tdm_tensor t, int axis)
{
    request r = {.function = __func__};
    if (begin_view(&r, &t))
        r.status = reverse(&t, axis);
    return finish_tensor(&r, &t);
}

static tdm_status diagonal(tdm_tensor *t)
{
    TRY(check_matrices(t));

    int rows = t->rank - 2;
    int cols = t->rank - 1;
    t->strides[rows] = stride_of(t, rows) + stride_of(t, cols);
    if (t->shape[cols] < t->shape[rows])
        t->shape[rows] = t->shape[cols];
    set_geometry(t, t->rank - 1, t->shape, t->strides);
    return TDM_OK;
}

tdm_tensor tdm_diagonal(tdm_tensor t)
{
    request r = {.function = __func__};
    if (begin_view(&r, &t))
        r.status = diagonal(&t);
    return finish_tensor(&r, &t);
}

static tdm_status windows(tdm_tensor *t, int axis, int64_t size, int64_t step)
{
    TRY(check_axis(&axis, t->rank));
    if (size < 1 || step < 1)
        return tdm_fail(TDM_ERR_ARGUMENT, "size %" PRId64 " and step %" PRId64 " must be positive",
                        size, step);
    if (t->rank == TDM_MAX_RANK)
        return tdm_fail(TDM_ERR_SHAPE, "t has rank %d, and no room for another axis", t->rank);

    int64_t count = size > t->shape[axis] ? 0 : (t->shape[axis] - size) / step + 1;
    for (int i = t->rank++; i > axis; i--) {
        t->shape[i] = t->shape[i - 1];
        t->strides[i] = t->strides[i - 1];
    }
    t->shape[axis] = count;
    t->strides[axis] *= count > 1 ? step : 0;
    t->shape[axis + 1] = size;
    return check_shape(t->rank, t->shape);
}

tdm_tensor tdm_windows(tdm_tensor t, int axis, int64_t size, int64_t step)
{
    request r = {.function = __func__};
    if (begin_view(&r, &t))
        r.status = windows(&t, axis, size, step);
    return finish_tensor(&r, &t);
}

static tdm_status groups(tdm_tensor *t, int axis, int64_t size)
{
    TRY(check_axis(&axis, t->rank));
    if (size < 1 || t->shape[axis] % size != 0)
        return tdm_fail(TDM_ERR_SHAPE, "groups of %" PRId64 " do not divide axis %d of shape %s",
                        size, axis, shape_of_tensor(t).text);
    return windows(t, axis, size, size);
}

tdm_tensor tdm_groups(tdm_tensor t, int axis, int64_t size)
{
    request r = {.function = __func__};
    if (begin_view(&r, &t))
        r.status = groups(&t, axis, size);
    return finish_tensor(&r, &t);
}

static tdm_status restride(tdm_tensor *t, int64_t offset, int rank, const int64_t *shape,
                           const int64_t *strides)
{
    TRY(check_shape(rank, shape));
    if (rank > 0 && !strides)
        return tdm_fail(TDM_ERR_ARGUMENT, "strides is NULL");

    set_geometry(t, rank, shape, strides);
    if (product(rank, shape) == 0)
        return TDM_OK;
    if (__builtin_add_overflow(t->offset, offset, &t->offset) || !tdm_valid(*t))
        return tdm_fail(TDM_ERR_SHAPE,
                        "offset %" PRId64 ", shape %s and strides %s reach outside t's storage",
                        offset, shape_of_tensor(t).text, numbers_text(rank, strides).text);
    return TDM_OK;
}

tdm_tensor tdm_strided(tdm_tensor t, int64_t offset, int rank, const int64_t *shape,
                       const int64_t *strides)
{
    request r = {.function = __func__};
    if (begin_view(&r, &t))
        r.status = restride(&t, offset, rank, shape, strides);
    return finish_tensor(&r, &t);
}
