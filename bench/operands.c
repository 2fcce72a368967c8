/* Turns a row of the table into sizes and tensors. */
#include <math.h>
#include <string.h>

#include "bench/bench.h"

/* The batch follows the area of X. Once it is down to one image, a small X shrinks that too. */
static struct size size_images(struct images images, int64_t side, bool odd)
{
    int64_t batch = images.batch * side * side / FULL_SIDE / FULL_SIDE;
    int64_t image_side = images.side < side / 8 ? images.side : side / 8;
    return (struct size){.rows = batch > 1 ? batch : 1,
                         .cols = images.channels,
                         .grid_height = image_side - odd,
                         .grid_width = image_side + odd};
}

struct size case_size(const struct bench_case *c, int64_t side, bool odd)
{
    int64_t width = odd ? c->odd_width : c->width;
    if (c->images.batch)
        return size_images(c->images, side, odd);
    if (c->vocabulary) { /* which only a small X cuts down */
        int64_t words = c->vocabulary < side * side / 16 ? c->vocabulary : side * side / 16;
        return (struct size){.rows = side - odd, .cols = width, .vocabulary = words - odd};
    }
    if (c->pattern == STENCIL) {
        int64_t grid_height = side / 4 - odd, grid_width = side / 4 + odd;
        return (struct size){
            .rows = grid_height * grid_width, .cols = width, .grid_width = grid_width};
    }
    if (c->pattern == POWER_LAW)
        return (struct size){.rows = side * side / 64 - odd, .cols = width};
    if (width)
        return (struct size){.rows = side * side > width ? side * side / width : 1, .cols = width};
    if (c->side)
        side = c->side;
    if (c->divisor)
        side /= c->divisor;
    return (struct size){.rows = side - odd, .cols = side + odd};
}

int64_t extent(struct size size, char letter)
{
    switch (letter) {
    case 'r':
    case 'k': return size.rows;
    case 'c': return size.cols;
    case 'h': return size.grid_height;
    case 'w': return size.grid_width;
    case 'v': return size.vocabulary;
    default: return letter ? letter - '0' : 1;
    }
}

int operand_count(const struct bench_case *c)
{
    int count = 0;
    while (count < MAX_OPERANDS && c->operands[count].shape)
        count++;
    return count;
}

int sampled_axis(const struct bench_case *c, int operand)
{
    const char *shape = c->operands[operand].shape;
    const char *found = c->sampled ? strchr(shape, c->sampled) : NULL;
    return found ? (int)(found - shape) : -1;
}

static void fill_indices(tdm_context *ctx, tdm_tensor out, tdm_tensor rng, int64_t bound)
{
    tdm_tensor real = tdm_zeros(ctx, TDM_F64, out.rank, out.shape);
    tdm_uniform(real, rng, 0, (double)bound);
    tdm_copy(out, real);
    tdm_free(real);
}

/* The eigenvalues of the noise lie within 1 of 0. */
static void fill_definite(tdm_tensor out, tdm_tensor rng)
{
    tdm_normal(out, rng, 0, 0.5 / sqrt((double)out.shape[0]));
    tdm_symmetrize(out, out, TDM_LOWER);
    tdm_add(tdm_diagonal(out), tdm_diagonal(out), tdm_scalar(2));
}

tdm_tensor make_operand(tdm_context *ctx, const struct operand *operand, struct size size,
                        tdm_tensor rng)
{
    int64_t shape[TDM_MAX_RANK];
    int rank = 0;
    for (; operand->shape[rank]; rank++)
        shape[rank] = extent(size, operand->shape[rank]);

    tdm_tensor t = tdm_zeros(ctx, operand->type, rank, shape);
    switch (operand->fill) {
    case POISON: tdm_fill(t, operand->type == TDM_I64 ? -1 : NAN); break;
    case NORMAL: tdm_normal(t, rng, 0, 1); break;
    case POSITIVE:
        tdm_normal(t, rng, 0, 1);
        tdm_eval(t, "abs(a)", 1, &t);
        break;
    case INDEX: fill_indices(ctx, t, rng, extent(size, operand->bound)); break;
    case WORD: draw_power_law(ctx, t, rng, extent(size, operand->bound)); break;
    case DEFINITE: fill_definite(t, rng); break;
    case GENERATOR: break; /* zeros are one, with the seed 0 */
    }
    return t;
}
