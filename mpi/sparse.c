/* The sum of stored rows or columns. The ranks gather their indices, each lays its own lines out in
 * the union of those, and an all-reduce adds them up.
 *
 * A step that fails on one rank is carried to the next collective, where all ranks stop.
 */
#include "mpi/group.h"

typedef struct summing {
    tdm_sparse in, *out;
    tdm_context *ctx;
    int axis; /* that the indices run along */

    tdm_tensor own_indices, all_indices; /* padded with -1 to the longest */
    tdm_tensor zeros, indices, lines;    /* the last two of the union */
    tdm_sparse picks, joined, sum;
} summing;

static tdm_status check_matrix(const summing *s)
{
    if (!s->out)
        return tdm_fail(TDM_ERR_ARGUMENT, "out is NULL");
    TRY(tdm_check_tensor(s->ctx, "in", tdm_sparse_values(s->in), false));
    if (s->in.format != TDM_STORED_ROWS && s->in.format != TDM_STORED_COLUMNS)
        return tdm_fail(TDM_ERR_ARGUMENT, "in is %s; convert it to stored rows or columns",
                        s->in.format == TDM_CSR ? "CSR" : "CSC");
    return TDM_OK;
}

static int64_t count_lines(tdm_sparse matrix, int axis)
{
    return tdm_sparse_values(matrix).shape[axis];
}

static tdm_status list_indices(summing *s, int64_t longest, int rank_count)
{
    s->own_indices = tdm_vector(s->ctx, TDM_I64, longest);
    s->all_indices = tdm_matrix(s->ctx, TDM_I64, rank_count, longest);
    TRY(tdm_fill(s->own_indices, -1));
    return tdm_sparse_indices(tdm_slice(s->own_indices, 0, 0, count_lines(s->in, s->axis)), s->in);
}

/* A product by the indices' one-hot matrix stores a row for each index that occurs. */
static tdm_status join_indices(summing *s)
{
    int64_t count = tdm_count(s->all_indices);
    s->picks = tdm_sparse_one_hot(s->in.type, s->in.shape[s->axis],
                                  tdm_reshape(s->all_indices, 1, &count));
    s->zeros = tdm_matrix(s->ctx, s->in.type, count, 1);
    s->joined = tdm_sparse_gemm_rows(1, tdm_sparse_transpose(s->picks), s->zeros);
    s->indices = tdm_vector(s->ctx, TDM_I64, count_lines(s->joined, 0));
    return tdm_sparse_indices(s->indices, s->joined);
}

static tdm_status lay_out_lines(summing *s)
{
    int64_t rows = s->in.shape[0], cols = s->in.shape[1], shape[] = {rows, cols};
    shape[s->axis] = tdm_count(s->indices);
    s->lines = tdm_zeros(s->ctx, s->in.type, 2, shape);
    s->sum = s->axis == 0 ? tdm_sparse_from_rows(s->ctx, rows, cols, s->indices, s->lines)
                          : tdm_sparse_from_columns(s->ctx, rows, cols, s->indices, s->lines);
    return tdm_sparse_copy(s->sum, s->in);
}

static tdm_status add_up(tdm_mpi_group *group, summing *s)
{
    int64_t longest = count_lines(s->in, s->axis);
    TRY(check_mpi(MPI_Allreduce(MPI_IN_PLACE, &longest, 1, MPI_INT64_T, MPI_MAX, group->ranks.comm),
                  "count the stored lines"));

    tdm_status status = list_indices(s, longest, group->ranks.count);
    const job gathering = {ALL_GATHER, 0, 1, &s->all_indices, &s->own_indices};
    status = exchange_tensors(group, &gathering, status, NULL);
    if (status == TDM_OK)
        status = join_indices(s);
    if (status == TDM_OK)
        status = lay_out_lines(s);

    const tdm_tensor values = status == TDM_OK ? tdm_sparse_values(s->sum) : (tdm_tensor){0};
    const job adding = {ALL_REDUCE, TDM_MPI_SUM, 1, &values, &values};
    return exchange_tensors(group, &adding, status, NULL);
}

static void free_parts(const summing *s)
{
    const tdm_tensor tensors[] = {s->own_indices, s->all_indices, s->zeros, s->indices, s->lines};
    for (size_t i = 0; i < sizeof tensors / sizeof *tensors; i++)
        if (tdm_valid(tensors[i]))
            tdm_free(tensors[i]);
    const tdm_sparse matrices[] = {s->picks, s->joined, s->sum};
    for (size_t i = 0; i < sizeof matrices / sizeof *matrices; i++)
        if (tdm_sparse_valid(matrices[i]))
            tdm_sparse_free(matrices[i]);
}

static tdm_status sum_lines(tdm_mpi_group *group, const job *j, tdm_status status, void *result)
{
    summing *s = result;
    s->ctx = group->ctx;
    TRY(agree(group, j, status == TDM_OK ? check_matrix(s) : status));

    status = add_up(group, s);
    if (status == TDM_OK) {
        *s->out = s->sum;
        s->sum = (tdm_sparse){0};
    }
    free_parts(s);
    return status;
}

tdm_status tdm_mpi_sparse_all_reduce(tdm_sparse *out, tdm_mpi_group *group, tdm_sparse in)
{
    if (out)
        *out = (tdm_sparse){0};
    const tdm_tensor outline = {.type = in.type, .rank = 2, .shape = {in.shape[0], in.shape[1]}};
    const job j = {SPARSE_SUM, (int)in.format, 1, &outline, &outline};
    summing s = {.in = in, .out = out, .axis = in.format == TDM_STORED_COLUMNS};
    return serve(__func__, group, sum_lines, &j, &s);
}
