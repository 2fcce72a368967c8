/* Cutting a reduction into groups and tiles, and adding arrays up pairwise. */
#include "backends/cpu/support/reduce.h"

#include <stdlib.h>

enum { BRANCHES = 8 };

/* With this many groups for each part, no part waits long for the others. */
enum { AMPLE_GROUPS = 4 };

void cpu_plan_reduction(const tdm_layer *self, cpu_reduction *reduction, const tdm_operand *in,
                        const int64_t *domain, int kept_rank, int64_t capacity, double cost)
{
    int kept = cpu_fastest_axis(in, 0, kept_rank, CPU_NO_AXIS);
    int reduced = cpu_fastest_axis(in, kept_rank, in->rank, CPU_NO_AXIS);
    int64_t kept_stride = llabs(in->strides[kept]);
    int64_t reduced_stride = llabs(in->strides[reduced]);
    bool along_rows = reduced_stride == 0 || kept_stride == 0 ? domain[reduced] >= domain[kept]
                                                              : reduced_stride <= kept_stride;

    cpu_tiling *groups = &reduction->groups;
    cpu_cover_by_rows(groups, domain, 0, kept_rank, along_rows ? kept : reduced,
                      along_rows ? reduced : kept, capacity);
    cpu_cover(&reduction->terms, domain, kept_rank, in->rank, groups->rows, groups->cols);

    double work = cost * cpu_volume(domain, 0, in->rank);
    int by_groups = cpu_count_parts(self, groups->count, work);
    int by_terms = cpu_count_parts(self, reduction->terms.count, work / (double)groups->count);
    bool uneven = groups->count < (int64_t)AMPLE_GROUPS * by_groups && by_groups > 1;

    reduction->along_rows = along_rows;
    reduction->splits_terms = by_terms > by_groups || (by_terms == by_groups && uneven);
    reduction->parts = reduction->splits_terms ? by_terms : by_groups;
}

cpu_tile cpu_results_of(const cpu_reduction *reduction, const cpu_tile *terms)
{
    cpu_tile results = *terms;
    results.cols = reduction->along_rows ? terms->rows : terms->cols;
    results.rows = (cpu_side){CPU_NO_AXIS, 1};
    return results;
}

int cpu_cascade_levels(int64_t count)
{
    int levels = 1;
    for (; count >= BRANCHES; count /= BRANCHES)
        levels++;
    return levels;
}

void cpu_cascade_start(cpu_cascade *cascade, const cpu_kernels *kernels, tdm_opcode opcode,
                       void *levels, int64_t width)
{
    kernels->identity(cascade->identity, opcode);
    cascade->kernels = kernels;
    cascade->opcode = opcode;
    cascade->levels = levels;
    cascade->width = width;
    cascade->count = 0;
}

static void clear_from(const cpu_cascade *cascade, int64_t start)
{
    cpu_values identity = cpu_uniform_line(cascade->identity);
    cpu_apply(cascade->kernels, cascade->opcode, cascade->levels + start * cascade->kernels->size,
              identity, identity, cascade->width - start);
}

void cpu_cascade_add(cpu_cascade *cascade, cpu_values values, int64_t length, const void *ahead)
{
    const cpu_kernels *kernels = cascade->kernels;
    if (length < cascade->width && cascade->count % BRANCHES == 0)
        clear_from(cascade, length);

    char *level = cascade->levels;
    for (int64_t digits = cascade->count++;; digits /= BRANCHES) {
        bool empty = digits % BRANCHES == 0;
        cpu_values held = empty ? cpu_uniform_line(cascade->identity) : cpu_array(level);
        const cpu_operation step = cpu_step(cascade->opcode, level, held, values, ahead);
        kernels->operate(&step, 1, length);
        if (digits % BRANCHES != BRANCHES - 1)
            return;

        values = cpu_array(level);
        length = cascade->width;
        level += cascade->width * kernels->size;
    }
}

void *cpu_cascade_total(cpu_cascade *cascade)
{
    if (cascade->count == 0) {
        clear_from(cascade, 0);
        return cascade->levels;
    }

    char *total = NULL;
    char *level = cascade->levels;
    for (int64_t digits = cascade->count; digits > 0; digits /= BRANCHES) {
        if (digits % BRANCHES != 0) {
            if (total)
                cpu_apply(cascade->kernels, cascade->opcode, level, cpu_array(level),
                          cpu_array(total), cascade->width);
            total = level;
        }
        level += cascade->width * cascade->kernels->size;
    }
    return total;
}
