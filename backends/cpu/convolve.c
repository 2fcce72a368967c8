/* TDM_CONVOLVE and its gradients. One thread takes a group of one image, and a block of its
 * positions at a time, whose patches stay in the cache between a product and their making or use:
 *
 *     results (kernels x positions) = weights (kernels x terms) patches (terms x positions)
 */
#include "backends/cpu/gemm.h"
#include "backends/cpu/window.h"

#include <string.h>

enum { BLOCK_BYTES = 512 << 10, LEAST_BLOCK = 128 };

/* Images with fewer positions are better multiplied many at a time. */
enum { FEW_POSITIONS = 32 };

typedef struct convolve_job {
    const tdm_call *call;
    convolution_parts x;
    const cpu_kernels *kernels;
    int64_t group_kernels, terms;
    cpu_tiling blocks;
    int64_t items; /* images times groups */
    int parts;
    cpu_multiplier multiplier;
    cpu_rooms patches;
    cpu_rooms shares; /* each part's share of the kernels' gradient */
} convolve_job;

static char *element(const tdm_operand *x, int64_t index, int64_t channel)
{
    int64_t offset = index * x->strides[BATCH] + channel * x->strides[CHANNEL];
    return (char *)x->data + offset * cpu_size_of(x->type);
}

static int64_t count_of(const tdm_operand *x)
{
    return (int64_t)cpu_volume(x->shape, 0, IMAGE_RANK);
}

/* Terms come in the order that they have in a kernel. */
static tdm_operand lay_patches(const convolve_job *job, const cpu_tile *block, void *memory)
{
    static const int orders[][PATCHES_RANK] = {{0, 1, 2, 3, 4, 5, 6, 7}, {0, 5, 6, 7, 2, 3, 4, 1}};
    const int64_t *kernel = job->x.kernels->shape;
    tdm_operand patches = {memory, job->kernels->type, PATCHES_RANK,
                           .shape = {1, kernel[CHANNEL], kernel[SPACE], kernel[SPACE + 1],
                                     kernel[SPACE + 2], 1, block->rows.length, block->cols.length}};
    int64_t stride = 1;
    for (int i = PATCHES_RANK - 1; i >= 0; i--) {
        int axis = orders[job->call->channels_last][i];
        patches.strides[axis] = patches.shape[axis] > 1 ? stride : 0;
        stride *= patches.shape[axis];
    }
    return patches;
}

/* Channels, or terms, by positions, within a matrix that has `rows` and `cols` of them. */
static cpu_grid by_positions(const convolve_job *job, void *data, int64_t rows, int64_t cols)
{
    return job->call->channels_last ? (cpu_grid){data, 1, rows} : (cpu_grid){data, cols, 1};
}

/* The product that finds the sought one of the three. Its output has packed rows. */
static cpu_product product_for(const convolve_job *job, void *results, void *weights, void *patches,
                               int64_t positions)
{
    const tdm_operand *result = job->x.result;
    const cpu_grid y = by_positions(job, results, result->shape[CHANNEL],
                                    (int64_t)cpu_volume(result->shape, SPACE, IMAGE_RANK));
    const cpu_grid x = by_positions(job, patches, job->terms, positions);
    const cpu_grid w = {weights, job->terms, 1};
    tdm_dtype type = result->type;
    int64_t kernels = job->group_kernels, terms = job->terms;

    if (job->call->primitive == TDM_CONVOLVE_KERNEL_GRADIENT)
        return (cpu_product){type, kernels, terms, positions, 1, 1, w, y, cpu_flipped(x)};
    const cpu_product p =
        job->call->primitive == TDM_CONVOLVE
            ? (cpu_product){type, kernels, positions, terms, 1, 0, y, w, x}
            : (cpu_product){type, terms, positions, kernels, 1, 0, x, cpu_flipped(w), y};
    return job->call->channels_last ? gemm_transposed(&p) : p;
}

static void run_block(const convolve_job *job, int part, int64_t item, const cpu_tile *block)
{
    const tdm_call *call = job->call;
    int64_t index = item / call->groups, group = item % call->groups;

    tdm_operand image = *job->x.image, result = *job->x.result, weights = *job->x.kernels;
    image.shape[CHANNEL] = weights.shape[CHANNEL];
    image.data = element(&image, index, group * image.shape[CHANNEL]);
    result.data = element(&result, index, group * job->group_kernels);
    if (call->primitive == TDM_CONVOLVE_KERNEL_GRADIENT)
        weights.data = cpu_room(job->shares, part);

    tdm_window_axis window[SPATIAL_RANK];
    for (int i = 0; i < SPATIAL_RANK; i++) {
        window[i] = call->window[i];
        window[i].padding -= block->start[SPACE + i] * window[i].stride;
    }
    const tdm_operand patches = lay_patches(job, block, cpu_room(job->patches, part));
    const cpu_patches p = {job->kernels, window, &patches, &image};
    const cpu_product product = product_for(job, cpu_locate(&result, block).data,
                                            element(&weights, group * job->group_kernels, 0),
                                            patches.data, cpu_area(block));

    if (call->primitive != TDM_CONVOLVE_INPUT_GRADIENT)
        cpu_fill_patches(&p);
    gemm_run_part(&job->multiplier, &product, part);
    if (call->primitive == TDM_CONVOLVE_INPUT_GRADIENT)
        cpu_add_patches(&p);
}

static void run_items(const void *context, cpu_part part)
{
    const convolve_job *job = context;
    if (job->call->primitive == TDM_CONVOLVE_KERNEL_GRADIENT)
        memset(cpu_room(job->shares, part.index), 0, count_of(job->x.kernels) * job->kernels->size);

    for (int64_t item = part.first; item < part.end; item++) {
        cpu_tile block = cpu_tile_at(&job->blocks, 0);
        for (int64_t i = 0; i < job->blocks.count; i++, cpu_advance(&job->blocks, &block))
            run_block(job, part.index, item, &block);
    }
}

static void clear_images(const void *context, cpu_part part)
{
    const tdm_operand *image = ((const convolve_job *)context)->x.image;
    int64_t size = cpu_size_of(image->type);
    memset((char *)image->data + part.first * size, 0, (part.end - part.first) * size);
}

static void add_shares(const void *context, cpu_part part)
{
    const convolve_job *job = context;
    int64_t offset = part.first * job->kernels->size, count = part.end - part.first;
    char *out = (char *)job->x.kernels->data + offset;
    memcpy(out, cpu_room(job->shares, 0) + offset, count * job->kernels->size);
    for (int i = 1; i < job->parts; i++)
        cpu_apply(job->kernels, TDM_OP_ADD, out, cpu_array(out),
                  cpu_array(cpu_room(job->shares, i) + offset), count);
}

/* Returns how many parts the work is worth, which may be more than it can have. */
static int plan_convolution(const tdm_layer *self, convolve_job *job, const tdm_call *call)
{
    const convolution_parts x = parts_of_convolution(call);
    *job = (convolve_job){call,
                          x,
                          cpu_kernels_for(self, x.image->type),
                          .group_kernels = x.kernels->shape[0] / call->groups,
                          .terms = (int64_t)cpu_volume(x.kernels->shape, CHANNEL, IMAGE_RANK),
                          .items = x.image->shape[BATCH] * call->groups};
    cpu_cover_by_rows(&job->blocks, x.result->shape, SPACE, IMAGE_RANK, SPACE + 1, SPACE + 2,
                      larger(LEAST_BLOCK, BLOCK_BYTES / job->kernels->size / job->terms));

    const cpu_product whole = {.m = job->group_kernels,
                               .n = (int64_t)cpu_volume(x.result->shape, SPACE, IMAGE_RANK),
                               .k = job->terms};
    int worthwhile = gemm_count_parts(self, &whole, job->items);
    job->parts = (int)smaller(worthwhile, job->items);
    return worthwhile;
}

/* The core's way shares out the positions of one image, and takes many small images at once. */
tdm_status cpu_declines_convolution(tdm_layer *self, const tdm_call *call, bool *declined)
{
    convolve_job job;
    int worthwhile = plan_convolution(self, &job, call);
    *declined =
        job.parts < worthwhile || job.blocks.rows.length * job.blocks.cols.length < FEW_POSITIONS;
    return TDM_OK;
}

static tdm_status reserve_memory(tdm_layer *self, convolve_job *job)
{
    int64_t size = job->kernels->size, block = job->blocks.rows.length * job->blocks.cols.length;
    const cpu_product largest = product_for(job, NULL, NULL, NULL, block);
    tdm_status status = gemm_prepare(self, &job->multiplier, &largest, job->parts);
    if (status == TDM_OK)
        status = cpu_reserve_rooms(self, job->parts, job->terms * block * size, &job->patches);
    if (status == TDM_OK && job->call->primitive == TDM_CONVOLVE_KERNEL_GRADIENT)
        status = cpu_reserve_rooms(self, job->parts, count_of(job->x.kernels) * size, &job->shares);
    return status;
}

tdm_status cpu_convolve(tdm_layer *self, const tdm_call *call)
{
    convolve_job job;
    plan_convolution(self, &job, call);
    tdm_status status = reserve_memory(self, &job);
    if (status != TDM_OK)
        return status;

    int64_t outputs = count_of(&call->operands[0]);
    int sweepers = cpu_count_parts(self, outputs, (double)outputs);
    if (call->primitive == TDM_CONVOLVE_INPUT_GRADIENT)
        cpu_run_parts(self, sweepers, outputs, clear_images, &job);
    cpu_run_parts(self, job.parts, job.items, run_items, &job);
    if (call->primitive == TDM_CONVOLVE_KERNEL_GRADIENT)
        cpu_run_parts(self, sweepers, outputs, add_shares, &job);
    return TDM_OK;
}
