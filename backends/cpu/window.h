/* Sliding a window one tap at a time. A tap joins a grid of positions to a grid of elements, so the
 * kernels see long rows and no edges, whichever axes run through memory. */
#ifndef BACKENDS_CPU_WINDOW_H
#define BACKENDS_CPU_WINDOW_H

#include "backends/common/window.h"
#include "backends/cpu/support/tile.h"

enum { CPU_WINDOW_TILE_AREA = 2048 };

/* ---- window_taps.c ---- */

/* The part of a tile where one tap lies inside the image. */
typedef struct cpu_meeting {
    const tdm_window_axis *window;
    int64_t tap[SPATIAL_RANK];
    cpu_tile positions;
    cpu_tile elements; /* of the same size, but a stride apart */
} cpu_meeting;

typedef void cpu_visitor(const void *context, const cpu_meeting *meeting);

/* Tiles of `shape`, along the axes by which `model` runs through memory. */
void cpu_cover_images(cpu_tiling *tiling, const int64_t *shape, const tdm_operand *model);

/* These visit the meetings in the order of the taps: of a tile of positions with a whole image, and
 * of a tile of an image with all positions. */
void cpu_meet_elements(const tdm_window_axis *window, const cpu_tile *positions,
                       const tdm_operand *image, cpu_visitor *visit, const void *context);
void cpu_meet_positions(const tdm_window_axis *window, const cpu_tile *elements,
                        const tdm_operand *positions, cpu_visitor *visit, const void *context);

static inline int64_t cpu_step_along(const cpu_meeting *m, cpu_side side)
{
    return side.axis >= SPACE ? m->window[side.axis - SPACE].stride : 1;
}

/* Makes a grid that was located by a meeting's `elements` step from one to the next. */
static inline cpu_grid cpu_strided(cpu_grid grid, const cpu_meeting *meeting)
{
    grid.row_stride *= cpu_step_along(meeting, meeting->elements.rows);
    grid.col_stride *= cpu_step_along(meeting, meeting->elements.cols);
    return grid;
}

/* Where `part` of a tile lies in a buffer that holds the tile, packed. */
cpu_grid cpu_locate_within(void *buffer, int64_t size, const cpu_tile *tile, const cpu_tile *part);

/* What patches hold for their first tap, as an image of positions. */
tdm_operand cpu_first_tap(const tdm_operand *patches);

/* Moves a grid that was located in that image to another tap. */
static inline cpu_grid cpu_at_tap(cpu_grid grid, const tdm_operand *patches,
                                  const int64_t tap[SPATIAL_RANK])
{
    int64_t offset = 0;
    for (int i = 0; i < SPATIAL_RANK; i++)
        offset += tap[i] * patches->strides[SPACE + i];
    grid.data = (char *)grid.data + offset * cpu_size_of(patches->type);
    return grid;
}

static inline double cpu_taps(const tdm_window_axis *window)
{
    return (double)window[0].taps * (double)window[1].taps * (double)window[2].taps;
}

/* Row-major. Only a pooling window's taps are sure to fit. */
static inline int32_t cpu_tap_number(const cpu_meeting *m)
{
    return (int32_t)((m->tap[0] * m->window[1].taps + m->tap[1]) * m->window[2].taps + m->tap[2]);
}

/* ---- window_patches.c ---- */

typedef struct cpu_patches {
    const cpu_kernels *kernels;
    const tdm_window_axis *window;
    const tdm_operand *patches, *image;
} cpu_patches;

/* On the calling thread: TDM_UNFOLD, and TDM_FOLD with an alpha and a beta of 1. */
void cpu_fill_patches(const cpu_patches *p);
void cpu_add_patches(const cpu_patches *p);

/* The first, on all threads. */
void cpu_fill_patches_in_parts(const tdm_layer *self, const cpu_patches *p);

#endif
