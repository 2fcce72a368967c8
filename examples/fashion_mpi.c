/* Trains the network of fashion_mlp.c on several processes at once:
 *
 *     mpirun -np 2 examples/fashion_mpi
 *
 * All ranks draw the same batches. Each finds the gradient of its share, the shares are summed, and
 * each takes the same step. So --batch is the whole batch, and the losses are those of one process.
 */
#include <tandem/mpi.h>

#include "fashion_network.h"

static void sum_over_ranks(void *group, tdm_tensor t)
{
    tdm_mpi_all_reduce(1, &t, group, TDM_MPI_SUM);
}

/* A rank that fails must not wait for the others. mpirun ends them. */
static void end_mpi(int exit_status, void *unused)
{
    (void)unused;
    if (exit_status == 0)
        MPI_Finalize();
}

/* Rank 0 prints for all. The CPU's threads make no calls of MPI's. */
static struct crew start_mpi(void)
{
    struct crew crew = {.sum = sum_over_ranks};
    int threading = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    on_exit(end_mpi, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &crew.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &crew.size);
    if (crew.rank > 0 && !freopen("/dev/null", "w", stdout))
        err(1, "/dev/null");
    return crew;
}

int main(int argc, char **argv)
{
    struct crew crew = start_mpi();
    struct settings settings = parse_settings(argc, argv, "fashion_mpi", EPOCHS, BATCH);

    tdm_context *ctx;
    if (tdm_mpi_open(&ctx, MPI_COMM_WORLD, NULL, NULL) != TDM_OK)
        errx(1, "%s", tdm_last_error());
    tdm_set_error_handler(ctx, give_up, NULL);
    tdm_mpi_group *group;
    tdm_mpi_group_open(&group, ctx, MPI_COMM_WORLD, NULL);
    crew.link = group;

    struct fashion data = load_fashion(ctx, settings.dir);
    tdm_tensor rng = tdm_rng(ctx, 1);
    struct network net;
    struct classifier classifier = make_classifier(&net, rng);

    /* Normal values agree between back ends only to rounding. */
    tdm_mpi_broadcast(1, &net.parameters.values, group, 0);
    train(&classifier, &data, rng, settings, crew);

    tdm_mpi_group_close(group);
    tdm_close(ctx);
    return 0;
}
