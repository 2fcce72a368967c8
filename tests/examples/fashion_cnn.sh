#!/bin/sh
# Runs examples/fashion_cnn as a user would: on small files made here, and with a GPU on the real
# data. fashion_mlp.sh tries the command line and the loader, which the two share, more fully.
set -u
example=${builddir:-$PWD}/examples/fashion_cnn
# shellcheck source=tests/examples/fashion.sh
. "$(dirname "$0")/fashion.sh"
# shellcheck source=tests/examples/example.sh
. "$(dirname "$0")/example.sh"

real_data=/usr/share/datasets/fashion-mnist

mkdir small tiny
make_set small/train 70 'i % 10' # a full batch and a part of one
make_set small/t10k 20 'i * 3 % 10'
make_set tiny/train 2 i
make_set tiny/t10k 1 1

# ---- Arguments and files ----

refuses_cut_off_images() {
    cp -R small bad
    head -c 5016 small/t10k-images-idx3-ubyte >bad/t10k-images-idx3-ubyte
    fails_with 1 'bad/t10k-images-idx3-ubyte: cut off after 5000 of 15680 bytes' --data bad
}

check '--help gives the usage' gives_help
for steps in 0 -1 2x '' 99999999999999999999; do
    check "--steps '$steps' is refused" fails_with 2 "not '$steps'" --steps "$steps"
done
check 'a batch beyond the limit is refused' fails_with 2 "1 to 1000, not '1001'" --batch 1001
check 'an unknown back end is named' names_unknown_backend --data small
check 'missing data' fails_with 1 'nowhere/train-images-idx3-ubyte[.gz] is missing' --data nowhere
check 'cut-off images' refuses_cut_off_images

# ---- Training ----

# takes_steps BACKEND DATA STEPS BATCH
takes_steps() {
    run "$1" --data "$2" --steps "$3" --batch "$4" && grep -qx "stopped after step $3" out
}

learns() {
    run "$1" --data small && grep -qx "backend $1" out && [ "$(grep -c ^epoch out)" = 8 ] &&
        scores 1 1
}

# Five steps are two epochs of the whole run, whose output is in out, and half of the third.
stops_within_an_epoch() {
    grep ^epoch out | cut -d ' ' -f 1-6 | head -n 3 >whole
    takes_steps "$1" small 5 64 && grep ^epoch out | cut -d ' ' -f 1-6 >part &&
        [ "$(wc -l <part)" = 3 ] && [ "$(head -n 2 part)" = "$(head -n 2 whole)" ] &&
        ! cmp -s part whole
}

# In batches of 10, an epoch is just 7 steps.
follows_batch_size() {
    takes_steps "$1" small 7 10 && [ "$(grep -c ^epoch out)" = 1 ]
}

learns_real_data() {
    run "$1" && scores 0.3 0.91
}

# Checking is slow, so the batches are small, and the test set is cut to its first 500 images.
starts_on_real_data() {
    mkdir start
    ln -s $real_data/train-* start
    { header 2051 500 28 28 && zcat $real_data/t10k-images* | tail -c +17 | head -c 392000; } \
        >start/t10k-images-idx3-ubyte
    { header 2049 500 && zcat $real_data/t10k-labels* | tail -c +9 | head -c 500; } \
        >start/t10k-labels-idx1-ubyte
    takes_steps "$1" start 100 16 && scores 1 0.65
}

if is_absent cpu --data nowhere; then
    skip 'cpu: trains' 'cpu does not open'
else
    check 'cpu: learns' learns cpu
    check 'cpu: repeats itself, and stops within an epoch' stops_within_an_epoch cpu
    check 'cpu: takes batches of the size given' follows_batch_size cpu
    check 'cpu: a step is clean under crosscheck' crosschecked takes_steps cpu tiny 1 2
fi

if is_absent cuda --data nowhere; then
    skip 'cuda: trains' 'cuda does not open'
elif [ -d $real_data ]; then
    check 'cuda: passes 91% on Fashion-MNIST' learns_real_data cuda
    check 'cuda: 100 steps are clean under crosscheck' crosschecked starts_on_real_data cuda
else
    check 'cuda: learns, and is clean under crosscheck' crosschecked learns cuda
    skip 'cuda: passes 91% on Fashion-MNIST' 'dataset-fashion-mnist is not installed'
fi
finish
