#!/bin/sh
# The collectives among ranks on the CPU.
set -u
# shellcheck source=tests/mpi/suite.sh
. "$(dirname "$0")/suite.sh"

check_on reference 'one rank' passes reference mpi
check_on 'cpu cpu' 'two ranks' passes 'cpu cpu' mpi
check_on 'cpu reference cpu' 'three ranks' passes 'cpu reference cpu' mpi
check_on 'cpu cpu cpu cpu' 'four ranks' with TANDEM_LOG=info passes 'cpu cpu cpu cpu' mpi
threads=$(($(nproc) < 8 ? 1 : $(nproc) / 4))
check_on cpu 'four ranks divide the cores' grep -q "cpu: .*, threads $threads," err
check 'NCCL is refused without GPUs' \
    with TANDEM_TRANSPORT=nccl is_refused 'reference reference' 'cannot use NCCL'

finish
