/* TDM_PRODUCT_COUNT and TDM_PRODUCT_FILL, by Gustavson's method: a row of the product is a sum of
 * rows of b. That sum is kept in a hash table, so its memory follows the row and not the number of
 * columns. */
#include "backends/common/element.h"
#include "backends/cpu/support/sort.h"

#include <string.h>

enum { TERM_COST = 16, VACANT = -1 };

typedef struct factor {
    const int32_t *offsets, *indices;
    const void *values;
} factor;

/* What a part needs for its longest row. */
typedef struct workspace {
    int64_t longest;
    int32_t *columns;
    double *sums;
    sort_room sort;
} workspace;

typedef struct product_job {
    tdm_layer *self;
    factor a, b;
    int64_t rows, cols;
    int32_t *offsets;
    const tdm_operand *indices, *values; /* NULL for a count */
    workspace *workspaces;
} product_job;

static int64_t first_row(const product_job *job, int64_t steps)
{
    return cut_after(job->a.offsets, job->rows, steps, INT32_MAX).row;
}

/* A row's length, or before that is known, a bound on it. */
static int64_t room_for_row(const product_job *job, int64_t row)
{
    if (job->values)
        return job->offsets[row + 1] - job->offsets[row];
    int64_t terms = 0;
    for (int32_t e = job->a.offsets[row]; e < job->a.offsets[row + 1]; e++)
        terms += job->b.offsets[job->a.indices[e] + 1] - job->b.offsets[job->a.indices[e]];
    return smaller(terms, job->cols);
}

/* So that a table is at most half full. */
static int table_bits(int64_t length)
{
    return length > 1 ? 65 - __builtin_clzll(length - 1) : 1;
}

/* The slot that holds a column, or else the vacant one for it. */
INLINE uint32_t slot_of(const int32_t *columns, int bits, int32_t column)
{
    const uint32_t golden_ratio = 0x9E3779B1;
    uint32_t slot = (uint32_t)column * golden_ratio >> (32 - bits);
    while (columns[slot] != column && columns[slot] != VACANT)
        slot = (slot + 1) & (UINT32_MAX >> (32 - bits));
    return slot;
}

/* Adds up a row in the table, and lists its columns with their slots. Without a type it only
 * counts. Returns the row's length. */
INLINE int32_t add_up_row(const product_job *job, workspace w, int64_t row, tdm_dtype type)
{
    const factor a = job->a, b = job->b;
    int bits = table_bits(room_for_row(job, row));
    memset(w.columns, VACANT, sizeof *w.columns << bits);

    int32_t length = 0;
    for (int32_t e = a.offsets[row]; e < a.offsets[row + 1]; e++) {
        double weight = type ? load_real(a.values, type, e) : 0;
        int32_t end = b.offsets[a.indices[e] + 1];
        for (int32_t f = b.offsets[a.indices[e]]; f < end; f++) {
            uint32_t slot = slot_of(w.columns, bits, b.indices[f]);
            bool is_new = w.columns[slot] == VACANT;
            w.columns[slot] = b.indices[f];
            if (type && is_new)
                w.sort.entries[length] = (sort_entry){b.indices[f], slot};
            if (type)
                w.sums[slot] = (is_new ? 0 : w.sums[slot]) + weight * load_real(b.values, type, f);
            length += is_new;
        }
    }
    return length;
}

static void measure_rows(const void *context, cpu_part part)
{
    const product_job *job = context;
    int64_t longest = 0;
    for (int64_t row = first_row(job, part.first), end = first_row(job, part.end); row < end; row++)
        longest = larger(longest, room_for_row(job, row));
    job->workspaces[part.index].longest = longest;
}

static void count_rows(const void *context, cpu_part part)
{
    const product_job *job = context;
    for (int64_t row = first_row(job, part.first), end = first_row(job, part.end); row < end; row++)
        job->offsets[row + 1] = add_up_row(job, job->workspaces[part.index], row, 0);
}

static void fill_rows(const void *context, cpu_part part)
{
    const product_job *job = context;
    workspace w = job->workspaces[part.index];
    tdm_dtype type = job->values->type;
    int32_t *indices = job->indices->data;

    for (int64_t row = first_row(job, part.first), end = first_row(job, part.end); row < end;
         row++) {
        int32_t length =
            type == TDM_F32 ? add_up_row(job, w, row, TDM_F32) : add_up_row(job, w, row, TDM_F64);
        cpu_sort_entries(job->self, &w.sort, length);
        for (int32_t i = 0, at = job->offsets[row]; i < length; i++, at++) {
            indices[at] = (int32_t)w.sort.entries[i].key;
            store_real(job->values->data, type, at, w.sums[w.sort.entries[i].value]);
        }
    }
}

static tdm_status prepare_workspace(const product_job *job, workspace *w)
{
    void *columns = NULL, *sums = NULL;
    int bits = table_bits(w->longest);
    tdm_status status = tdm_scratch(job->self, sizeof *w->columns << bits, &columns);
    if (status == TDM_OK && job->values)
        status = tdm_scratch(job->self, sizeof *w->sums << bits, &sums);
    if (status == TDM_OK && job->values)
        status = cpu_prepare_sort(job->self, &w->sort, w->longest);
    w->columns = columns;
    w->sums = sums;
    w->sort.parts = 1; /* it is a part's own */
    return status;
}

/* x holds the offsets and indices of a, and y those of b. */
static tdm_status run_rows(product_job *job, const tdm_operand *x, const tdm_operand *y,
                           cpu_task *task)
{
    job->a = (factor){x[0].data, x[1].data, job->values ? x[2].data : NULL};
    job->b = (factor){y[0].data, y[1].data, job->values ? y[2].data : NULL};
    job->rows = x[0].shape[0] - 1;
    int64_t steps = job->rows + x[1].shape[0];
    double mean_length = (double)y[1].shape[0] / (double)(y[0].shape[0] - 1);
    int parts = cpu_count_parts(job->self, steps, TERM_COST * (double)steps * (1 + mean_length));

    void *memory = NULL;
    tdm_status status = tdm_scratch(job->self, parts * sizeof(workspace), &memory);
    if (status != TDM_OK)
        return status;
    job->workspaces = memset(memory, 0, parts * sizeof(workspace));
    cpu_run_parts(job->self, parts, steps, measure_rows, job);
    for (int part = 0; part < parts && status == TDM_OK; part++)
        status = prepare_workspace(job, &job->workspaces[part]);
    if (status == TDM_OK)
        cpu_run_parts(job->self, parts, steps, task, job);
    return status;
}

tdm_status cpu_product_count(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    product_job job = {self, .cols = call->product_cols, .offsets = x[0].data};
    tdm_status status = run_rows(&job, &x[1], &x[3], count_rows);
    job.offsets[0] = 0;
    for (int64_t row = 0; row < job.rows && status == TDM_OK; row++)
        job.offsets[row + 1] += job.offsets[row];
    return status;
}

tdm_status cpu_product_fill(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    product_job job = {self, .indices = &x[0], .values = &x[1], .offsets = x[2].data};
    return run_rows(&job, &x[3], &x[6], fill_rows);
}
