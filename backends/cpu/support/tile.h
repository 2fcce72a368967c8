/* Tiles: the cache-sized pieces in which every primitive walks its operands.
 *
 * A tile spans some rows and columns, which may be any two axes, and one position of each other
 * axis. Kernels see it packed and in the working type, whatever the operand's layout and type.
 */
#ifndef BACKENDS_CPU_SUPPORT_TILE_H
#define BACKENDS_CPU_SUPPORT_TILE_H

#include "backends/cpu/cpu.h"

enum { CPU_NO_AXIS = -1 };

/* An axis of a tile, and how many positions of it the tile spans. */
typedef struct cpu_side {
    int axis;
    int64_t length;
} cpu_side;

typedef struct cpu_tile {
    cpu_side rows, cols;
    int64_t start[TDM_MAX_RANK];
} cpu_tile;

/* The tiles that cover some axes of a shape, in the order of a walk. */
typedef struct cpu_tiling {
    cpu_side rows, cols; /* of a whole tile; those at the far edges are smaller */
    const int64_t *shape;
    int64_t count;
    int axis_count;
    int axes[TDM_MAX_RANK]; /* fastest first */
} cpu_tiling;

/* Covers the axes from `first` to before `end`. A side on any other axis is another tiling's to
 * move, so that two tilings can steer one tile. */
void cpu_cover(cpu_tiling *tiling, const int64_t *shape, int first, int end, cpu_side rows,
               cpu_side cols);

/* Adds an axis, as the slowest. */
void cpu_cover_also(cpu_tiling *tiling, int axis);

/* As cpu_cover(), with tiles of at most `capacity` elements, as wide as possible along `col_axis`.
 */
void cpu_cover_by_rows(cpu_tiling *tiling, const int64_t *shape, int first, int end, int row_axis,
                       int col_axis, int64_t capacity);

cpu_tile cpu_tile_at(const cpu_tiling *tiling, int64_t index);
void cpu_seek(const cpu_tiling *tiling, cpu_tile *tile, int64_t index);
void cpu_advance(const cpu_tiling *tiling, cpu_tile *tile);

/* Of the axes from `first` to before `end` but for `except`, the one with the shortest stride that
 * is not 0; failing that, the last; failing that, CPU_NO_AXIS. */
int cpu_fastest_axis(const tdm_operand *operand, int first, int end, int except);

static inline double cpu_volume(const int64_t *shape, int first, int end)
{
    double volume = 1;
    for (int axis = first; axis < end; axis++)
        volume *= (double)shape[axis];
    return volume;
}

static inline int64_t cpu_area(const cpu_tile *tile)
{
    return tile->rows.length * tile->cols.length;
}

static inline int64_t cpu_size_of(tdm_dtype type)
{
    static const int8_t sizes[] = {[TDM_F32] = 4, [TDM_F64] = 8, [TDM_F16] = 2, [TDM_BF16] = 2,
                                   [TDM_I32] = 4, [TDM_I64] = 8, [TDM_U8] = 1};
    return sizes[type];
}

/* Where a tile lies in an operand. A side of length 1 has stride 0. */
static inline cpu_grid cpu_locate(const tdm_operand *operand, const cpu_tile *tile)
{
    int64_t offset = 0;
    for (int axis = 0; axis < operand->rank; axis++)
        offset += tile->start[axis] * operand->strides[axis];
    return (cpu_grid){
        .data = (char *)operand->data + offset * cpu_size_of(operand->type),
        .row_stride = tile->rows.length > 1 ? operand->strides[tile->rows.axis] : 0,
        .col_stride = tile->cols.length > 1 ? operand->strides[tile->cols.axis] : 0,
    };
}

static inline bool cpu_is_packed(cpu_grid grid, const cpu_tile *tile)
{
    return (tile->cols.length == 1 || grid.col_stride == 1) &&
           (tile->rows.length == 1 || grid.row_stride == tile->cols.length);
}

/* What it takes to carry tiles between operands and kernels. */
typedef struct cpu_porter {
    const cpu_kernels *kernels;
    void *spare; /* a tile of 8-byte elements; needed only for types other than the working one */
} cpu_porter;

/* Packs a tile of `type` into `buffer`. */
void cpu_pack(cpu_porter porter, void *buffer, cpu_grid from, tdm_dtype type, const cpu_tile *tile);

/* A tile of the working type, packed: in place if it lies so, and else in `buffer`. */
void *cpu_view(const cpu_kernels *kernels, void *buffer, cpu_grid from, const cpu_tile *tile);

/* The ends of a streamed row go through the cache after all, so they must be a small share. */
enum { CPU_LEAST_STREAMED_ROW = 4 * CPU_LINE };

/* Whether an output is so large that it is better written past the caches. */
bool cpu_should_stream(const tdm_operand *out);

/* A part that streams must call its instruction set's fence() before it ends. */
void cpu_store(cpu_porter porter, const tdm_operand *to, const cpu_tile *tile, cpu_values values,
               bool streams);

#endif
