/* Turns a row of the table into sizes and tensors. */
#include <math.h>
#include <string.h>

#include "bench/bench.h"

static int64_t at_most(int64_t value, int64_t most)
{
    return value < most ? value : most;
}

/* Only a small X cuts it down. */
static struct size size_network(struct network n, int64_t side)
{
    return (struct size){.rows = at_most(n.batch, side),
                         .cols = at_most(n.inputs, side),
                         .units = at_most(n.units, side),
                         .vocabulary = at_most(n.classes, side)};
}

/* The batch follows the area of X. Once it is down to one image, a small X shrinks that too. */
static struct size size_images(struct images images, int64_t side, bool odd)
{
    int64_t batch = images.batch * side * side / FULL_SIDE / FULL_SIDE;
    int64_t image_side = at_most(images.side, side / 8);
    return (struct size){.rows = batch > 1 ? batch : 1,
                         .cols = images.channels,
                         .grid_height = image_side - odd,
                         .grid_width = image_side + odd};
}

struct size case_size(const struct bench_case *c, int64_t side, bool odd)
{
    int64_t width = odd ? c->odd_width : c->width;
    if (c->network.batch)
        return size_network(c->network, side);
    if (c->images.batch)
        return size_images(c->images, side, odd);
    if (c->vocabulary) { /* which only a small X cuts down */
        int64_t words = at_most(c->vocabulary, side * side / 16);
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
    case 'u': return size.units;
    case 'p':
        return (size.cols + 1) * size.units + (size.units + 1) * (size.units + size.vocabulary);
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

/* Normals come in float and double only. */
static void fill_normal(tdm_context *ctx, tdm_tensor out, tdm_tensor rng)
{
    if (out.type == TDM_F32 || out.type == TDM_F64) {
        tdm_normal(out, rng, 0, 1);
        return;
    }
    tdm_tensor real = tdm_zeros(ctx, TDM_F32, out.rank, out.shape);
    tdm_normal(real, rng, 0, 1);
    tdm_copy(out, real);
    tdm_free(real);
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

static tdm_tensor make_operand(tdm_context *ctx, const struct operand *operand, struct size size,
                               tdm_tensor rng)
{
    int64_t shape[TDM_MAX_RANK];
    int rank = 0;
    for (; operand->shape[rank]; rank++)
        shape[rank] = extent(size, operand->shape[rank]);

    tdm_tensor t = tdm_zeros(ctx, operand->type, rank, shape);
    switch (operand->fill) {
    case POISON: tdm_fill(t, operand->type == TDM_I64 ? -1 : NAN); break;
    case NORMAL: fill_normal(ctx, t, rng); break;
    case POSITIVE:
        tdm_normal(t, rng, 0, 1);
        tdm_eval(t, "abs(a)", 1, &t);
        break;
    case INDEX: fill_indices(ctx, t, rng, extent(size, operand->bound)); break;
    case WORD: draw_power_law(ctx, t, rng, extent(size, operand->bound)); break;
    case DEFINITE: fill_definite(t, rng); break;
    case SMALL: tdm_normal(t, rng, 0, 1.0 / 32); break;
    case ZEROS: break;
    }
    return t;
}

struct operands make_operands(tdm_context *ctx, const struct bench_case *c, struct size size)
{
    struct operands made = {0};
    if (c->pattern)
        made.sparse = make_sparse(ctx, c->pattern, size);
    tdm_tensor rng = tdm_rng(ctx, 1);
    for (int i = 0; i < operand_count(c); i++)
        made.dense[i] = make_operand(ctx, &c->operands[i], size, rng);
    tdm_free(rng);
    return made;
}

void record_call(const struct bench_case *c, struct operands *operands)
{
    tdm_context *ctx = tdm_context_of(operands->dense[0]);
    if (!c->is_replayed || tdm_begin_recording(ctx) != TDM_OK)
        return;
    c->call(operands->dense);
    tdm_end_recording(&operands->recording, ctx);
}

void free_operands(const struct bench_case *c, const struct operands *operands)
{
    if (c->is_replayed)
        tdm_recording_free(operands->recording);
    if (c->pattern)
        tdm_sparse_free(operands->sparse);
    for (int i = 0; i < operand_count(c); i++)
        tdm_free(operands->dense[i]);
}
