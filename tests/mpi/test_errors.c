/* Whatever one rank does wrong, all fail, none hangs, and the group goes on. The last rank errs. */
#include "tests/core/modules/meter.h"
#include "tests/mpi/suite.h"

#include <limits.h>
#include <string.h>

static bool is_last(void)
{
    return own_rank == ranks - 1;
}

static void require_working(tdm_tensor untouched)
{
    require(holds(untouched, "a + 1", 0));
    require_ok(tdm_mpi_all_reduce(1, &untouched, group, TDM_MPI_SUM));
    require(holds(untouched, "(a + 1) * b", ranks));
}

static tdm_tensor sample(tdm_dtype type, int64_t rows, int64_t cols)
{
    return filled(tdm_matrix(ctx, type, rows, cols), "a + 1", 0);
}

static tdm_status sum_pair(tdm_tensor usual, tdm_tensor odd)
{
    return tdm_mpi_all_reduce(TDM_LIST(usual, is_last() ? odd : usual), group, TDM_MPI_SUM);
}

static void unlike_tensors_are_named(void)
{
    tdm_tensor t = sample(TDM_F32, 2, 3),
               all = tdm_zeros(ctx, TDM_F32, 3, (int64_t[]){ranks, 2, 3});
    char words[128];
    snprintf(words, sizeof words,
             "tdm_mpi_all_reduce: tensors[1] is f32 [2, 3] on rank 0, but f32 [3, 2] on rank %d",
             ranks - 1);
    require_failure(sum_pair(t, tdm_transpose(t)), TDM_ERR_SHAPE, words);
    require_failure(sum_pair(t, tdm_reshape(t, 1, (int64_t[]){6})), TDM_ERR_SHAPE, "but f32 [6]");
    require_failure(sum_pair(t, tdm_slice(t, 0, 0, 0)), TDM_ERR_SHAPE, "but f32 [0, 3]");
    require_failure(sum_pair(t, sample(TDM_I32, 2, 3)), TDM_ERR_TYPE, "but i32 [2, 3]");

    tdm_tensor in = tdm_slice(t, 1, is_last(), 3), out = tdm_slice(all, 2, is_last(), 3);
    require_failure(tdm_mpi_broadcast(1, &in, group, 0), TDM_ERR_SHAPE, "tensors[0] is f32 [2, 3]");
    require_failure(tdm_mpi_all_gather(1, &out, group, &in), TDM_ERR_SHAPE, "inputs[0] is f32");
    require(holds(all, "0", 0));
    require_working(t);
}

static void unlike_calls_are_named(void)
{
    tdm_tensor t = sample(TDM_F64, 2, 3);
    require_failure(tdm_mpi_all_reduce(1, &t, group, is_last() ? TDM_MPI_MAX : TDM_MPI_SUM),
                    TDM_ERR_ARGUMENT, "for the max of 1 tensor");
    require_failure(tdm_mpi_all_reduce(!is_last(), &t, group, TDM_MPI_SUM), TDM_ERR_ARGUMENT,
                    "for the sum of 0 tensors");
    require_failure(tdm_mpi_broadcast(1, &t, group, is_last()), TDM_ERR_ARGUMENT,
                    "for a broadcast of 1 tensor from rank 1");
    require_failure(is_last() ? tdm_mpi_all_gather(0, NULL, group, NULL)
                              : tdm_mpi_broadcast(1, &t, group, 0),
                    TDM_ERR_ARGUMENT, "for an all-gather");
    require_working(t);
}

static void a_bad_tensor_on_one_rank_fails_all(void)
{
    tdm_tensor t = sample(TDM_F32, 2, 3), freed = tdm_clone(t), edited = t;
    tdm_context *other = NULL;
    require_ok(tdm_free(freed));
    require_ok(tdm_open(&other, "reference", ""));
    edited.rank = 99;

    require_failure(sum_pair(t, freed), TDM_ERR_TENSOR, "tensors[1] was freed");
    require((strstr(tdm_last_error(), "on rank") == NULL) == is_last());
    require_failure(sum_pair(t, edited), TDM_ERR_TENSOR, "edited");
    require_failure(sum_pair(t, tdm_scalar(1)), TDM_ERR_TENSOR, "immediate");
    require_failure(sum_pair(t, tdm_matrix(other, TDM_F32, 2, 3)), TDM_ERR_TENSOR,
                    "another context");
    require_failure(sum_pair(t, tdm_broadcast(tdm_select(t, 0, 0), 2, t.shape)), TDM_ERR_SHAPE,
                    "overlaps itself");
    tdm_close(other);
    require_working(t);
}

static void a_bad_argument_on_one_rank_fails_all(void)
{
    tdm_tensor t = sample(TDM_I32, 2, 3),
               all = tdm_zeros(ctx, TDM_I32, 3, (int64_t[]){ranks, 2, 3});
    require_failure(tdm_mpi_broadcast(1, is_last() ? NULL : &t, group, 0), TDM_ERR_ARGUMENT,
                    "tensors is NULL");
    require_failure(tdm_mpi_broadcast(is_last() ? SIZE_MAX : 1, &t, group, 0), TDM_ERR_ARGUMENT,
                    "the most is 4096");
    require_failure(tdm_mpi_broadcast(1, &t, group, is_last() ? ranks : 0), TDM_ERR_ARGUMENT,
                    "root is");
    require_failure(tdm_mpi_all_reduce(1, &t, group, (tdm_mpi_reduction)!is_last()),
                    TDM_ERR_ARGUMENT, "reduction is 0");
    require_failure(tdm_mpi_all_reduce(1, &t, group, TDM_MPI_MEAN), TDM_ERR_TYPE, "a mean needs");
    require_failure(tdm_mpi_all_gather(1, is_last() ? &t : &all, group, &t), TDM_ERR_SHAPE,
                    "outputs[0] has shape [2, 3]");
    require_failure(tdm_mpi_all_gather(1, &all, group, (tdm_tensor[]){sample(TDM_F32, 2, 3)}),
                    TDM_ERR_TYPE, "outputs[0] is i32");
    require_failure(tdm_mpi_broadcast(1, &t, NULL, 0), TDM_ERR_ARGUMENT, "group is NULL");
    require_working(t);
}

static void a_call_cannot_be_recorded(void)
{
    tdm_tensor t = sample(TDM_F32, 2, 3);
    if (is_last())
        require_ok(tdm_begin_recording(ctx));
    require_failure(tdm_mpi_all_reduce(1, &t, group, TDM_MPI_SUM), TDM_ERR_ARGUMENT, "recording");
    require_ok(tdm_end_recording(NULL, ctx));
    require_working(t);
}

static void count_failure(tdm_status status, const char *message, void *count)
{
    require(status != TDM_OK && strncmp(message, "tdm_mpi_", 8) == 0);
    ++*(int *)count;
}

static void the_handler_hears_once_of_each_failure(void)
{
    int count = 0;
    tdm_tensor t = sample(TDM_F32, 2, 3);
    require_ok(tdm_set_error_handler(ctx, count_failure, &count));
    sum_pair(t, (tdm_tensor){0});
    require(count == 1);

    /* Here it is a step of the function that fails. */
    tdm_sparse sum, s = tdm_sparse_zeros(ctx, TDM_F32, TDM_STORED_ROWS, 2, 3);
    s.entries += is_last();
    tdm_mpi_sparse_all_reduce(&sum, group, s);
    require(count == 2);
    require_working(t);
}

static void opening_fails_on_all_ranks_or_none(void)
{
    tdm_context *opened = ctx;
    require_failure(tdm_mpi_open(&opened, MPI_COMM_WORLD, is_last() ? "abacus" : NULL, ""),
                    TDM_ERR_BACKEND, "abacus");
    require(!opened);
    require_failure(tdm_mpi_open(is_last() ? NULL : &opened, MPI_COMM_WORLD, NULL, ""),
                    TDM_ERR_ARGUMENT, "ctx is NULL");

    tdm_mpi_group *second = group;
    require_failure(tdm_mpi_group_open(&second, ctx, MPI_COMM_WORLD, is_last() ? "post" : "mpi"),
                    TDM_ERR_ARGUMENT, "transport is \"post\"; the choices are: auto, mpi, nccl");
    require(!second);
    require_failure(tdm_mpi_group_open(&second, is_last() ? NULL : ctx, MPI_COMM_WORLD, NULL),
                    TDM_ERR_ARGUMENT, "ctx is NULL");
    require_failure(tdm_mpi_group_open(is_last() ? NULL : &second, ctx, MPI_COMM_WORLD, NULL),
                    TDM_ERR_ARGUMENT, "group is NULL");
    require_failure(tdm_mpi_group_open(&second, ctx, MPI_COMM_NULL, NULL), TDM_ERR_ARGUMENT,
                    "MPI_COMM_NULL");
    if (ranks > 1)
        require_failure(tdm_mpi_group_open(&second, ctx, MPI_COMM_WORLD, is_last() ? "MPI" : ""),
                        TDM_ERR_ARGUMENT, "the transport is mpi, but auto on rank 0");
}

static void a_rank_that_closes_does_not_hang_the_rest(void)
{
    tdm_tensor t = sample(TDM_F32, 2, 3);
    for (int round = 0; round < 2 && !is_last(); round++)
        require_failure(tdm_mpi_broadcast(1, &t, group, 0), TDM_ERR_ARGUMENT,
                        "has closed the group");
}

static void a_context_that_closes_first_is_detected(void)
{
    if (is_last()) {
        tdm_close(ctx);
        ctx = NULL;
    }
    require_failure(tdm_mpi_broadcast(0, NULL, group, 0), TDM_ERR_ARGUMENT, "context is closed");
}

/* Each of one rank's allocations fails in turn. */
static void a_rank_that_lacks_memory_fails_all(void)
{
    tdm_mpi_group_close(group);
    tdm_close(ctx);
    require_ok(tdm_mpi_open(&ctx, MPI_COMM_WORLD, NULL, "meter"));
    require_ok(tdm_mpi_group_open(&group, ctx, MPI_COMM_WORLD, NULL));
    meter *m = tdm_outermost_layer(ctx)->state;

    tdm_tensor t = sample(TDM_F16, 2, 3);
    tdm_sparse sum, s = tdm_sparse_from_dense(TDM_STORED_ROWS, sample(TDM_F32, 2, 3));
    for (int is_sparse = 0; is_sparse < 2; is_sparse++) {
        tdm_status status = TDM_ERR_MEMORY;
        for (int allowed = 0; status != TDM_OK; allowed++) {
            size_t memory = memory_in_use();
            require_ok(tdm_trim(ctx));
            m->most_allocations = is_last() ? m->allocations + allowed : INT_MAX;
            status = is_sparse ? tdm_mpi_sparse_all_reduce(&sum, group, s)
                               : tdm_mpi_all_reduce(1, &t, group, TDM_MPI_MAX);
            m->most_allocations = INT_MAX;
            require(status == TDM_OK ? allowed > 0
                                     : status == TDM_ERR_MEMORY && memory_in_use() == memory);
        }
    }
    require(holds(tdm_sparse_values(sum), "(a + 1) * b", ranks));
    require_working(t);
}

const test error_tests[] = {
    {"unlike tensors are named", unlike_tensors_are_named, 2},
    {"unlike calls are named", unlike_calls_are_named, 2},
    {"a bad tensor on one rank fails all", a_bad_tensor_on_one_rank_fails_all, 1},
    {"a bad argument on one rank fails all", a_bad_argument_on_one_rank_fails_all, 1},
    {"a call cannot be recorded", a_call_cannot_be_recorded, 1},
    {"the handler hears once of each failure", the_handler_hears_once_of_each_failure, 1},
    {"opening fails on all ranks or none", opening_fails_on_all_ranks_or_none, 1},
    {"a rank that closes does not hang the rest", a_rank_that_closes_does_not_hang_the_rest, 2},
    {"a context that closes first is detected", a_context_that_closes_first_is_detected, 1},
    {"a rank that lacks memory fails all", a_rank_that_lacks_memory_fails_all, 1},
    {NULL, NULL, 0},
};
