#!/bin/sh
# The collectives, and the choice of GPUs and of a transport, on the machine that mock.h describes.
set -u
# shellcheck source=tests/mpi/suite.sh
. "$(dirname "$0")/suite.sh"

if ! has_nccl; then
    echo '1..0 # SKIP the build has no NCCL'
    exit
fi

mkdir mock
for name in cuda.so libcuda.so.1 libnccl.so.2; do ln -s "$mock" mock/$name; done
export TANDEM_PATH="$PWD/mock:$TANDEM_PATH" TANDEM_LOG=info MOCK_GPUS=3

# Each rank puts the mock first in its own path: mpirun puts /usr/lib there, and so a real driver.
export COLLECTIVES="$example"
example=$PWD/rank
cat >rank <<'RANK'
#!/bin/sh
LD_LIBRARY_PATH=${0%/*}/mock:${LD_LIBRARY_PATH:-/nowhere} exec "$COLLECTIVES" "$@"
RANK
chmod +x rank

uses_gpus() {
    [ "$(sed -n 's/.*mock GPU //p' err | sort -u | xargs)" = "$1" ]
}

check 'mock GPUs: three ranks by NCCL' passes 'cuda auto CUDA:' nccl
check 'mock GPUs: each rank takes its own' uses_gpus '0 1 2'
check 'mock GPUs: a mix of ranks uses MPI' passes 'reference cuda cuda:device=0' mpi
check 'mock GPUs: a rank elsewhere takes no turn, and a named GPU stands' uses_gpus 0
check 'mock GPUs: NCCL is refused for more ranks than GPUs' with TANDEM_TRANSPORT=nccl \
    with MOCK_GPUS=1 is_refused 'cuda cuda' 'the GPU is also that of rank 0'
check 'mock GPUs: a failure to start NCCL is an error, with a way out' \
    with MOCK_NCCL_FAILS=1 is_refused 'cuda cuda' 'a mock failure (TANDEM_TRANSPORT=mpi'

finish
