#!/bin/sh
# `tandem info` describes every module, and explains those that it cannot use.
set -u
# shellcheck source=tests/tools/tandem.sh
. "$(dirname "$0")/tandem.sh"

# says MODULE PATTERN...: each matches a line in the module's paragraph of the latest report.
says() {
    sed -n "/^$1: /,/^\$/p" report >out
    shift
    for pattern; do
        grep -Eq -- "$pattern" out || return
    done
}

# reports STATUS
reports() {
    exits "$1" info && cp out report
}

is_quiet() {
    with TANDEM_BACKEND=reference reports 0 && [ ! -s err ] && grep -q 'programs run on reference\.' report
}

# The first directory is named twice, and its junk hides the real idle.so.
lists_each_name_once() {
    mkdir first && echo junk >first/idle.so &&
        with TANDEM_PATH="$work/first:$work/first:$TANDEM_PATH" with TANDEM_BACKEND=reference reports 0 &&
        [ "$(grep -c '^idle: ' report)" = 1 ] && says idle 'does not load' "cause: .*first/idle.so"
}

explains_environment() {
    with TANDEM_BACKEND=reference:fast=1 reports 1 && grep -q 'no option named "fast"' report
}

names_plugins() {
    with TANDEM_BACKEND=reference with TANDEM_PLUGINS=meter+crosscheck:against=reference reports 0 &&
        grep -q 'programs run on reference under meter+crosscheck\.' report
}

# Whether cuda lacks a GPU, a driver or its module, there is advice.
advises_on_cuda() {
    with CUDA_VISIBLE_DEVICES=-1 with TANDEM_BACKEND=cuda reports 1 &&
        says cuda 'unavailable: .*\((install|see that) |remedy: install'
}

describes_cpu() {
    reports 0 && says cpu '^  device: .+, [1-9][0-9]* logical cores' '^  BLAS: OpenBLAS [0-9]' \
        '^  in use: threads=[1-9][0-9]*, isa=[a-z0-9]+, gemm=(own|openblas)$' '^  option isa=auto: ' &&
        says crosscheck '^  checks: (cpu against reference|cuda against cpu)$'
}

describes_cuda() {
    version='[1-9][0-9]*\.[0-9]+'
    reports 0 && says cuda '^  device 0: .+, sm_[1-9][0-9]+, [1-9][0-9]* multiprocessors, [1-9][0-9]* MiB$' \
        "^  CUDA: $version, on a driver for $version" "^  NVRTC: $version" "^  cuBLAS: $version" \
        "^  cuSOLVER: $version" "^  cuSPARSE: $version" "^  cuDNN: ($version|missing)" &&
        sed 's/^/# /' out
}

check 'it says where programs run, and nothing on standard error' is_quiet
check 'a back end has its kind and its file' says reference ': back end$' 'file: .*/reference\.so$'
check 'a plug-in has its options' says crosscheck ': plug-in$' '^  option every=1: check only'
check 'an outdated module has a cause and a remedy' \
    says outdated 'does not load' 'cause: .*another version' 'remedy: .*build it again'
check 'a module that is hidden is left out' lists_each_name_once
check 'a wrong environment is explained, and fails' explains_environment
check 'the plug-ins of the environment are named' names_plugins
check 'there is advice for a machine without a GPU' advises_on_cuda
on cpu 'its device and libraries are described' describes_cpu
on cuda 'its devices and libraries are described' describes_cuda
finish
