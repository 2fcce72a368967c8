/* The two ways for messages to travel. */
#ifndef MPI_TRANSPORT_H
#define MPI_TRANSPORT_H

#include "mpi/message.h"

struct transport {
    const char *name;

    /* Collective. Whatever it leaves in the group's `state` needs closing, even after a failure.
     * By then the context may be closed. */
    tdm_status (*open)(tdm_mpi_group *group);
    void (*close)(tdm_mpi_group *group);

    /* The first does what needs no other rank. The second fills each message's `received`. */
    tdm_status (*prepare)(tdm_mpi_group *group, mail *m);
    tdm_status (*exchange)(tdm_mpi_group *group, const mail *m);
};

extern const struct transport mpi_transport;

/* Collective. Sets *found on all ranks if NCCL can serve the group, or else fails on all. */
tdm_status find_nccl(const struct transport **found, const tdm_mpi_group *group);

#endif
