#include "tests/sparse/operands.h"

#include <inttypes.h>
#include <stdlib.h>

#include "backends/common/element.h"
#include "tests/conformance/layout.h"

/* Around an output. Inputs lie among NaN, which spoils whatever reads it. */
enum { GUARD_VALUE = 77 };

static array borrow_vector(tdm_dtype type, int64_t length)
{
    return (array){type, 1, {length}, length, .data = borrow(length, tdm_dtype_size(type))};
}

static dense lay_out(tdm_dtype type, int64_t rows, int64_t cols, layout last)
{
    layout how = (layout)pick(last + 1);
    bool turned = pick(4) == 0;
    array frame = {type, 2, {turned ? cols : rows, turned ? rows : cols}, .count = rows * cols};
    dense d = {.twin = {TDM_F64,
                        2,
                        {rows, cols},
                        frame.count,
                        .data = borrow(frame.count, sizeof(double))},
               .storage = own(tdm_vector(tested, type, room_for(&frame, how))),
               .layout = layout_name(how)};
    d.view = view_in(d.storage, &frame, how);
    d.view = turned ? tdm_transpose(d.view) : d.view;
    return d;
}

static void move_elements(double *image, const dense *d, bool into_image)
{
    double *twin = d->twin.data;
    const tdm_tensor *view = &d->view;
    for (int64_t i = 0; i < view->shape[0]; i++) {
        for (int64_t j = 0; j < view->shape[1]; j++, twin++) {
            double *stored = image + view->offset + i * view->strides[0] + j * view->strides[1];
            *(into_image ? stored : twin) = *(into_image ? twin : stored);
        }
    }
}

/* All of the storage, as it should be. */
static double *image_of(const dense *d, double guard)
{
    double *image = checked(malloc(d->storage.shape[0] * sizeof *image));
    for (int64_t i = 0; i < d->storage.shape[0]; i++)
        image[i] = guard;
    move_elements(image, d, true);
    return image;
}

/* The twin then follows any rounding and broadcasting. */
static void send(dense *d, double guard)
{
    array stored = new_array(d->storage.type, 1, d->storage.shape);
    double *image = image_of(d, guard);
    for (int64_t i = 0; i < stored.count; i++) {
        store_real(stored.data, stored.type, i, image[i]);
        image[i] = load_real(stored.data, stored.type, i);
    }
    move_elements(image, d, false);
    tdm_status status = tdm_write(d->storage, stored.data, bytes_in(&stored));
    free(image);
    free(stored.data);
    require_ok(status);
}

dense input(tdm_dtype type, int64_t rows, int64_t cols)
{
    dense d = lay_out(type, rows, cols, ONE_COLUMN);
    double *values = d.twin.data;
    for (int64_t i = 0; i < d.twin.count; i++)
        values[i] = pick_value(type);
    send(&d, NAN);
    return d;
}

dense output(tdm_dtype type, int64_t rows, int64_t cols, double beta)
{
    dense d = lay_out(type, rows, cols, TRANSPOSED);
    double *values = d.twin.data;
    for (int64_t i = 0; i < d.twin.count; i++)
        values[i] = beta != 0 ? pick_value(type) : is_integer_type(type) ? GUARD_VALUE : NAN;
    send(&d, GUARD_VALUE);
    for (int64_t i = 0; i < d.twin.count; i++)
        values[i] = beta != 0 ? beta * values[i] : 0;
    return d;
}

tdm_tensor row_of(const dense *d)
{
    return tdm_select(d->view, 0, 0);
}

void check_dense(const char *what, tdm_status status, const dense *out)
{
    require(status == TDM_OK, "%s: %s", what, tdm_last_error());
    double *seen = read_doubles(out->storage);
    double *expected = image_of(out, GUARD_VALUE);
    const tdm_tensor *view = &out->view;
    for (int64_t i = 0; i < out->storage.shape[0]; i++)
        require(seen[i] == expected[i] || matches(seen[i], expected[i], view->type),
                "%s: the element at offset %" PRId64 " is %.17g, not %.17g, in %" PRId64
                " x %" PRId64 ", %s, with strides %" PRId64 " and %" PRId64,
                what, i - view->offset, seen[i], expected[i], view->shape[0], view->shape[1],
                out->layout, view->strides[0], view->strides[1]);
    free(seen);
    free(expected);
}

int64_t *read_integers(tdm_tensor t)
{
    array a = borrow_vector(t.type, tdm_count(t));
    require_ok(tdm_read(a.data, bytes_in(&a), t));
    int64_t *wide = borrow(a.count, sizeof *wide);
    for (int64_t i = 0; i < a.count; i++)
        wide[i] = load_integer(a.data, a.type, i);
    return wide;
}

void check_sparse(const char *what, tdm_sparse s, tdm_sparse_format format, model m)
{
    require(tdm_sparse_valid(s), "%s: %s", what, tdm_last_error());
    m = stored_as(format, m);
    require(s.format == format && s.shape[0] == m.shape[0] && s.shape[1] == m.shape[1],
            "%s is %" PRId64 " x %" PRId64 " in format %d", what, s.shape[0], s.shape[1], s.format);
    require(s.entries == m.count, "%s has %" PRId64 " entries, not %" PRId64, what, s.entries,
            m.count);

    tdm_tensor values = tdm_sparse_values(s);
    int across = !line_axis(format);
    require(values.type == s.type && tdm_count(values) == m.count &&
                (stores_whole_lines(format)
                     ? values.rank == 2 && values.shape[across] == m.shape[across]
                     : values.rank == 1),
            "%s: its values have the wrong type or shape", what);

    tdm_tensor rows = own(tdm_zeros(tested, TDM_I64, values.rank, values.shape));
    tdm_tensor cols = own(tdm_zeros_like(rows));
    require_ok(tdm_sparse_coordinates(rows, cols, s));
    const int64_t *at[] = {read_integers(rows), read_integers(cols)};
    double *seen = read_doubles(values);

    /* As many entries as the model's, each in the model and after the last, are the model's. */
    const int64_t *major = at[format == TDM_CSC];
    const int64_t *minor = at[format != TDM_CSC];
    for (int64_t e = 0; e < m.count; e++) {
        const entry *twin = format == TDM_CSC ? find(m, at[0][e], at[1][e]) : &m.entries[e];
        bool rises = e == 0 || major[e] > major[e - 1] ||
                     (major[e] == major[e - 1] && minor[e] > minor[e - 1]);
        require(rises && twin && twin->at[0] == at[0][e] && twin->at[1] == at[1][e],
                "%s: entry %" PRId64 " should not be at (%" PRId64 ", %" PRId64 ")", what, e,
                at[0][e], at[1][e]);
        require(matches(seen[e], twin->value, s.type),
                "%s: the entry at (%" PRId64 ", %" PRId64 ") is %.17g, not %.17g", what, at[0][e],
                at[1][e], seen[e], twin->value);
    }
    free(seen);
}

array positions_of(model m, int axis)
{
    array a = borrow_vector(TDM_I64, m.count);
    for (int64_t e = 0; e < m.count; e++)
        store_integer(a.data, a.type, e, m.entries[e].at[axis]);
    return a;
}

array values_of(model m, tdm_dtype type)
{
    array a = borrow_vector(type, m.count);
    for (int64_t e = 0; e < m.count; e++)
        store_real(a.data, type, e, m.entries[e].value);
    return a;
}

tdm_sparse upload(tdm_dtype type, tdm_sparse_format format, model m)
{
    tdm_sparse s = tdm_sparse_from_coo(tested, format, m.shape[0], m.shape[1],
                                       tdm_host_array(TDM_I64, m.count, positions_of(m, 0).data),
                                       tdm_host_array(TDM_I64, m.count, positions_of(m, 1).data),
                                       tdm_host_array(type, m.count, values_of(m, type).data));
    require(tdm_sparse_valid(s), "%s", tdm_last_error());
    return own_sparse(s);
}

model model_from(const char *text)
{
    array a = parse_array(text, TDM_F64);
    model m = empty_model(a.shape[0], a.shape[1], a.count);
    for (int64_t i = 0; i < a.count; i++) {
        double value = load_real(a.data, a.type, i);
        if (value != 0 || signbit(value))
            append(&m, i / a.shape[1], i % a.shape[1], value);
    }
    free(a.data);
    return m;
}

tdm_sparse sparse_from(tdm_sparse_format format, const char *text)
{
    return upload(TDM_F32, format, model_from(text));
}
