#!/bin/sh
# Runs examples/fashion_mlp as a user would: on small files made here, good and bad, and then on
# the real data where that is installed.
set -u
example=${builddir:-$PWD}/examples/fashion_mlp
# shellcheck source=tests/examples/fashion.sh
. "$(dirname "$0")/fashion.sh"
# shellcheck source=tests/examples/example.sh
. "$(dirname "$0")/example.sh"

real_data=/usr/share/datasets/fashion-mnist
images=train-images-idx3-ubyte
labels=train-labels-idx1-ubyte

mkdir plain
make_set plain/train 131 'i % 10' # a full batch and a part of one
make_set plain/t10k 20 'i * 3 % 10'
cp -R plain packed
gzip packed/*

# ---- Arguments ----

check '--help gives the usage' gives_help
for epochs in 0 -1 2x 1.5 '' 99999999999999999999; do
    check "--epochs '$epochs' is refused" fails_with 2 "not '$epochs'" --epochs "$epochs"
done
check '--data needs a value' fails_with 2 'requires an argument' --data
check 'an unknown option is refused' fails_with 2 "'--fast'" --fast
check 'a stray argument is refused' fails_with 2 "unexpected argument '3'" 3
check 'an unknown back end is named' names_unknown_backend --data plain

# ---- Bad data ----

# refuses NAME FILE WORDS, with that file's contents in ./spoilt. A gzipped file takes precedence.
refuses() {
    rm -rf bad
    cp -R plain bad
    mv spoilt "bad/$2"
    check "$1" fails_with 1 "bad/$2: $3" --data bad
}

check 'missing data' fails_with 1 "nowhere/${images}[.gz] is missing" --data nowhere
check 'a file for a directory' fails_with 1 'Not a directory' --data "plain/$images"

mkdir spoilt
refuses 'a directory for a file' $images.gz 'Is a directory'
: >spoilt
refuses 'an empty file' $images 'cut off in its header'
echo '<html>Not found</html>' >spoilt
refuses 'a web page' $images.gz 'not an IDX file of images'
cp plain/$labels spoilt
refuses 'labels for images' $images 'not an IDX file of images'
cp plain/$images spoilt
refuses 'images for labels' $labels 'not an IDX file of labels'
cp plain/t10k-labels-idx1-ubyte spoilt
refuses 'the labels of the other set' $labels '20 labels for 131 images'
header 2051 0 28 28 >spoilt
refuses 'no images' $images 'holds no images'
header 2051 1 28 32 >spoilt
refuses 'images of another size' $images 'the images are not 28 x 28'
head -c 5016 plain/$images >spoilt
refuses 'cut-off images' $images 'cut off after 5000 of 102704 bytes'
header 2051 4294967295 28 28 0 >spoilt
refuses 'a header that claims terabytes' $images 'cut off after 4 of 3367254359280 bytes'
{ cat plain/$labels && printf x; } >spoilt
refuses 'one label too many' $labels 'holds more than the 131 bytes'
{ head -c 27 plain/t10k-labels-idx1-ubyte && printf '\012'; } >spoilt
refuses 'a label out of range' t10k-labels-idx1-ubyte 'label 19 is 10, outside 0 to 9'

size=$(wc -c <packed/$images.gz)
head -c $((size / 2)) packed/$images.gz >spoilt
refuses 'a cut-off download' $images.gz 'unexpected end of file'
head -c $((size - 8)) packed/$images.gz >spoilt
refuses 'a download that lacks only its checksum' $images.gz 'unexpected end of file'
{ head -c $((size - 8)) packed/$images.gz && header 0 && tail -c 4 packed/$images.gz; } >spoilt
refuses 'a wrong checksum' $images.gz 'incorrect data check'

# ---- Training ----

prints_five_epochs() {
    run "$1" --data packed || return
    { echo "backend $1" && printf 'epoch %d loss X accuracy X seconds X\n' 1 2 3 4 5; } >expected
    sed 's/[0-9]*\.[0-9]*/X/g' out | cmp -s - expected
}

repeats_itself() {
    cut -d ' ' -f 1-6 out >first
    run "$1" --data plain && cut -d ' ' -f 1-6 out | cmp -s - first
}

# Trained on class 7 alone, the network is right for just the test images of that class. They come
# last, in a batch that is not full.
counts_partial_batches() {
    mkdir -p partial
    make_set partial/train 3 7
    make_set partial/t10k 1250 'i < 1125 ? 2 : 7'
    run "$1" --data partial --epochs 10 && tail -n 1 out | grep -q ' accuracy 0\.1000 '
}

learns_real_data() {
    run "$1" --epochs 1 && scores 0.5 0.82
}

trains_on_reference() {
    mkdir tiny
    make_set tiny/train 10 i
    make_set tiny/t10k 10 '9 - i'
    run reference --data tiny --epochs 4 && scores 1 1
}

check 'reference: learns' trains_on_reference
for backend in cpu cuda; do
    if is_absent $backend --data nowhere; then
        skip "$backend: trains" "$backend does not open"
        continue
    fi
    check "$backend: names itself and prints five epochs" prints_five_epochs $backend
    check "$backend: learns" scores 0.1 1
    check "$backend: prints the same losses again, from unpacked files" repeats_itself $backend
    check "$backend: counts partial batches" counts_partial_batches $backend
    check "$backend: an epoch is clean under crosscheck" \
        crosschecked run $backend --data plain --epochs 1
    if [ -d $real_data ]; then
        check "$backend: learns Fashion-MNIST in an epoch" learns_real_data $backend
    else
        skip "$backend: learns Fashion-MNIST in an epoch" 'dataset-fashion-mnist is not installed'
    fi
done

finish
