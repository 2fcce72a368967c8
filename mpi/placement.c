/* Opening a context on each rank, with a fair share of its machine. */
#include "mpi/gpu.h"
#include "mpi/ranks.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* What a rank tells the others on its machine. */
typedef struct claim {
    enum { ON_GPU, ON_CPU, ELSEWHERE } place;
    cpu_set_t cores;
} claim;

typedef struct share {
    int gpu_turn;   /* among the machine's ranks that are on GPUs */
    int core_users; /* the ranks on the CPU that may run where this one does */
} share;

static bool names(const char *backend, const char *name)
{
    size_t length = strcspn(backend, ":");
    return length == strlen(name) && strncasecmp(backend, name, length) == 0;
}

static bool is_auto(const char *backend)
{
    return !*backend || strcasecmp(backend, "auto") == 0;
}

static bool has_option(const char *backend, const char *option)
{
    for (const char *at = strchr(backend, ':'); at; at = strchr(at + 1, ','))
        if (strncasecmp(at + 1, option, strlen(option)) == 0)
            return true;
    return false;
}

static share share_of(int own, int count, const claim *claims)
{
    share s = {0, 1};
    for (int other = 0; other < count; other++) {
        cpu_set_t common;
        CPU_AND(&common, &claims[own].cores, &claims[other].cores);
        s.gpu_turn += other < own && claims[other].place == ON_GPU;
        s.core_users += other != own && claims[other].place == ON_CPU && CPU_COUNT(&common) > 0;
    }
    return s;
}

static tdm_status find_share(share *s, const ranks *all, const claim *own)
{
    ranks local;
    TRY(check_mpi(
        MPI_Comm_split_type(all->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &local.comm),
        "find the ranks on this machine"));
    MPI_Comm_rank(local.comm, &local.own);
    MPI_Comm_size(local.comm, &local.count);

    claim *claims = calloc(local.count, sizeof *claims);
    tdm_status status =
        share_status(all, claims ? TDM_OK : tdm_fail(TDM_ERR_MEMORY, "out of host memory"));
    if (status == TDM_OK)
        status = check_mpi(
            MPI_Allgather(own, sizeof *own, MPI_BYTE, claims, sizeof *own, MPI_BYTE, local.comm),
            "share the machine out");
    if (status == TDM_OK && claims)
        *s = share_of(local.own, local.count, claims);
    free(claims);
    close_ranks(&local);
    return status;
}

/* `option` ends with its equals sign. One that the user gave stands. */
static tdm_status open_with(tdm_context **ctx, const char *backend, const char *plugins,
                            const char *option, int value)
{
    if (has_option(backend, option))
        return tdm_open(ctx, backend, plugins);

    const char *joint = !strchr(backend, ':')                        ? ":"
                        : strchr(":,", backend[strlen(backend) - 1]) ? ""
                                                                     : ",";
    char *whole = NULL;
    if (asprintf(&whole, "%s%s%s%d", backend, joint, option, value) < 0)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    tdm_status status = tdm_open(ctx, whole, plugins);
    free(whole);
    return status;
}

static tdm_status open_share(tdm_context **ctx, const ranks *all, const char *backend,
                             const char *plugins)
{
    bool is_chosen = !is_auto(backend);
    int gpus = !is_chosen || names(backend, "cuda") ? count_gpus() : 0;
    claim own = {.place = gpus > 0                              ? ON_GPU
                          : !is_chosen || names(backend, "cpu") ? ON_CPU
                                                                : ELSEWHERE};
    sched_getaffinity(0, sizeof own.cores, &own.cores);
    share s = {0, 1};
    TRY(find_share(&s, all, &own));

    if (gpus > 0) {
        tdm_status status =
            open_with(ctx, is_chosen ? backend : "cuda", plugins, "device=", s.gpu_turn % gpus);
        if (status == TDM_OK || is_chosen)
            return status;
        tdm_log_line(TDM_LOG_INFO, "back end cpu, because: %s", tdm_last_error());
        backend = "cpu";
    }

    const char *threads = secure_getenv("OMP_NUM_THREADS");
    if (own.place != ON_CPU || s.core_users == 1 || (threads && *threads))
        return tdm_open(ctx, backend, plugins);
    int cores = CPU_COUNT(&own.cores) / s.core_users;
    return open_with(ctx, is_chosen ? backend : "cpu", plugins, "threads=", cores > 0 ? cores : 1);
}

static tdm_status open_everywhere(tdm_context **ctx, MPI_Comm comm, const char *backend,
                                  const char *plugins)
{
    ranks all;
    TRY(open_ranks(&all, comm));
    tdm_status status = share_status(&all, open_share(ctx, &all, backend, plugins));
    close_ranks(&all);
    return status;
}

tdm_status tdm_mpi_open(tdm_context **ctx, MPI_Comm comm, const char *backend, const char *plugins)
{
    if (ctx)
        *ctx = NULL;
    if (!backend)
        backend = secure_getenv("TANDEM_BACKEND");
    tdm_status status = open_everywhere(ctx, comm, backend ? backend : "", plugins);
    if (status == TDM_OK)
        return TDM_OK;

    if (ctx) {
        tdm_close(*ctx);
        *ctx = NULL;
    }
    return tdm_fail(status, "%s: %s", __func__, tdm_last_error());
}
