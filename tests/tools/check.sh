#!/bin/sh
# `tandem check` reaches every primitive, passes right back ends, and fails wrong ones.
set -u
# shellcheck source=tests/tools/tandem.sh
. "$(dirname "$0")/tandem.sh"

# passes DECLINED ARGUMENT...: every primitive is run and agrees, but for those that match DECLINED.
passes() {
    declined=$1
    shift
    exits 0 check "$@" && grep -Eqx '[1-9][0-9]* cases, 0 failed' out && [ -n "$(primitives)" ] || return
    for primitive in $(primitives); do
        grep -Eqx "$primitive +[1-9][0-9]* +0  [0-9.e-]+" out ||
            grep -E "^$primitive +not run" out | grep -Eq "^$declined" || return
    done
}

shows_progress() {
    grep -q '^\[1/[0-9]*\] fill$' err && grep -q '^\[\([0-9]*\)/\1\] ' err && ! grep -v '^\[' err
}

# catches PRIMITIVE CASE ONLY: the first call is spoilt, and only that primitive and that case are blamed.
catches() {
    exits 1 check --backend "spoiler:primitive=$1,call=1,element=-1" --against reference --only "$3" &&
        grep -q "^FAILED $2: .*mismatch" out && grep -Eq "^$1 +[0-9]+ +1  " out &&
        [ "$(grep -Ec '^[a-z_]+ +[0-9]+ +[1-9]' out)" = 1 ] && grep -q ' cases, 1 failed' out
}

fails_on_refusal() {
    exits 1 check --backend spoiler:refuse=1 --against reference --only fill &&
        grep -q '^FAILED fill: .*spoiler refuses' out
}

# count_calls OPTION...
count_calls() {
    exits 0 check --backend reference --against reference --only axpby "$@" &&
        awk '$1 == "map" { print $2 }' out
}

thorough_does_more() {
    [ "$(count_calls --thorough)" -gt "$(count_calls)" ]
}

lists() {
    exits 0 check --backend abacus --list && grep -qx fill out && grep -qx pooling out &&
        prints 0 pooling check --list --only pooling
}

passes_on_cuda() {
    passes convolve --backend cuda && sed 's/^/# /' out
}

host=cpu:threads=2
with TANDEM_BACKEND=$host exits 0 info || host=reference
check "$host: every primitive is reached, and agrees" passes none --backend $host --against reference
check 'progress is all that goes to standard error' shows_progress
check 'a product that is a thousandth off fails' catches gemm 'gemm over NaN' gemm
check 'so does such a convolution' catches convolve_kernel_gradient convolution convolution
check 'so does a back end that refuses a call' fails_on_refusal
check 'a thorough check makes more calls' thorough_does_more
check 'a list names both sorts of case, and runs none' lists
check 'a choice of no case is trouble' refuses "no case has 'abacus'" check --only abacus
check 'a back end that does not open is trouble' refuses abacus check --backend abacus
check 'so is the other' refuses abacus check --backend reference --against abacus
check 'the other takes one option' refuses 'at most one option' check --against cpu:isa=auto,threads=1
on cuda 'it agrees with the CPU' passes_on_cuda
finish
