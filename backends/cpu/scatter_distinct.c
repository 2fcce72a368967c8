/* Scattering where no index repeats: one pass, with no scratch. */
#include "backends/common/element.h"
#include "backends/cpu/scatter.h"

#include <string.h>

enum { TILE_BYTES = 2 << 10, ELEMENT_COST = 16 };

INLINE int64_t target_of(const scatter *problem, int64_t row)
{
    const tdm_operand *indices = problem->indices;
    return cpu_read_index(problem->self, indices->data, indices->type, row * indices->strides[0],
                          problem->out->shape[0]);
}

INLINE void place_elements(scatter problem, cpu_part part, tdm_dtype type)
{
    const tdm_operand out = *problem.out, in = *problem.in;
    int64_t size = type == TDM_F32 ? (int64_t)sizeof(float) : cpu_size_of(type);
    for (int64_t row = part.first; row < part.end; row++) {
        int64_t index = target_of(&problem, row);
        int64_t to = index * out.strides[0];
        int64_t from = row * in.strides[0];
        if (index >= 0 && problem.assigns)
            memcpy((char *)out.data + to * size, (const char *)in.data + from * size, size);
        else if (index >= 0)
            store_real(out.data, type, to,
                       load_real(out.data, type, to) +
                           problem.alpha * load_real(in.data, type, from));
    }
}

static void add_tile(const scatter *problem, cpu_grid to, cpu_grid from, const cpu_tile *tile)
{
    const cpu_kernels *kernels = problem->kernels;
    alignas(CPU_LINE) char line[CPU_LINE], terms[TILE_BYTES], buffer[TILE_BYTES];
    int64_t count = tile->cols.length;
    cpu_apply(kernels, TDM_OP_MULTIPLY, terms, cpu_constant(kernels, line, problem->alpha),
              cpu_array(cpu_view(kernels, terms, from, tile)), count);
    void *sums = cpu_view(kernels, buffer, to, tile);
    cpu_apply(kernels, TDM_OP_ADD, sums, cpu_array(sums), cpu_array(terms), count);
    if (sums == buffer)
        kernels->isa->move(&to, &(cpu_grid){sums, count, 1}, 1, count, kernels->size);
}

/* The items are the first tile of every row, then the second, and so on. */
static void place_tiles(const scatter *problem, cpu_part part)
{
    const tdm_operand *in = problem->in;
    int64_t size = cpu_size_of(in->type);
    for (int64_t item = part.first; item < part.end; item++) {
        int64_t row = item % in->shape[0];
        int64_t col = item / in->shape[0] * (TILE_BYTES / size);
        cpu_tile tile = {{0, 1}, {1, smaller(TILE_BYTES / size, in->shape[1] - col)}, {row, col}};
        cpu_grid from = cpu_locate(in, &tile);
        tile.start[0] = target_of(problem, row);
        if (tile.start[0] < 0)
            continue;

        cpu_grid to = cpu_locate(problem->out, &tile);
        if (problem->assigns)
            problem->kernels->isa->move(&to, &from, 1, tile.cols.length, size);
        else
            add_tile(problem, to, from, &tile);
    }
}

static void place_part(const void *context, cpu_part part)
{
    const scatter *problem = context;
    if (problem->in->shape[1] > 1)
        place_tiles(problem, part);
    else if (problem->in->type == TDM_F32)
        place_elements(*problem, part, TDM_F32);
    else
        place_elements(*problem, part, problem->in->type);
}

void scatter_directly(const scatter *problem)
{
    const tdm_operand *in = problem->in;
    int64_t tiles = divide_up(in->shape[1] * cpu_size_of(in->type), TILE_BYTES);
    int64_t items = in->shape[0] * tiles;
    double work = (double)in->shape[0] * (double)(ELEMENT_COST + in->shape[1]);
    cpu_run_parts(problem->self, cpu_count_parts(problem->self, items, work), items, place_part,
                  problem);
}
