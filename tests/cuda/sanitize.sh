#!/bin/sh
# Runs the C tests of the GPU under NVIDIA's compute-sanitizer.
#
#     make check-memcheck check-racecheck
#     sanitize.sh TOOL PROGRAM K/N          every Nth test of one program, from the Kth
#
# Each program leaves its output in tests/cuda/TOOL/. Failed calls of CUDA's are not errors here,
# since tests ask for more memory than there is.
set -u
tool=$1
logs=tests/cuda/$tool
export TANDEM_REQUIRE=cuda TANDEM_SANITIZER="$tool"

# Racecheck sees shared memory alone, and takes 5 ms for each launch that it watches. So it is spared
# NVIDIA's own kernels, and those of ours that have none. The name of a kernel that nvcc compiled
# holds that of its file.
#
# It must watch cuBLAS's nvjet kernels all the same, because they crash under it otherwise. It then
# reports races in them. Both happen in a program that calls nothing but cuBLAS.
filter=
if [ "$tool" = racecheck ]; then
    watched='_cu_ tandem_tiles tandem_rows tandem_short_rows tandem_columns nvjet'
    spared='_factor_cu_ _fault_cu_ _gather_cu_ _keys_cu_ _random_cu_ _scatter_cu_ _top_k_cu_
        _window_cu_ count_up cut_walk multiply_segments normalize subtract_onehot take_loss'
    # shellcheck disable=SC2086 # each is a list of words
    filter=$(printf ' --kernel-name kns=%s' $watched && printf ' --kernel-name-exclude kns=%s' $spared)
fi

# is_clean LOG: all that the summary counts, if anything, is races in nvjet.
is_clean() {
    reported=$(sed -n 's/^=* [A-Z]* SUMMARY: \([0-9]*\) .*/\1/p' "$1")
    [ "$reported" = "$(grep -ac 'Race reported between .* at nvjet' "$1")" ]
}

run_program() {
    log=$logs/$(echo "$1-$2" | tr / -).log
    backend=cuda only=cuda
    case $1 in
    cuda/*) backend='' only='' ;;
    crosscheck/* | differential/* | faults/* | plugins/*) backend='' ;;
    esac
    started=$(date +%s)
    # shellcheck disable=SC2086 # each is a list of words
    TANDEM_TESTS=$only TANDEM_SHARD=$2 ./libtool --mode=execute compute-sanitizer \
        --tool "$tool" $filter --report-api-errors no --print-limit 0 "tests/$1" $backend >"$log" 2>&1
    status=$?
    is_clean "$log" || status=9
    echo "$1 $2: status $status, $(grep '^ok' "$log" | grep -vc SKIP) passed, $(($(date +%s) - started)) s;" \
        "$(grep -a SUMMARY "$log" | tail -n 1 | tr -d =)"
    [ $status = 0 ]
}

mkdir -p "$logs" || exit
if [ $# = 3 ]; then
    run_program "$2" "$3"
    exit
fi
verdict=0
for program in conformance/examples conformance/cases conformance/rules cuda/cuda sparse/sparse \
    layers/layers training/training files/files porting/kaldi porting/cntk crosscheck/crosscheck \
    crosscheck/extremes crosscheck/harms plugins/plugins differential/differential misuse/misuse; do
    run_program $program 1/1 || verdict=1
done
# Racecheck looks within one launch, and loses track of those that several threads make at once.
[ "$tool" = racecheck ] || run_program faults/threads 1/1 || verdict=1
exit $verdict
