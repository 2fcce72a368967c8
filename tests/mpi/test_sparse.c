/* The sum of stored rows and columns. */
#include "tests/mpi/suite.h"

enum { WIDTH = 3 };

/* Rank r stores r + `extra` lines: some that others have too, and last one that is its own. */
static tdm_sparse share_of(int rank, tdm_dtype type, int64_t lines, int extra)
{
    int64_t count = rank + extra;
    tdm_tensor indices = filled(tdm_vector(ctx, TDM_I64, count), "a * b", 5);
    if (count > 0)
        filled(tdm_slice(indices, 0, count - 1, count), "b", (double)(lines - 1 - rank));
    tdm_tensor values = filled(tdm_matrix(ctx, type, count, WIDTH), "a + b", rank);
    return tdm_sparse_from_rows(ctx, lines, WIDTH, indices, values);
}

static void compare_with_local_sum(tdm_dtype type, int64_t lines, int extra, bool by_columns)
{
    tdm_sparse right = share_of(0, type, lines, extra);
    for (int rank = 1; rank < ranks; rank++)
        right = tdm_sparse_add(1, right, 1, share_of(rank, type, lines, extra));
    tdm_sparse own = share_of(own_rank, type, lines, extra), sum;
    if (by_columns) {
        own = tdm_sparse_transpose(own);
        right = tdm_sparse_transpose(right);
    }

    require_ok(tdm_mpi_sparse_all_reduce(&sum, group, own));
    require(sum.format == own.format && sum.type == type && sum.entries == right.entries);
    tdm_tensor same = tdm_vector(ctx, TDM_U8, 1);
    require_ok(tdm_sparse_all_close(same, sum, right, 0, 0));
    require(holds(same, "1", 0));
}

static void the_sum_has_the_lines_of_every_rank(void)
{
    for (int extra = 0; extra < 3; extra++) {
        compare_with_local_sum(TDM_F32, 100, extra, false);
        compare_with_local_sum(TDM_F64, 100, extra, true);
    }
}

static void the_table_may_be_far_larger_than_memory(void)
{
    compare_with_local_sum(TDM_F32, INT64_C(1) << 40, 2, false);
}

static void no_rank_need_store_anything(void)
{
    tdm_sparse sum, none = tdm_sparse_zeros(ctx, TDM_F32, TDM_STORED_ROWS, 9, 4);
    require_ok(tdm_mpi_sparse_all_reduce(&sum, group, none));
    require(tdm_sparse_valid(sum) && sum.entries == 0 && sum.shape[0] == 9 && sum.shape[1] == 4);
}

static void a_sum_leaves_nothing_behind(void)
{
    tdm_sparse sum, own = share_of(own_rank, TDM_F32, 100, 2);
    size_t memory = 0;
    for (int round = 0; round < 3; round++) {
        memory = memory_in_use();
        require_ok(tdm_mpi_sparse_all_reduce(&sum, group, own));
        require_ok(tdm_sparse_free(sum));
    }
    require(memory_in_use() == memory);
}

static void unlike_matrices_fail_on_every_rank(void)
{
    bool is_odd = own_rank == 1;
    tdm_sparse sum, rows = tdm_sparse_zeros(ctx, TDM_F32, TDM_STORED_ROWS, 4, 4);
    tdm_sparse wider = tdm_sparse_zeros(ctx, TDM_F32, TDM_STORED_ROWS, 4, 5);
    require_failure(tdm_mpi_sparse_all_reduce(&sum, group, is_odd ? wider : rows), TDM_ERR_SHAPE,
                    "in is f32 [4, 4] on rank 0, but f32 [4, 5] on rank 1");
    require(!tdm_sparse_valid(sum));
    require_failure(
        tdm_mpi_sparse_all_reduce(&sum, group, is_odd ? tdm_sparse_transpose(rows) : rows),
        TDM_ERR_ARGUMENT, "stored rows, but rank 1 for a sum of stored columns");
    require_failure(
        tdm_mpi_sparse_all_reduce(&sum, group, is_odd ? tdm_sparse_convert(TDM_CSR, rows) : rows),
        TDM_ERR_ARGUMENT, "in is CSR");
    require_failure(tdm_mpi_sparse_all_reduce(&sum, group, is_odd ? (tdm_sparse){0} : rows),
                    TDM_ERR_TENSOR, "in is invalid");
    require_failure(tdm_mpi_sparse_all_reduce(is_odd ? NULL : &sum, group, rows), TDM_ERR_ARGUMENT,
                    "out is NULL");
}

const test sparse_tests[] = {
    {"the sum has the lines of every rank", the_sum_has_the_lines_of_every_rank, 1},
    {"the table may be far larger than memory", the_table_may_be_far_larger_than_memory, 1},
    {"no rank need store anything", no_rank_need_store_anything, 1},
    {"a sum leaves nothing behind", a_sum_leaves_nothing_behind, 1},
    {"unlike matrices fail on every rank", unlike_matrices_fail_on_every_rank, 2},
    {NULL, NULL, 0},
};
