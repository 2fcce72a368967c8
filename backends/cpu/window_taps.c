/* Finding where each tap of a window joins positions to elements. */
#include "backends/cpu/window.h"

typedef struct span {
    int64_t first, end;
} span;

typedef struct walk {
    span positions[SPATIAL_RANK], elements[SPATIAL_RANK];
    cpu_meeting meeting;
    cpu_visitor *visit;
    const void *context;
} walk;

void cpu_cover_images(cpu_tiling *tiling, const int64_t *shape, const tdm_operand *model)
{
    int cols = cpu_fastest_axis(model, 0, IMAGE_RANK, CPU_NO_AXIS);
    int rows = cpu_fastest_axis(model, 0, IMAGE_RANK, cols);
    cpu_cover_by_rows(tiling, shape, 0, IMAGE_RANK, rows, cols, CPU_WINDOW_TILE_AREA);
}

/* The i from 0 on for which i step lies in a span. */
static span multiples_in(span s, int64_t step)
{
    return (span){s.first > 0 ? (s.first - 1) / step + 1 : 0,
                  s.end > 0 ? (s.end - 1) / step + 1 : 0};
}

static void place(cpu_tile *tile, int axis, int64_t start, int64_t length)
{
    tile->start[axis] = start;
    if (axis == tile->rows.axis)
        tile->rows.length = length;
    if (axis == tile->cols.axis)
        tile->cols.length = length;
}

/* Takes the taps of spatial axis i that can meet anything, and for each, those of later axes. */
static void walk_taps(walk *w, int i)
{
    cpu_meeting *m = &w->meeting;
    if (i == SPATIAL_RANK) {
        w->visit(w->context, m);
        return;
    }

    const tdm_window_axis axis = m->window[i];
    const span positions = w->positions[i];
    const span padded = {w->elements[i].first + axis.padding, w->elements[i].end + axis.padding};
    const span taps = multiples_in((span){padded.first - (positions.end - 1) * axis.stride,
                                          padded.end - positions.first * axis.stride},
                                   axis.dilation);

    for (m->tap[i] = taps.first; m->tap[i] < smaller(taps.end, axis.taps); m->tap[i]++) {
        int64_t offset = m->tap[i] * axis.dilation;
        span met = multiples_in((span){padded.first - offset, padded.end - offset}, axis.stride);
        int64_t first = larger(met.first, positions.first);
        int64_t count = smaller(met.end, positions.end) - first;
        if (count > 0) {
            place(&m->positions, SPACE + i, first, count);
            place(&m->elements, SPACE + i, first * axis.stride + offset - axis.padding, count);
            walk_taps(w, i + 1);
        }
    }
}

static void set_spans(span *of_tile, span *of_whole, const cpu_tile *tile, const tdm_operand *whole)
{
    for (int i = 0, axis = SPACE; i < SPATIAL_RANK; i++, axis++) {
        int64_t length = axis == tile->rows.axis   ? tile->rows.length
                         : axis == tile->cols.axis ? tile->cols.length
                                                   : 1;
        of_tile[i] = (span){tile->start[axis], tile->start[axis] + length};
        of_whole[i] = (span){0, whole->shape[axis]};
    }
}

void cpu_meet_elements(const tdm_window_axis *window, const cpu_tile *positions,
                       const tdm_operand *image, cpu_visitor *visit, const void *context)
{
    walk w = {.meeting = {window, {0}, *positions, *positions}, visit, context};
    set_spans(w.positions, w.elements, positions, image);
    walk_taps(&w, 0);
}

void cpu_meet_positions(const tdm_window_axis *window, const cpu_tile *elements,
                        const tdm_operand *positions, cpu_visitor *visit, const void *context)
{
    walk w = {.meeting = {window, {0}, *elements, *elements}, visit, context};
    set_spans(w.elements, w.positions, elements, positions);
    walk_taps(&w, 0);
}

cpu_grid cpu_locate_within(void *buffer, int64_t size, const cpu_tile *tile, const cpu_tile *part)
{
    int64_t row = part->start[tile->rows.axis] - tile->start[tile->rows.axis];
    int64_t col = part->start[tile->cols.axis] - tile->start[tile->cols.axis];
    return (cpu_grid){(char *)buffer + (row * tile->cols.length + col) * size, tile->cols.length,
                      1};
}

tdm_operand cpu_first_tap(const tdm_operand *patches)
{
    tdm_operand image = *patches;
    image.rank = IMAGE_RANK;
    for (int i = 0; i < SPATIAL_RANK; i++) {
        image.shape[SPACE + i] = patches->shape[IMAGE_RANK + i];
        image.strides[SPACE + i] = patches->strides[IMAGE_RANK + i];
    }
    return image;
}
