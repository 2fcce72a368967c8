#!/bin/sh
# Checks that the benchmark runs, refuses to time a wrong result, and reports truly. No test here
# depends on a speed.
set -u
builddir=${builddir:-$PWD}
scripts=$(cd "$(dirname "$0")/../../bench" && pwd)
# shellcheck source=tests/examples/tap.sh
. "$(dirname "$0")/tap.sh"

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

check 'an unknown case is refused' refuses_unknown_case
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

compare() {
    python3 -B "$scripts/compare.py" --device cpu --build "$builddir" --side 64 "$@" >out 2>err
}

# Only the epoch lacks what it needs.
tabulates_every_case() {
    bench reference --list && cases=$(wc -l <out) && ! compare --data nowhere --peers &&
        [ "$(grep -c '^| [a-z0-9-]* | [0-9.,]* |  | .*%' out)" -eq "$cases" ] &&
        grep -q '^| epoch | failed |' out
}

works_out_ratios() {
    PYTHONPATH=$scripts python3 -B - >out 2>err <<'PYTHON' || return
from report import Outcome, Result, markdown
outcome = Outcome("cpu", ["add", "adam", "small-add"], ["torch", "numpy"])
for case, results in {
    "add": [Result(2e-3, 3e-3), Result(8e-3), Result(9e-3)],
    "adam": [Result(4e-3, 3e-3), Result(error="broke"), Result(1e-3)],
    "small-add": [Result(1e-6, 1e-6), Result(2e-6), Result(3e-6)],
}.items():
    outcome.results.update(zip([(case, side) for side in ("tandem", "torch", "numpy")], results))
print(markdown(outcome))
PYTHON
    cat >expected <<'TABLE'
| add | 2,000 | 8,000 | 9,000 | 4.00 | 0.95 | **+50%** |
| adam | 4,000 | failed | 1,000 | **0.25** | 0.95 | -25% |
| small-add | 1.00 | 2.00 | 3.00 | 3.00 | 2 (NumPy/SciPy) | +0% |

- Geometric mean of 2 memory-bound ratios: **1.00** (target 1.5).
- PyTorch failed adam: broke
TABLE
    tail -n 6 out | cmp -s - expected
}

compares_tables() {
    PYTHONPATH=$scripts python3 -B - >out 2>err <<'PYTHON' || return
from report import Outcome, Result, markdown
times = {("nce-10k", "tandem"): Result(4e-4), ("nce-1m", "tandem"): Result(1e-3)}
print(markdown(Outcome("cuda", ["nce-10k", "nce-1m"], [], results=times)))
PYTHON
    grep -qF 'nce-1m over that for nce-10k: **2.50** (target at most 2)' out
}

if ! command -v python3 >/dev/null; then
    skip 'compare.py' 'there is no python3'
elif ! bench cpu add && grep -q cpu err && [ ! -s out ]; then
    skip 'compare.py' 'cpu does not open'
else
    check 'compare.py tabulates every case, and a failure' tabulates_every_case
    check 'compare.py works out ratios and marks misses' works_out_ratios
    check 'compare.py sets the large table against the small' compares_tables
fi
finish
