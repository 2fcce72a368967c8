#!/bin/sh
# Runs the C tests of the GPU under NVIDIA's compute-sanitizer, in shards side by side.
#
#     make check-memcheck check-racecheck
#
# Each shard leaves its output in tests/cuda/TOOL/. Failed calls of CUDA's are not errors here,
# since tests ask for more memory than there is.
set -u
tool=$1
logs=tests/cuda/$tool
export TANDEM_REQUIRE=cuda TANDEM_SANITIZER="$tool"

# Racecheck sees shared memory alone, and is slow. So it is spared NVIDIA's own kernels, and those
# of ours that have none. The name of a kernel that nvcc compiled holds that of its file.
options=
if [ "$tool" = racecheck ]; then
    options="--racecheck-num-workers 2 $(printf ' --kernel-name kns=%s' _cu_ tandem_tiles tandem_rows tandem_columns)"
    options="$options $(printf ' --kernel-name-exclude kns=_%s_cu_' factor gather random window)"
fi

run_shard() {
    log=$logs/$(echo "$1-$2" | tr / -).log
    backend=cuda only=cuda
    case $1 in
    cuda/*) backend='' only='' ;;
    crosscheck/* | differential/* | faults/* | plugins/*) backend='' ;;
    esac
    started=$(date +%s)
    # shellcheck disable=SC2086 # each is a list of words
    TANDEM_TESTS=$only TANDEM_SHARD=$2 ./libtool --mode=execute compute-sanitizer \
        --tool "$tool" $options --report-api-errors no --error-exitcode 9 "tests/$1" $backend >"$log" 2>&1
    status=$?
    echo "$1 $2: status $status, $(grep '^ok' "$log" | grep -vc SKIP) passed, $(($(date +%s) - started)) s;" \
        "$(grep -a SUMMARY "$log" | tail -n 1 | tr -d =)"
    [ $status = 0 ]
}

list_shards() {
    while read -r program shards; do
        seq -f "$program %g/$shards" "$shards"
    done <<END
layers/layers 4
sparse/sparse 6
crosscheck/crosscheck 3
training/training 3
porting/cntk 2
plugins/plugins 2
misuse/misuse 1
cuda/cuda 1
conformance/cases 12
conformance/rules 2
porting/kaldi 1
conformance/examples 1
files/files 1
differential/differential 1
faults/threads 1
END
}

if [ $# = 3 ]; then
    run_shard "$2" "$3"
else
    rm -rf "$logs" && mkdir -p "$logs" && list_shards | xargs -P "$(nproc)" -L 1 "$0" "$tool"
fi
