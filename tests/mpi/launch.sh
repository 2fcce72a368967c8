# shellcheck shell=sh
# Starts ranks on a machine that may have too few cores, and only root. Source it after tap.sh.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1

# Shared memory alone, by the means that containers allow.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,openib,uct,ofi OMPI_MCA_btl_vader_single_copy_mechanism=none

# MPI leaks by itself. The tests count Tandem's memory.
export ASAN_OPTIONS=detect_leaks=0
unset TANDEM_TRANSPORT OMP_NUM_THREADS

# launch 'BACKEND...' ARGUMENT...: runs $example with a rank on each of those. A hang is a failure.
launch() {
    backends=$1 length=$(($# - 1)) first=yes
    shift
    for backend in $backends; do
        [ $first = yes ] || set -- "$@" :
        first=no
        set -- "$@" -np 1 env TANDEM_BACKEND="$backend" "${example:?}"
        copied=0
        for argument; do
            [ $((copied += 1)) -gt $length ] || set -- "$@" "$argument"
        done
    done
    shift $length
    timeout 300 "${MPIRUN:-mpirun}" "$@" >out 2>err </dev/null
}

# check_on 'BACKEND...' NAME COMMAND...: skips if one of those does not open, and is not required.
check_on() {
    for backend in $1; do
        if [ "${TANDEM_REQUIRE:-}" != "$backend" ] && ! opens "$backend"; then
            skip "$1: $2" "$backend does not open"
            return
        fi
    done
    title="$1: $2"
    shift 2
    check "$title" "$@"
}

# A yes is kept, since a GPU is slow to start.
opens() {
    [ -e "opens-$1" ] ||
        { TANDEM_BACKEND=$1 "${builddir:?}/tools/tandem" info >/dev/null 2>&1 && touch "opens-$1"; }
}
