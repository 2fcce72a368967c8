#!/bin/sh
# The collectives on a real GPU.
set -u
# shellcheck source=tests/mpi/suite.sh
. "$(dirname "$0")/suite.sh"

check_on 'cuda cuda' 'two ranks on one GPU' with CUDA_VISIBLE_DEVICES=0 passes 'cuda cuda' mpi
check_on 'cpu cuda' 'a GPU beside a CPU' passes 'cpu cuda' mpi

if has_nccl; then
    check_on cuda 'one rank by NCCL' passes cuda nccl
else
    skip 'one rank by NCCL' 'the build has no NCCL'
fi

finish
