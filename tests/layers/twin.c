#include "tests/layers/twin.h"

#include <inttypes.h>
#include <stdlib.h>

#include "backends/common/element.h"
#include "tests/conformance/layout.h"

/* Around an output. Inputs lie among NaN, which spoils whatever reads it. */
enum { GUARD_VALUE = 77 };

static twin lay_out(tdm_dtype type, shape s, placement where, layout last)
{
    layout how = where == ANYHOW ? (layout)pick(last + 1) : PACKED;
    bool turned = s.rank > 2 && (where == ANYHOW ? pick(2) : where == CHANNELS_LAST);

    array frame = {type, s.rank, .count = 1};
    int axes[TDM_MAX_RANK] = {0};
    for (int axis = 0; axis < s.rank; axis++) {
        axes[axis] = !turned || axis == 0 ? axis : axis == 1 ? s.rank - 1 : axis - 1;
        frame.shape[axes[axis]] = s.extents[axis];
        frame.count *= s.extents[axis];
    }

    tdm_tensor storage = own(tdm_vector(tested, type, room_for(&frame, how)));
    return (twin){tdm_permute(view_in(storage, &frame, how), s.rank, axes), frame.count,
                  borrow(frame.count, sizeof(double)), .storage = storage};
}

twin new_input(tdm_dtype type, shape s, placement where)
{
    twin t = lay_out(type, s, where, ONE_COLUMN);
    t.guard = NAN;
    for (int64_t i = 0; i < t.count; i++)
        t.values[i] = pick_value(type);
    write_twin(&t);
    return t;
}

twin new_output(tdm_dtype type, shape s, placement where, double beta)
{
    twin t = lay_out(type, s, where, PERMUTED);
    t.guard = GUARD_VALUE;
    t.tolerances = borrow(t.count, sizeof(double));
    for (int64_t i = 0; i < t.count; i++)
        t.values[i] = beta != 0 ? pick_value(type) : NAN;
    write_twin(&t);
    for (int64_t i = 0; i < t.count; i++)
        t.values[i] = beta != 0 ? beta * t.values[i] : 0;
    return t;
}

/* Visits the view's elements in row-major order. */
typedef struct cursor {
    int64_t number, offset;
    int64_t position[TDM_MAX_RANK];
} cursor;

static void step(cursor *c, const tdm_tensor *view)
{
    c->number++;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        c->offset += view->strides[axis];
        if (++c->position[axis] < view->shape[axis])
            return;
        c->offset -= view->strides[axis] * view->shape[axis];
        c->position[axis] = 0;
    }
}

void write_twin(const twin *t)
{
    array stored = new_array(t->storage.type, 1, t->storage.shape);
    for (int64_t i = 0; i < stored.count; i++)
        store_real(stored.data, stored.type, i, t->guard);
    for (cursor c = {.offset = t->view.offset}; c.number < t->count; step(&c, &t->view))
        store_real(stored.data, stored.type, c.offset, t->values[c.number]);
    for (cursor c = {.offset = t->view.offset}; c.number < t->count; step(&c, &t->view))
        t->values[c.number] = load_real(stored.data, stored.type, c.offset);

    tdm_status status = tdm_write(t->storage, stored.data, bytes_in(&stored));
    free(stored.data);
    require_ok(status);
}

static bool is_near(double seen, double expected, double tolerance)
{
    if (!isfinite(expected))
        return seen == expected || (isnan(seen) && isnan(expected));
    return fabs(seen - expected) <= tolerance;
}

void check_output(const char *name, const twin *out)
{
    double *seen = read_doubles(out->storage);
    for (cursor c = {.offset = out->view.offset}; c.number < out->count; step(&c, &out->view)) {
        double expected = out->values[c.number], tolerance = out->tolerances[c.number];
        require(is_near(seen[c.offset], expected, tolerance),
                "in %s, element %" PRId64 " of %s is %.17g, not %.17g to within %.3g",
                tdm_dtype_name(out->view.type), c.number, name, seen[c.offset], expected,
                tolerance);
        seen[c.offset] = out->guard;
    }
    for (int64_t i = 0; i < out->storage.shape[0]; i++)
        require(seen[i] == out->guard, "the guard %" PRId64 " from the start of %s was written",
                i - out->view.offset, name);
    free(seen);
}
