#!/bin/sh
# Runs examples/whiten as a user would.
set -u
example=${builddir:-$PWD}/examples/whiten
# shellcheck source=tests/examples/fashion.sh
. "$(dirname "$0")/fashion.sh"
# shellcheck source=tests/examples/example.sh
. "$(dirname "$0")/example.sh"

names_missing_data() {
    ! run reference --data nowhere && grep -q 'nowhere/.* is missing' err
}

# Two dark images.
names_a_singular_covariance() {
    mkdir -p dark
    { header 2051 2 28 28 && head -c 1568 /dev/zero; } >dark/train-images-idx3-ubyte
    ! run "$1" --data dark && grep -q 'tdm_cholesky met a matrix that is not positive definite' err
}

# Few more images than pixels, so the covariance is badly conditioned, and checking is quick.
whitens_noise() {
    mkdir -p noise
    {
        header 2051 800 28 28
        awk 'BEGIN { for (x = 1; n++ < 800 * 784; x = x * 16807 % 2147483647)
                         printf (x < 2 ^ 30 ? "B" : "W") }' | tr BW '\000\377'
    } >noise/train-images-idx3-ubyte
    run "$1" --data noise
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
    check "$backend: is clean under crosscheck" crosschecked whitens_noise $backend
    if [ -d /usr/share/datasets/fashion-mnist ]; then
        check "$backend: whitens Fashion-MNIST" whitens_real_data $backend
    else
        skip "$backend: whitens Fashion-MNIST" 'dataset-fashion-mnist is not installed'
    fi
done
finish
