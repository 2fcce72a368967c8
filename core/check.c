#include "core/check.h"

#include "core/error.h"
#include "core/tensor/geometry.h"
#include "core/tensor/overlap.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

tdm_dtype computing_type(tdm_dtype type)
{
    return type == TDM_F64 || is_integer(type) ? TDM_F64 : TDM_F32;
}

tdm_dtype position_type(int64_t extent)
{
    return extent - 1 > INT32_MAX ? TDM_I64 : TDM_I32;
}

tdm_status check_shape(int rank, const int64_t *shape)
{
    if (rank < 0 || rank > TDM_MAX_RANK)
        return tdm_fail(TDM_ERR_SHAPE, "rank is %d; it must be 0 to %d", rank, TDM_MAX_RANK);
    if (rank > 0 && !shape)
        return tdm_fail(TDM_ERR_ARGUMENT, "shape is NULL");

    for (int i = 0; i < rank; i++)
        if (shape[i] < 0)
            return tdm_fail(TDM_ERR_SHAPE, "the shape %s has a negative extent",
                            numbers_text(rank, shape).text);
    if (!countable(rank, shape))
        return tdm_fail(TDM_ERR_SHAPE, "the shape %s overflows 64 bits",
                        numbers_text(rank, shape).text);
    return TDM_OK;
}

tdm_status check_axis(int *axis, int rank)
{
    if (*axis < -rank || *axis >= rank)
        return tdm_fail(TDM_ERR_ARGUMENT, "axis %d is out of range for rank %d", *axis, rank);
    if (*axis < 0)
        *axis += rank;
    return TDM_OK;
}

tdm_status check_dtype(tdm_dtype type)
{
    if (tdm_dtype_size(type) == 0)
        return tdm_fail(TDM_ERR_TYPE, "type is %d, which is no tdm_dtype", (int)type);
    return TDM_OK;
}

tdm_status check_integer(const char *name, const tdm_operand *x)
{
    if (!is_integer(x->type))
        return tdm_fail(TDM_ERR_TYPE, "%s is %s; it must be i32, i64 or u8", name,
                        tdm_dtype_name(x->type));
    return TDM_OK;
}

tdm_status check_real(const char *name, const tdm_operand *x)
{
    if (x->type != TDM_F32 && x->type != TDM_F64)
        return tdm_fail(TDM_ERR_TYPE, "%s is %s; it must be f32 or f64", name,
                        tdm_dtype_name(x->type));
    return TDM_OK;
}

tdm_status check_floating(const char *name, const tdm_operand *x)
{
    if (is_integer(x->type))
        return tdm_fail(TDM_ERR_TYPE, "%s is %s; it must have a floating type", name,
                        tdm_dtype_name(x->type));
    return TDM_OK;
}

tdm_status check_holds_positions(const char *name, const tdm_operand *x, int64_t extent)
{
    if (x->type != TDM_I32 && x->type != TDM_I64)
        return tdm_fail(TDM_ERR_TYPE, "%s is %s; it must be i32 or i64", name,
                        tdm_dtype_name(x->type));
    if (x->type == TDM_I32 && position_type(extent) != TDM_I32)
        return tdm_fail(TDM_ERR_TYPE, "%s is i32, too narrow for %" PRId64 " positions", name,
                        extent);
    return TDM_OK;
}

tdm_status check_leaders(tdm_operand *out, const tdm_operand *in, int axis)
{
    TRY(check_holds_positions("out", out, in->shape[axis]));
    tdm_operand wanted = *in;
    wanted.shape[axis] = 1;
    if (count_of(out) == 1 && count_of(&wanted) == 1)
        set_rank(out, in->rank);
    if (!same_shape(out, &wanted))
        return tdm_fail(TDM_ERR_SHAPE, "out has shape %s, but axis %d of in's %s gives %s",
                        shape_of(out).text, axis, shape_of(in).text, shape_of(&wanted).text);
    return TDM_OK;
}

tdm_status check_rank(const char *name, const tdm_operand *x, int rank)
{
    if (x->rank != rank)
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s; it must have rank %d", name,
                        shape_of(x).text, rank);
    return TDM_OK;
}

tdm_status check_least_rank(const char *name, const tdm_operand *x, int rank)
{
    if (x->rank < rank)
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s; it must have rank %d or more", name,
                        shape_of(x).text, rank);
    return TDM_OK;
}

tdm_status check_square(const char *name, const tdm_operand *x)
{
    TRY(check_least_rank(name, x, 2));
    if (rows_of(x) != cols_of(x))
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s; it must be square", name,
                        shape_of(x).text);
    return TDM_OK;
}

tdm_status check_triangle(tdm_triangle triangle)
{
    if (triangle != TDM_LOWER && triangle != TDM_UPPER)
        return tdm_fail(TDM_ERR_ARGUMENT, "triangle is %d; it must be TDM_LOWER or TDM_UPPER",
                        (int)triangle);
    return TDM_OK;
}

tdm_status check_same_type(const char *name, const tdm_operand *x, const char *model_name,
                           const tdm_operand *model)
{
    if (x->type != model->type)
        return tdm_fail(TDM_ERR_TYPE, "%s is %s, but %s is %s", name, tdm_dtype_name(x->type),
                        model_name, tdm_dtype_name(model->type));
    return TDM_OK;
}

tdm_status check_same_shape(const char *name, const tdm_operand *x, const char *model_name,
                            const tdm_operand *model)
{
    if (!same_shape(x, model))
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s, but %s has %s", name, shape_of(x).text,
                        model_name, shape_of(model).text);
    return TDM_OK;
}

tdm_status check_alike(const char *name, const tdm_operand *x, const char *model_name,
                       const tdm_operand *model)
{
    TRY(check_same_type(name, x, model_name, model));
    return check_same_shape(name, x, model_name, model);
}

tdm_status check_same_off_axis(const char *name, const tdm_operand *x, const char *model_name,
                               const tdm_operand *model, int axis)
{
    tdm_operand wanted = *model;
    wanted.shape[axis] = x->shape[axis];
    if (!same_shape(x, &wanted))
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s and %s has %s; only axis %d may differ",
                        name, shape_of(x).text, model_name, shape_of(model).text, axis);
    return TDM_OK;
}

tdm_status check_struct_size(const char *name, size_t size, size_t own_size)
{
    if (size > own_size)
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "%s->size is %zu, not %zu, so it is unset or of a later release than %s",
                        name, size, own_size, tdm_version());
    /* A struct is aligned as its first field is, and has more than that one. */
    if (size <= sizeof size || size % sizeof size != 0)
        return tdm_fail(TDM_ERR_ARGUMENT, "%s->size is %zu, not %zu", name, size, own_size);
    return TDM_OK;
}

tdm_status take_options(void *taken, const char *name, const void *given)
{
    if (!given)
        return TDM_OK;

    size_t *own = taken;
    const size_t *users = given;
    if (check_struct_size(name, *users, *own) != TDM_OK)
        return tdm_fail(TDM_ERR_ARGUMENT, "%s; start from its _DEFAULTS macro", tdm_last_error());
    memcpy(own + 1, users + 1, *users - sizeof *users);
    return TDM_OK;
}

tdm_status check_choice(const char *name, int value, int most)
{
    if (value < 0 || value > most)
        return tdm_fail(TDM_ERR_ARGUMENT, "options->%s is %d; it must be 0 to %d", name, value,
                        most);
    return TDM_OK;
}

tdm_status check_share(const char *name, double value)
{
    if (!(value >= 0 && value <= 1))
        return tdm_fail(TDM_ERR_ARGUMENT, "%s is %g; it must be from 0 to 1", name, value);
    return TDM_OK;
}

tdm_status check_not_negative(const char *name, double value)
{
    if (!(value >= 0 && isfinite(value)))
        return tdm_fail(TDM_ERR_ARGUMENT, "%s is %g; it must be finite and not negative", name,
                        value);
    return TDM_OK;
}

tdm_status check_disjoint(const char *name, const tdm_operand *x, const char *other_name,
                          const tdm_operand *other)
{
    if (overlaps(x, other))
        return tdm_fail(TDM_ERR_SHAPE, "%s overlaps %s, and both are written", name, other_name);
    return TDM_OK;
}
