# shellcheck shell=sh
# For the scripts that run tests/mpi/collectives on some mix of back ends.
builddir=${builddir:-$PWD}
example=$builddir/tests/mpi/collectives
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/tap.sh
. "$here/../tap.sh"
# shellcheck source=tests/mpi/launch.sh
. "$here/launch.sh"

# passes 'BACKEND...' TRANSPORT
passes() {
    launch "$1" "$2" && grep -q '^passed: a rank that lacks memory' out
}

# is_refused 'BACKEND...' WORDS
is_refused() {
    ! launch "$1" nccl && grep -qF -- "$2" err
}

# It is built if libtandem-mpi has NCCL.
mock=$builddir/tests/mpi/.libs/mock_gpus.so
has_nccl() {
    [ -e "$mock" ]
}
