/* Triangles of full matrices, and packed ones. */
#include "core/dense/triangle.h"

#include "core/check.h"
#include "core/dense/index.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

tdm_status make_coordinates(request *r, tdm_operand *row, tdm_operand *col,
                            const tdm_operand *model)
{
    int last = model->rank - 1;
    TRY(make_positions(r, row, model, last - 1));
    if (rows_of(model) != cols_of(model))
        return make_positions(r, col, model, last);
    *col = transposed(*row);
    return TDM_OK;
}

/* `upper` broadcasts. */
static tdm_status join_triangles(request *r, const tdm_operand *out, const tdm_operand *lower,
                                 tdm_operand upper)
{
    if (count_of(out) == 0)
        return TDM_OK;
    tdm_operand row;
    tdm_operand col;
    TRY(make_coordinates(r, &row, &col, out));
    return COMPUTE(r, "c >= d ? a : b", *out, *lower, upper, row, col);
}

tdm_status keep_lower(request *r, const tdm_operand *out, const tdm_operand *in)
{
    return join_triangles(r, out, in, immediate(0));
}

tdm_status mirror_lower(request *r, const tdm_operand *out, const tdm_operand *in)
{
    return join_triangles(r, out, in, transposed(*in));
}

static tdm_status copy_triangle(request *r, tdm_operand out, tdm_operand in, tdm_triangle triangle,
                                bool mirrors)
{
    TRY(check_triangle(triangle));
    TRY(mirrors ? check_square("in", &in) : check_least_rank("in", &in, 2));
    TRY(check_alike("out", &out, "in", &in));
    if (triangle == TDM_UPPER) {
        out = transposed(out);
        in = transposed(in);
    }
    return mirrors ? mirror_lower(r, &out, &in) : keep_lower(r, &out, &in);
}

static tdm_status take_triangle(const char *function, const tdm_tensor *out, const tdm_tensor *in,
                                tdm_triangle triangle, bool mirrors)
{
    request r = {.function = function};
    tdm_operand result = take_output(&r, "out", out);
    tdm_operand source = take_input(&r, "in", in);
    if (r.status == TDM_OK)
        r.status = copy_triangle(&r, result, source, triangle, mirrors);
    return finish(&r);
}

tdm_status tdm_triangular(tdm_tensor out, tdm_tensor in, tdm_triangle triangle)
{
    return take_triangle(__func__, &out, &in, triangle, false);
}

tdm_status tdm_symmetrize(tdm_tensor out, tdm_tensor in, tdm_triangle triangle)
{
    return take_triangle(__func__, &out, &in, triangle, true);
}

/* ---- Packed matrices: gathers, at indices that a formula works out ---- */

static tdm_status check_packing(const tdm_operand *packed, const char *name,
                                const tdm_operand *full)
{
    TRY(check_square(name, full));
    TRY(check_same_type("packed", packed, name, full));

    int64_t order = rows_of(full);
    tdm_operand wanted = *full;
    wanted.shape[--wanted.rank - 1] = order * (order - 1) / 2 + order;
    if (!same_shape(packed, &wanted))
        return tdm_fail(TDM_ERR_SHAPE, "packed has shape %s, but %s of shape %s needs %s",
                        shape_of(packed).text, name, shape_of(full).text, shape_of(&wanted).text);
    return TDM_OK;
}

static tdm_status pack(request *r, const tdm_operand *packed, const tdm_operand *in)
{
    static const char offset_of_position[] = "row = floor((sqrt(8 * a + 1) - 1) / 2);"
                                             "b + row * c + (a - row * (row + 1) / 2) * d";
    TRY(check_packing(packed, "in", in));
    if (count_of(packed) == 0)
        return TDM_OK;

    int axis = packed->rank - 1;
    int64_t origin = 0;
    tdm_operand flat = flattened(*in, axis, &origin);
    tdm_operand offsets;
    tdm_operand positions;
    TRY(make_positions(r, &positions, packed, axis));
    TRY(make_temporary(r, &offsets, &positions, position_type(flat.shape[axis])));
    TRY(COMPUTE(r, offset_of_position, offsets, positions, immediate((double)origin),
                immediate((double)in->strides[axis]), immediate((double)in->strides[axis + 1])));
    return gather_operand(r, packed, &flat, axis, &offsets);
}

tdm_status tdm_pack(tdm_tensor packed, tdm_tensor in)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "packed", &packed);
    tdm_operand source = take_input(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = pack(&r, &result, &source);
    return finish(&r);
}

/* `place` gives the packed position of row a and column b. */
static tdm_status unpack(request *r, const tdm_operand *out, const tdm_operand *packed,
                         const char *place)
{
    TRY(check_packing(packed, "out", out));
    if (count_of(out) == 0)
        return TDM_OK;

    int axis = packed->rank - 1;
    tdm_operand for_each_row = split_axis(*packed, axis, 1, packed->shape[axis]);
    for_each_row.shape[axis] = rows_of(out);

    tdm_operand row;
    tdm_operand col;
    TRY(make_coordinates(r, &row, &col, out));
    tdm_operand indices = row;
    indices.shape[axis + 1] = cols_of(out);
    TRY(make_temporary(r, &indices, &indices, position_type(packed->shape[axis])));
    TRY(COMPUTE(r, place, indices, row, col));
    return gather_operand(r, out, &for_each_row, -1, &indices);
}

static tdm_status take_packed(const char *function, const tdm_tensor *out, const tdm_tensor *packed,
                              const char *place)
{
    request r = {.function = function};
    tdm_operand result = take_output(&r, "out", out);
    tdm_operand source = take_input(&r, "packed", packed);
    if (r.status == TDM_OK)
        r.status = unpack(&r, &result, &source, place);
    return finish(&r);
}

tdm_status tdm_unpack_symmetric(tdm_tensor out, tdm_tensor packed)
{
    return take_packed(__func__, &out, &packed,
                       "row = maximum(a, b); (row * (row + 1) >> 1) + minimum(a, b)");
}

tdm_status tdm_unpack_triangular(tdm_tensor out, tdm_tensor packed)
{
    return take_packed(__func__, &out, &packed, "a >= b ? (a * (a + 1) >> 1) + b : -1");
}
