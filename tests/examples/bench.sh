#!/bin/sh
# Checks that the benchmark runs, refuses to time a wrong result, and reports truly. No test here
# depends on a speed.
set -u
builddir=${builddir:-$PWD}
scripts=$(cd "$(dirname "$0")/../../bench" && pwd)
# shellcheck source=tests/examples/example.sh
. "$(dirname "$0")/example.sh"

# bench BACKEND ARGUMENT...
bench() {
    chosen=$1
    shift
    TANDEM_BACKEND=$chosen "$builddir/tools/tandem" bench --json --side 32 "$@" >out 2>err
}

refuses_unknown_case() {
    ! bench reference add subtract && grep -q "no case 'subtract'" err && [ ! -s out ]
}

# catches CASE FUNCTION HARM [OTHER-CASE]. The last element is always in the sample.
catches() {
    ! bench "spoiler:function=$2,call=1,$3" "$1" "${4:-$1}" &&
        grep -q "\"$1\", \"error\": \"wrong result\"" out
}

goes_on_after_wrong_sum() {
    catches sum-all tdm_sum element=0 argmax && grep -q '"argmax", "seconds"' out
}

sizes_sparse_cases() {
    bench reference --side 8192 --list spmm64-stencil spmv-powerlaw &&
        grep -q '\[4194304, 64\].*\[4194304, 4194304\].*"grid_width": 2048' out &&
        grep -q '\[1048576\].*\[1048576, 1048576\].*"draws_per_row": 16' out
}

# sizes_images SIDE CONVOLVED NORMALISED: the two batches.
sizes_images() {
    bench reference --side "$1" --list conv3x3 batchnorm-train &&
        grep -q "conv3x3.*\[$2, 64, 56, 56\].*\[64, 64, 3, 3\]" out &&
        grep -q "batchnorm-train.*\[$3, 256, 32, 32\]" out
}

sizes_tables() {
    bench reference --side 4096 --list nce-10k nce-1m &&
        grep -q 'nce-10k.*\[10000, 64\].*\[4096, 9\]' out &&
        grep -q 'nce-1m.*\[1000000, 64\].*\[4096, 9\]' out
}

sizes_networks() {
    bench reference --side 8192 --list mlp-step wide-step &&
        grep -q 'mlp-step.*\[128, 10\].*\[128, 784\].*\[669706\]' out &&
        grep -q 'wide-step.*\[4096, 8192\].*\[4096, 2048\].*\[58736640\]' out
}

checks_against_another() {
    bench reference --against=cpu add && grep -q '"add", "seconds"' out &&
        ! bench reference --against=nothing add
}

refuses_mode() {
    ! bench reference gemm-split && grep -q '"gemm-split", "error": "needs cuda"' out
}

check 'an unknown case is refused' refuses_unknown_case
check 'another back end may do the checking' checks_against_another
check 'a slightly wrong sum is not timed, and the next case is' goes_on_after_wrong_sum
check 'a NaN in a product is not timed' catches gemm-f32 tdm_gemm element=255,harm=nan
check 'a wrong factor is not timed' catches cholesky tdm_cholesky primitive=cholesky,element=255
check 'a wrong normal is not timed' catches randn tdm_normal element=1023,harm=nan
check 'a wrong last output is not timed' catches adam tdm_adam output=2,element=1023
check 'a NaN in the last row of a stencil is not timed' \
    catches spmv-stencil tdm_sparse_gemv element=63,harm=nan
check 'a NaN in its last column is not timed' \
    catches spmm64-stencil tdm_sparse_gemm element=4095,harm=nan
check 'a slightly wrong heaviest row is not timed' catches spmv-powerlaw tdm_sparse_gemv element=0
check 'nor is it among 64 columns' catches spmm64-powerlaw tdm_sparse_gemm element=63
check 'the sparse matrices have their full orders' sizes_sparse_cases
check 'a NaN in a convolution is not timed' \
    catches conv3x3 tdm_convolve element=1023,harm=nan
check 'a wrong variance is not timed' \
    catches batchnorm-train tdm_batch_norm primitive=deviations,output=1,element=255
check 'the batches of images have their full sizes' sizes_images 8192 128 256
check 'and a quarter of those with a quarter of X' sizes_images 4096 32 64
check 'a wrong lazy step is not timed' catches nce-1m tdm_adagrad primitive=map,element=-1
check 'the tables have their full sizes even so' sizes_tables
check 'a wrong hidden layer is not timed' \
    catches wide-step tdm_linear element=1023,harm=nan
check 'nor a wrong gradient' catches wide-step tdm_gemm element=0
check 'nor a wrong replayed step' catches mlp-step tdm_adam output=1,element=0,harm=nan
check 'the networks have their full sizes' sizes_networks
check 'a mode of cuda is not timed elsewhere' refuses_mode

compare() {
    python3 -B "$scripts/compare.py" "$@" >out 2>err
}

# Only the epoch lacks what it needs.
tabulates_every_case() {
    cases=$(PYTHONPATH=$scripts python3 -B -c 'from targets import *; print(len(cases_of("cpu")))') &&
        ! compare --device cpu --build "$builddir" --side 64 --data nowhere --peers &&
        [ "$(grep -Ec '^\| [a-z0-9-]+ \| [0-9.,]+ \|' out)" -eq $((cases - 1)) ] &&
        [ "$(grep -c failed out)" -eq 2 ] && grep -q '^| epoch | failed |' out &&
        grep -Eq '^\| add \| [0-9.,]+ \| [0-9.,]+ \|  \| 0.95 \|' out &&
        grep -Eq '^\| mlp-step \| [0-9.,]+ \|  \|' out && grep -q 'dispatch .* ns' out
}

# Or a case that targets.py lacks would drop out of the table unseen.
knows_every_case() {
    bench reference --list && cut -d '"' -f 4 out | sort >listed &&
        PYTHONPATH=$scripts python3 -B -c 'from targets import *; print(*TARGETS, sep="\n")' >out &&
        grep -vx epoch out | sort | cmp -s - listed
}

keeps_the_rules() {
    cp out first && ! compare --load bench-cpu.json && cmp -s out first &&
        grep -q '^| CUDA libraries loaded .* | 0 | 0 |' out &&
        grep -q '^| Scratch space of .* | [0-9]* MiB | at most' out &&
        grep -q '^| Cases that allocate .* | none | none |' out
}

# saved FILE DEVICE HARDWARE RESULTS
saved() {
    printf '{"device": "%s", "side": 64, "hardware": "%s", "results": {%s}}' "$2" "$3" "$4" >"$1"
}

# has_lines, of those on standard input.
has_lines() {
    ! grep -vFxf out
}

works_out_ratios() {
    saved run cpu box '
        "copy": {"tandem": {"seconds": 2e-3, "bytes_moved": 2e7}, "torch": {"seconds": 1e-3}},
        "add": {"tandem": {"seconds": 2e-3, "odd_seconds": 3e-3, "bytes_moved": 3e7},
                "torch": {"seconds": 8e-3}, "numpy": {"seconds": 9e-3}},
        "adam": {"tandem": {"seconds": 4e-3, "odd_seconds": 3e-3, "allocations": 1,
                            "scratch": 3145728, "scratch_limit": 2097152},
                 "torch": {"error": "broke"}, "numpy": {"seconds": 1e-3}},
        "small-add": {"tandem": {"seconds": 1e-6}, "torch": {"seconds": 2e-6},
                      "numpy": {"seconds": 3e-6}}'
    ! compare --load run --output drawn && grep -q '>adam<.*>0.25<' drawn.svg && has_lines <<'TABLE'
| add | 2,000 | 8,000 | 9,000 | 1,500 | 4.00 | 0.95 | **+50%** |
| adam | 4,000 | failed | 1,000 |  | **0.25** | 0.95 | -25% |
| small-add | 1.00 | 2.00 | 3.00 |  | 3.00 | 2 (NumPy/SciPy) |  |
| Geometric mean of 2 memory-bound ratios | **1.00** | at least 1.5 |
| Scratch space of adam, the nearest to its limit | **3 MiB** | at most 2 MiB |
| Cases that allocate after their first call | **adam** | none |
- PyTorch failed adam: broke
TABLE
}

judges_a_gpu() {
    saved run cuda box '
        "gemm-f32": {"torch": {"seconds": 2.6e-3}}, "gemm-split": {"tandem": {"seconds": 1e-3}},
        "nce-10k": {"tandem": {"seconds": 4e-4}}, "nce-1m": {"tandem": {"seconds": 1e-3}},
        "small-add": {"tandem": {"seconds": 3e-6}, "torch": {"seconds": 4.5e-6}},
        "empty-launch": {"cuda": {"seconds": 2.1e-6}},
        "start": {"tandem": {"seconds": 0.9}, "cuda": {"seconds": 0.5}}'
    compare --load run && has_lines <<'TABLE'
| gemm-split | 1,000 | 2,600 |  | 2.60 | 2.5 |  |
| small-add | 3.00 | 4.50 |  | 1.50 | 2, or launch + 1 |  |
| Time of nce-1m over nce-10k | **2.50** | at most 2 |
| First result, beyond CUDA's own start-up of 0.50 s | **0.40 s** | at most 0.3 s |
TABLE
}

# grown CASE SECONDS MEMORY: at twice the bytes of a call that took 1 of each.
grown() {
    printf '"%s": {"tandem": {"seconds": 1, "memory": 100, "bytes_moved": 100},
        "grown": {"seconds": %s, "memory": %s00, "bytes_moved": 200}}' "$1" "$2" "$3"
}

judges_growth() {
    saved run cpu box "$(grown add 2 2), $(grown adam 3 1), $(grown randn 4 1)"
    compare --load run && has_lines <<'TABLE'
| Greatest growth in time, with 10 times the elements | **20.0 (randn), 15.0 (adam)** | at most 12 |
| Greatest growth in memory, with 10 times the elements | 10.0 (add) | at most 12 |
TABLE
}

measures_growth() {
    compare --device cpu --build "$builddir" --side 64 --peers --cases add cholesky --growth &&
        grep -q '^| Greatest growth in memory.* | 10.0 ([a-z]*) |' out &&
        grep -q '^grown  *add ' err && ! grep -q '^grown  *cholesky' err
}

joins_runs() {
    both='{"tandem": {"seconds": 4e-6}, "torch": {"seconds": 8e-6}}'
    saved early cuda box "\"add\": $both, \"adam\": $both, \"randn\": $both"
    saved late cuda box '"add": {"tandem": {"seconds": 2e-6}}'
    saved away cuda crate '"adam": {"tandem": {"seconds": 1e-6}}'
    compare --load early late away && has_lines <<'TABLE'
For adam: crate.
| add | 2.00 | 8.00 |  | 4.00 | 0.97 |  |
| randn | 4.00 | 8.00 |  | 2.00 | 1.3 |  |
| adam | 1.00 |  |  |  | 1.15 |  |
- A peer's time is from another run than Tandem's in add.
TABLE
}

refuses_unlike_runs() {
    saved other cpu box '' && ! compare --load early other && grep -q 'differ in their device' err
}

if ! command -v python3 >/dev/null; then
    skip 'compare.py' 'there is no python3'
elif ! bench cpu add && grep -q cpu err && [ ! -s out ]; then
    skip 'compare.py' 'cpu does not open'
else
    check 'compare.py has a target for each case of tandem bench' knows_every_case
    check 'compare.py tabulates every case, and a failure' tabulates_every_case
    check 'its saved run gives the same table, and keeps the rules of memory' keeps_the_rules
    check 'compare.py works out ratios and floors, and marks misses' works_out_ratios
    check 'compare.py knows the targets that only a GPU has' judges_a_gpu
    check 'compare.py names the cases that grow too fast' judges_growth
    check 'compare.py grows the linear cases alone' measures_growth
    check 'compare.py joins runs, but no ratio spans two machines' joins_runs
    check 'compare.py refuses runs of different devices' refuses_unlike_runs
fi
finish
