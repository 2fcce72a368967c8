#!/bin/sh
# Usage: examples.sh pkg-config|cmake
# Builds the examples and a C++ program against an installed Tandem, in the current directory, and
# runs each briefly. The compilers and their flags are in CC, CFLAGS, CXX and CXXFLAGS.
set -eux
here=$(dirname "$(realpath "$0")")
examples=$here/../../examples
# shellcheck source=tests/examples/fashion.sh
. "$here/../examples/fashion.sh"

# compile PACKAGES EXAMPLE [SOURCE]...
compile() {
    packages=$1 name=$2
    shift 2
    # shellcheck disable=SC2046,SC2086 # each is a list of words
    ${CC:-cc} ${CFLAGS:-} -D_GNU_SOURCE -Wall -Wextra -Werror -o "$name" "$examples/$name.c" "$@" \
        $(pkg-config --cflags --libs $packages) -lm
}

build_by_pkg_config() {
    compile tandem cg
    compile tandem tdnn
    compile tandem word_vectors "$examples/corpus.c"
    # shellcheck disable=SC2046,SC2086 # each is a list of words
    ${CXX:-c++} ${CXXFLAGS:-} -std=c++11 -Wall -Wextra -Wpedantic -Werror -o app "$here/app.cc" \
        $(pkg-config --cflags --libs tandem)
    pkg-config zlib || return 0
    for example in fashion_cnn fashion_mlp whiten; do compile 'tandem zlib' $example; done
    ! pkg-config tandem-mpi || compile 'tandem-mpi zlib' fashion_mpi
}

# prints PATTERN COMMAND...
prints() {
    pattern=$1
    shift
    "$@" >out
    cat out
    grep -q "$pattern" out
}

case $1 in
pkg-config) build_by_pkg_config ;;
cmake) cmake -Werror=dev -S "$here" -B . && cmake --build . ;;
*) exit 2 ;;
esac

prints '^0 12 12 57$' ./app
prints '^error [0-9.]*e-\(0[5-9]\|1.\)$' ./cg --side 8
printf 'a [\n 9\n 7\n 5\n 7\n 9\n 3 ]\n' >frames.ark
prints ' step 1 error [0-9.]* baseline 9\.0*$' ./tdnn --steps 1 frames.ark
yes 'cats chase mice' | head -n 50 >text
prints '^cats: .*mice' ./word_vectors --epochs 1 text cats
pkg-config zlib || exit 0

make_set train 2 i
make_set t10k 2 i
learnt='^epoch 4 loss [0-9.]* accuracy 1\.0* '
prints "$learnt" ./fashion_mlp --data . --epochs 4
prints "$learnt" ./fashion_cnn --data . --epochs 4

# It takes the back end to find that two images are too few.
./whiten --data . 2>&1 | grep 'not positive definite'

pkg-config tandem-mpi || exit 0
# shellcheck source=tests/mpi/launch.sh
. "$here/../mpi/launch.sh"
example=./fashion_mpi
launch "${TANDEM_BACKEND:=auto} $TANDEM_BACKEND" --data . --epochs 4 || { cat err && exit 1; }
grep "$learnt" out
