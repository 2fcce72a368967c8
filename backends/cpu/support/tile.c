/* Walking over tiles, and carrying them to and from operands. */
#include "backends/cpu/support/tile.h"

#include <stdlib.h>

/* An output of this size would push most of a last-level cache out, only to be pushed out itself.
 */
enum { LEAST_STREAMED_OUTPUT = 16 << 20 };

static int64_t step_on(const cpu_tiling *tiling, int axis)
{
    if (axis == tiling->cols.axis)
        return tiling->cols.length;
    return axis == tiling->rows.axis ? tiling->rows.length : 1;
}

void cpu_cover_also(cpu_tiling *tiling, int axis)
{
    tiling->axes[tiling->axis_count++] = axis;
    tiling->count *= divide_up(tiling->shape[axis], step_on(tiling, axis));
}

void cpu_cover(cpu_tiling *tiling, const int64_t *shape, int first, int end, cpu_side rows,
               cpu_side cols)
{
    *tiling = (cpu_tiling){.rows = rows, .cols = cols, .shape = shape, .count = 1};
    if (cols.axis >= first && cols.axis < end)
        cpu_cover_also(tiling, cols.axis);
    if (rows.axis >= first && rows.axis < end)
        cpu_cover_also(tiling, rows.axis);
    for (int axis = end - 1; axis >= first; axis--)
        if (axis != rows.axis && axis != cols.axis)
            cpu_cover_also(tiling, axis);
}

void cpu_cover_by_rows(cpu_tiling *tiling, const int64_t *shape, int first, int end, int row_axis,
                       int col_axis, int64_t capacity)
{
    cpu_side cols = {col_axis, larger(1, shape[col_axis])};
    if (cols.length > capacity) {
        /* Equal widths leave no sliver at the edge, and whole lines keep every tile aligned. */
        int64_t equal = divide_up(cols.length, divide_up(cols.length, capacity));
        cols.length = smaller(capacity, round_up(equal, CPU_LINE));
    }
    cpu_side rows = {row_axis, 1};
    if (row_axis != CPU_NO_AXIS)
        rows.length = larger(1, smaller(shape[row_axis], capacity / cols.length));
    cpu_cover(tiling, shape, first, end, rows, cols);
}

static void place(const cpu_tiling *tiling, cpu_tile *tile, int axis, int64_t start)
{
    tile->start[axis] = start;
    if (axis == tiling->cols.axis)
        tile->cols.length = smaller(tiling->cols.length, tiling->shape[axis] - start);
    else if (axis == tiling->rows.axis)
        tile->rows.length = smaller(tiling->rows.length, tiling->shape[axis] - start);
}

void cpu_seek(const cpu_tiling *tiling, cpu_tile *tile, int64_t index)
{
    for (int i = 0; i < tiling->axis_count; i++) {
        int axis = tiling->axes[i];
        int64_t step = step_on(tiling, axis);
        int64_t steps = index == 0 ? 1 : divide_up(tiling->shape[axis], step);
        place(tiling, tile, axis, index % steps * step);
        index /= steps;
    }
}

cpu_tile cpu_tile_at(const cpu_tiling *tiling, int64_t index)
{
    cpu_tile tile = {.rows = tiling->rows, .cols = tiling->cols};
    cpu_seek(tiling, &tile, index);
    return tile;
}

void cpu_advance(const cpu_tiling *tiling, cpu_tile *tile)
{
    for (int i = 0; i < tiling->axis_count; i++) {
        int axis = tiling->axes[i];
        int64_t next = tile->start[axis] + step_on(tiling, axis);
        bool wraps = next >= tiling->shape[axis];
        place(tiling, tile, axis, wraps ? 0 : next);
        if (!wraps)
            return;
    }
}

int cpu_fastest_axis(const tdm_operand *operand, int first, int end, int except)
{
    int fastest = CPU_NO_AXIS;
    int64_t shortest = 0;
    for (int axis = first; axis < end; axis++) {
        int64_t stride = llabs(operand->strides[axis]);
        if (axis != except && (shortest == 0 || (stride != 0 && stride <= shortest))) {
            fastest = axis;
            shortest = stride;
        }
    }
    return fastest;
}

static cpu_grid packed(const void *data, const cpu_tile *tile)
{
    return (cpu_grid){(void *)data, tile->cols.length, 1};
}

void cpu_pack(cpu_porter porter, void *buffer, cpu_grid from, tdm_dtype type, const cpu_tile *tile)
{
    const cpu_kernels *kernels = porter.kernels;
    bool converts = type != kernels->type;

    /* A row or a column that is repeated is converted once. */
    bool is_row = from.row_stride == 0 && from.col_stride == 1;
    bool is_column = from.row_stride == 1 && from.col_stride == 0;
    if (converts && (is_row || is_column) && !cpu_is_packed(from, tile)) {
        kernels->convert_from(porter.spare, from.data, type,
                              is_row ? tile->cols.length : tile->rows.length);
        from.data = porter.spare;
        type = kernels->type;
        converts = false;
    }

    if (!converts || !cpu_is_packed(from, tile)) {
        cpu_grid to = packed(converts ? porter.spare : buffer, tile);
        kernels->isa->move(&to, &from, tile->rows.length, tile->cols.length, cpu_size_of(type));
        from = to;
    }
    if (converts)
        kernels->convert_from(buffer, from.data, type, cpu_area(tile));
}

void *cpu_view(const cpu_kernels *kernels, void *buffer, cpu_grid from, const cpu_tile *tile)
{
    if (cpu_is_packed(from, tile))
        return from.data;
    cpu_pack((cpu_porter){kernels, NULL}, buffer, from, kernels->type, tile);
    return buffer;
}

bool cpu_should_stream(const tdm_operand *out)
{
    return cpu_volume(out->shape, 0, out->rank) * (double)cpu_size_of(out->type) >=
           LEAST_STREAMED_OUTPUT;
}

void cpu_store(cpu_porter porter, const tdm_operand *to, const cpu_tile *tile, cpu_values values,
               bool streams)
{
    const cpu_kernels *kernels = porter.kernels;
    cpu_grid target = cpu_locate(to, tile);
    int64_t size = cpu_size_of(to->type);
    int64_t rows = tile->rows.length;
    int64_t cols = tile->cols.length;
    if (cpu_is_packed(target, tile)) {
        cols *= rows;
        rows = 1;
        target = (cpu_grid){target.data, 0, 1};
    }

    if (to->type != kernels->type) {
        kernels->convert_to(porter.spare, to->type, values.data, values.uniform ? 1 : rows * cols);
        values.data = porter.spare;
    }

    if (streams && !values.uniform && target.col_stride == 1 &&
        cols * size >= CPU_LEAST_STREAMED_ROW) {
        for (int64_t row = 0; row < rows; row++)
            kernels->isa->stream((char *)target.data + row * target.row_stride * size,
                                 (const char *)values.data + row * cols * size, cols * size);
    } else {
        cpu_grid source = {(void *)values.data, values.uniform ? 0 : cols, values.uniform ? 0 : 1};
        kernels->isa->move(&target, &source, rows, cols, size);
    }
}
