/* Stands in for transport_nccl.c in a build without NCCL's header. */
#include "mpi/transport.h"

tdm_status find_nccl(const struct transport **found, const tdm_mpi_group *group)
{
    (void)found;
    return share_status(&group->ranks,
                        tdm_fail(TDM_ERR_BACKEND, "libtandem-mpi was built without NCCL"));
}
