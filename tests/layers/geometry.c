#include "tests/layers/geometry.h"

static int64_t or_one(int64_t field)
{
    return field != 0 ? field : 1;
}

static int64_t element_under(const tdm_window *w, int axis, int64_t tap, int64_t position)
{
    return position * or_one(w->stride[axis]) + tap * or_one(w->dilation[axis]) - w->padding[axis];
}

static int64_t count_positions(const tdm_window *w, int axis, int64_t extent)
{
    int64_t end = extent + w->padding[axis] + w->overhang[axis], count = 0;
    while (element_under(w, axis, w->taps[axis] - 1, count) < end)
        count++;
    return count;
}

/* Extends the table by one more axis. */
static void measure_axis(geometry *g, int axis)
{
    int64_t taps = g->window.taps[axis], extent = g->extents[axis];
    int64_t positions = count_positions(&g->window, axis, extent);
    int64_t *elements = borrow(g->taps * taps * g->positions * positions, sizeof *elements);

    int64_t *next = elements;
    for (int64_t tap = 0; tap < g->taps * taps; tap++) {
        const int64_t *outer = g->elements + tap / taps * g->positions;
        for (int64_t i = 0; i < g->positions; i++) {
            for (int64_t p = 0; p < positions; p++) {
                int64_t at = element_under(&g->window, axis, tap % taps, p);
                *next++ = outer[i] < 0 || at < 0 || at >= extent ? -1 : outer[i] * extent + at;
            }
        }
    }
    g->positions_along[axis] = positions;
    g->area *= extent;
    g->taps *= taps;
    g->positions *= positions;
    g->elements = elements;
}

geometry measured(geometry g)
{
    g.window.size = sizeof g.window;
    g.area = g.taps = g.positions = 1;
    g.elements = borrow(1, sizeof *g.elements);
    for (g.rank = 0; g.rank < TDM_MAX_WINDOW_RANK && g.window.taps[g.rank] != 0; g.rank++)
        measure_axis(&g, g.rank);
    return g;
}

static int64_t pick_extent(int64_t most)
{
    return pick(40) == 0 ? 0 : 1 + pick(most);
}

geometry random_geometry(int rank)
{
    geometry g = {.name = "random"};
    g.batch = pick_extent(3);
    g.channels = pick_extent(4);
    g.kernels = pick_extent(3);

    /* The CPU has one way to convolve for few positions, and another for more. */
    static const int64_t longest[][TDM_MAX_WINDOW_RANK] = {{20, 7, 4}, {150, 20, 12}};
    int64_t most = PICK(longest)[rank - 1];

    tdm_window *w = &g.window;
    for (int axis = 0; axis < rank; axis++) {
        w->taps[axis] = 1 + pick(rank == 1 ? 6 : 3);
        w->stride[axis] = pick(4);
        w->dilation[axis] = pick(2) ? 0 : pick(4);
        w->padding[axis] = pick(2) ? 0 : pick(4);
        w->overhang[axis] = pick(3) ? 0 : pick(4) - w->padding[axis];

        /* Mostly, at least one window fits. */
        int64_t least = pick(12) == 0 ? 0 : element_under(w, axis, w->taps[axis] - 1, 0);
        g.extents[axis] = pick_extent(most) + (least > 0 ? least : 0);
    }
    return g;
}

/* ---- Shapes ---- */

static shape followed_by(shape s, int count, const int64_t *extents)
{
    for (int i = 0; i < count; i++)
        s.extents[s.rank++] = extents[i];
    return s;
}

shape image_shape(const geometry *g)
{
    return followed_by((shape){2, {g->batch, g->channels}}, g->rank, g->extents);
}

shape result_shape(const geometry *g, int64_t channels)
{
    return followed_by((shape){2, {g->batch, channels}}, g->rank, g->positions_along);
}

shape kernels_shape(const geometry *g)
{
    shape s = {1, {g->kernels}};
    if (g->unshared[0] || g->unshared[1] || g->unshared[2])
        for (int axis = 0; axis < g->rank; axis++)
            s.extents[s.rank++] = g->unshared[axis] ? g->positions_along[axis] : 1;
    s.extents[s.rank++] = g->channels / or_one(g->window.groups);
    return followed_by(s, g->rank, g->window.taps);
}

shape patches_shape(const geometry *g)
{
    shape s = followed_by((shape){2, {g->batch, g->channels}}, g->rank, g->window.taps);
    return followed_by(s, g->rank, g->positions_along);
}

/* ---- Trials ---- */

static window_trial trial_of(geometry g, int round)
{
    static const double alphas[] = {1, 1, 1, -2, 0.5}, betas[] = {0, 0, 1, -0.5};
    window_trial t = {measured(g), round % 2 ? TDM_F64 : TDM_F32, (placement)(round % PLACEMENTS)};
    t.alpha = PICK(alphas);
    t.beta = PICK(betas);
    return t;
}

window_trial begin_random_trial(int round)
{
    begin_case("round %d", round);
    return trial_of(random_geometry(1 + (int)pick(TDM_MAX_WINDOW_RANK)), round);
}

window_trial begin_listed_trial(const geometry *g, int round)
{
    begin_case("%s, round %d", g->name, round);
    return trial_of(*g, round);
}

const geometry large_geometries[] = {
    /* clang-format off */
    {"long signals", 2, 3, 2, {9001}, .window = {.taps = {5}, .padding = {2}}},
    {"wide rows", 1, 1, 3, {20, 4301},
     .window = {.taps = {3, 3}, .stride = {1, 2}, .padding = {1, 1}}},
    {"64 channels", 3, 64, 8, {17, 19}, .window = {.taps = {3, 3}, .padding = {1, 1}}},
    {"300 channels", 2, 300, 5, {16, 14}, .window = {.taps = {2, 2}, .stride = {2, 2}}},
    {"70001 images", 70001, 1, 2, {2, 2}, .window = {.taps = {2, 1}}},
    {"70001 channels", 1, 70001, 2, {3}, .window = {.taps = {2}}},
    {"volumes", 2, 3, 4, {17, 22, 27},
     .window = {.taps = {3, 2, 3}, .stride = {2, 1, 2}, .dilation = {1, 3}, .padding = {1, 0, 1}}},
    {"tall columns", 1, 2, 2, {70001, 1}, .window = {.taps = {3, 1}, .overhang = {1}}},
    /* clang-format on */
};

enum { FAR = TDM_MAX_WINDOW_STEP };

const geometry far_geometries[] = {
    /* clang-format off */
    {"far strides", 9, 2, 2, {3, 40},
     .window = {.taps = {2, 3}, .stride = {FAR}, .padding = {FAR}}},
    {"far taps", 2, 2, 3, {2, 40},
     .window = {.taps = {2, 3}, .dilation = {1, FAR}, .padding = {0, FAR}}},
    {"many far taps", 2, 2, 2, {3, 70},
     .window = {.taps = {3, 67}, .dilation = {FAR}, .padding = {FAR, 1}}},
    /* clang-format on */
};

const geometry tensor_core_geometry = {
    "tensor cores", 4, 64, 64, {12, 12}, .window = {.taps = {3, 3}, .padding = {1, 1}}};
