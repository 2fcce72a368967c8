#!/bin/sh
# Runs examples/whiten as a user would.
set -u
example=${builddir:-$PWD}/examples/whiten
# shellcheck source=tests/examples/tap.sh
. "$(dirname "$0")/tap.sh"

names_missing_data() {
    ! run reference --data nowhere && grep -q 'nowhere/.* is missing' err
}

# Two dark images.
names_a_singular_covariance() {
    mkdir -p dark
    { printf '\0\0\10\3\0\0\0\2\0\0\0\34\0\0\0\34' && head -c 1568 /dev/zero; } >dark/train-images-idx3-ubyte
    ! run "$1" --data dark && grep -q 'tdm_cholesky met a matrix that is not positive definite' err
}

# The variance of the middle pixel is NumPy's.
whitens_real_data() {
    run "$1" && grep -q '^\[\[0\.0958538019' out &&
        awk '/^greatest/ { seen[++n] = $NF } END { exit !(n == 2 && seen[1] > 0.9 && seen[2] < 1e-9) }' out
}

check 'whiten: missing data' names_missing_data
for backend in cpu cuda; do
    if is_absent $backend --data nowhere; then
        skip "$backend: whitens" "$backend does not open"
        continue
    fi
    check "$backend: a singular covariance is named" names_a_singular_covariance $backend
    if [ -d /usr/share/datasets/fashion-mnist ]; then
        check "$backend: whitens Fashion-MNIST" whitens_real_data $backend
    else
        skip "$backend: whitens Fashion-MNIST" 'dataset-fashion-mnist is not installed'
    fi
done
finish
