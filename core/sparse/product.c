/* The product of two sparse matrices: one pass counts its entries, and a second fills them in.
 *
 * A back end may need memory for every term, of which there can be far more than entries. So each
 * pass takes the left factor a batch of rows at a time.
 */
#include "core/sparse/entries.h"
#include "core/sparse/gemm.h"

enum { LEAST_BATCH = 1 << 21, GREATEST_BATCH = 1 << 30, SPARE_COLUMNS = 1 << 16 };

typedef struct product_job {
    request *request;
    compressed a, b, out;
    tdm_operand terms; /* for each entry of a, the length of the row of b that it meets */
    int64_t cols;
    int64_t batch_terms; /* the most in a batch of more than one row */
    int64_t entries;     /* that have been counted */
} product_job;

/* `a` holds the rows from `start` on, and is NULL if they give no terms. */
typedef tdm_status pass(product_job *job, const compressed *a, int64_t start, int64_t stop);

static tdm_status issue_batch(const product_job *job, tdm_primitive primitive, int output_count,
                              int operand_count, const tdm_operand *operands)
{
    return issue(job->request, &(tdm_call){.primitive = primitive,
                                           .output_count = output_count,
                                           .operand_count = operand_count,
                                           .operands = operands,
                                           .product_cols = job->cols,
                                           .patterns = {0, job->b.id}});
}

static tdm_status count_batch(product_job *job, const compressed *a, int64_t start, int64_t stop)
{
    request *r = job->request;
    const tdm_operand offsets = part_of(job->out.offsets, 0, start, stop - start + 1);
    double earlier = (double)job->entries;
    if (!a)
        return fill_operand(r, &offsets, earlier);

    tdm_operand x[] = {{0}, a->offsets, a->indices, job->b.offsets, job->b.indices};
    int64_t entries = 0;
    TRY(make_temporary(r, &x[0], &offsets, TDM_I32));
    TRY(issue_batch(job, TDM_PRODUCT_COUNT, 1, 5, x));
    TRY(read_integer(r, &entries, &x[0], stop - start));
    TRY(check_entries(job->entries += entries));
    return COMPUTE(r, "a + b", offsets, x[0], immediate(earlier));
}

static tdm_status fill_batch(product_job *job, const compressed *a, int64_t start, int64_t stop)
{
    if (!a)
        return TDM_OK;
    compressed out = job->out;
    const compressed *b = &job->b;
    TRY(slice_rows(job->request, &out, start, stop));
    return issue_batch(job, TDM_PRODUCT_FILL, 2, 9,
                       (tdm_operand[]){out.indices, out.values, out.offsets, a->offsets, a->indices,
                                       a->values, b->offsets, b->indices, b->values});
}

/* Halves the rows until they are a batch. */
static tdm_status run_pass(product_job *job, pass *work, int64_t start, int64_t stop)
{
    request *r = job->request;
    int64_t first = 0, end = 0, terms = 0;
    const block *kept = r->context->scratch;
    TRY(read_integer(r, &first, &job->a.offsets, start));
    TRY(read_integer(r, &end, &job->a.offsets, stop));
    const tdm_operand lengths = part_of(job->terms, 0, first, end - first);
    TRY(read_total(r, &terms, &lengths));

    if (terms > job->batch_terms && stop - start > 1) {
        /* An entry has at most a term for each row of b, so this may refuse before any work. */
        TRY(check_entries(terms / (job->b.offsets.shape[0] - 1)));
        TRY(run_pass(job, work, start, start + (stop - start) / 2));
        TRY(run_pass(job, work, start + (stop - start) / 2, stop));
    } else {
        compressed a = job->a;
        TRY(slice_rows(r, &a, start, stop));
        TRY(work(job, terms > 0 ? &a : NULL, start, stop));
    }
    release_scratch(r->context, kept);
    return TDM_OK;
}

static tdm_status run_passes(product_job *job)
{
    request *r = job->request;
    int64_t rows = job->a.offsets.shape[0] - 1;
    int64_t inner = job->b.offsets.shape[0] - 1;
    int64_t batch = LEAST_BATCH + job->a.values.shape[0] + job->b.values.shape[0];
    job->batch_terms = batch < GREATEST_BATCH ? batch : GREATEST_BATCH;
    TRY(DERIVE(r, &job->terms, TDM_I32, "a - b", part_of(job->b.offsets, 0, 1, inner),
               part_of(job->b.offsets, 0, 0, inner)));
    TRY(pick(r, &job->terms, &job->terms, &job->a.indices));

    TRY(make_vector(r, &job->out.offsets, TDM_I32, rows + 1));
    TRY(run_pass(job, count_batch, 0, rows));
    TRY(make_vector(r, &job->out.indices, TDM_I32, job->entries));
    TRY(make_vector(r, &job->out.values, job->a.values.type, job->entries));
    return run_pass(job, fill_batch, 0, rows);
}

/* Leaves out the columns of b that are empty, so that no back end meets a vast number of them. */
static tdm_status run_on_used_columns(product_job *job)
{
    request *r = job->request;
    grouping used;
    TRY(group_keys(r, &used, &job->b.indices, job->cols));
    TRY(count_below(r, &job->b.indices, &used.keys, &job->b.indices));
    job->b.id = 0;
    job->cols = used.keys.shape[0];
    TRY(run_passes(job));
    return pick(r, &job->out.indices, &used.keys, &job->out.indices);
}

static tdm_status multiply(request *r, tdm_sparse *made, const sparse *a, const sparse *b)
{
    TRY(check_factors(outline_of(a), outline_of(b)));
    const sparse left = a->transposed ? flipped(*b) : *a;
    const sparse right = a->transposed ? flipped(*a) : *b;
    if (extent_of(&left, 0) > TDM_MAX_ENTRIES || extent_of(&left, 1) > TDM_MAX_ENTRIES) {
        const tdm_operand outline = outline_of(a->transposed ? b : a);
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s, with an extent over TDM_MAX_ENTRIES, %d",
                        a->transposed ? "b" : "a", shape_of(&outline).text, TDM_MAX_ENTRIES);
    }

    int64_t cols = extent_of(&right, 1);
    product_job job = {r, .cols = cols};
    TRY(compress(r, &job.a, &left));
    TRY(compress(r, &job.b, &right));
    TRY(cols > entries_of(&right) + SPARE_COLUMNS ? run_on_used_columns(&job) : run_passes(&job));
    return store_compressed(r, made, format_of(a), cols, &job.out);
}

tdm_sparse tdm_sparse_product(tdm_sparse a, tdm_sparse b)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    const sparse left = take_sparse(&r, "a", &a);
    const sparse right = take_sparse(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = multiply(&r, &made, &left, &right);
    return finish_sparse(&r, &made);
}
