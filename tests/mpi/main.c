/* Usage: mpirun ... collectives TRANSPORT, where that is the one that the ranks should choose. */
#include "tests/mpi/suite.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

tdm_context *ctx;
tdm_mpi_group *group;
int own_rank, ranks;
int float_reductions;

/* MPI's profiling interface lets a program stand in front of it. */
int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    float_reductions += datatype == MPI_FLOAT;
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

void require_at(bool is_true, const char *condition, const char *file, int line)
{
    if (is_true)
        return;
    fprintf(stderr, "%s:%d: rank %d: %s; the last error is: %s\n", file, line, own_rank, condition,
            tdm_last_error());
    _Exit(EXIT_FAILURE);
}

bool failed_with(tdm_status seen, tdm_status expected, const char *words)
{
    return seen == expected && strstr(tdm_last_error(), words);
}

tdm_tensor filled(tdm_tensor t, const char *formula, double b)
{
    tdm_tensor positions = tdm_vector(ctx, TDM_F64, tdm_count(t));
    require_ok(tdm_iota(positions, 0));
    require_ok(
        tdm_eval(t, formula, TDM_LIST(tdm_reshape(positions, t.rank, t.shape), tdm_scalar(b))));
    require_ok(tdm_free(positions));
    return t;
}

bool holds(tdm_tensor t, const char *formula, double b)
{
    tdm_tensor right = filled(tdm_zeros(ctx, TDM_F64, t.rank, t.shape), formula, b);
    tdm_tensor count = tdm_vector(ctx, TDM_F64, 1);
    double wrong = -1;
    require_ok(tdm_eval(right, "a != b && (a == a || b == b)", TDM_LIST(right, t)));
    require_ok(tdm_sum(count, tdm_reshape(right, 1, (int64_t[]){tdm_count(t)})));
    require_ok(tdm_read_scalar(&wrong, count));
    require_ok(tdm_free(count));
    require_ok(tdm_free(right));
    return wrong == 0;
}

size_t memory_in_use(void)
{
    tdm_memory_stats stats = {.size = sizeof stats};
    require_ok(tdm_measure_memory(&stats, ctx));
    return stats.used;
}

static void run_tests(const test *tests, const char *transport)
{
    for (const test *t = tests; t->name; t++) {
        if (ranks < t->least_ranks)
            continue;
        require_ok(tdm_mpi_open(&ctx, MPI_COMM_WORLD, NULL, NULL));
        require_ok(tdm_mpi_group_open(&group, ctx, MPI_COMM_WORLD, NULL));
        require(strcmp(tdm_mpi_transport(group), transport) == 0);
        t->run();
        tdm_mpi_group_close(group);
        tdm_close(ctx);
        if (own_rank == 0)
            printf("passed: %s\n", t->name);
    }
}

int main(int argc, char **argv)
{
    require(argc == 2);
    require_failure(tdm_mpi_open(&ctx, MPI_COMM_WORLD, NULL, NULL), TDM_ERR_ARGUMENT,
                    "after MPI_Init()");
    /* Before MPI, whose survey of the hardware may load a real driver. */
    require(!getenv("MOCK_GPUS") || dlopen("libcuda.so.1", RTLD_NOW));
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    run_tests(value_tests, argv[1]);
    run_tests(sparse_tests, argv[1]);
    run_tests(error_tests, argv[1]);

    require_ok(tdm_mpi_open(&ctx, MPI_COMM_WORLD, NULL, NULL));
    require_ok(tdm_mpi_group_open(&group, ctx, MPI_COMM_WORLD, "mpi"));
    MPI_Finalize();
    require_failure(tdm_mpi_broadcast(0, NULL, group, 0), TDM_ERR_ARGUMENT, "MPI_Finalize()");
    tdm_mpi_group_close(group);
    tdm_close(ctx);
    return 0;
}
