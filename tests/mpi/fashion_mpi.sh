#!/bin/sh
# Runs examples/fashion_mpi on each mix of back ends, and sets its losses against fashion_mlp's.
set -u
builddir=${builddir:-$PWD}
example=$builddir/examples/fashion_mpi
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/examples/fashion.sh
. "$here/../examples/fashion.sh"
# shellcheck source=tests/examples/example.sh
. "$here/../examples/example.sh"
# shellcheck source=tests/mpi/launch.sh
. "$here/launch.sh"

# Batches of 9, 9 and 1 split unevenly, and the last leaves some ranks nothing.
mkdir small
make_set small/train 19 'i % 10'
make_set small/t10k 21 'i * 3 % 10'

# matches 'BACKEND...' ARGUMENT...: it prints the lines of one process, but for the rounding of the
# losses. A wrong share or scale moves those by percents.
matches() {
    mix=$1
    shift
    TANDEM_BACKEND=${mix%% *} "$builddir/examples/fashion_mlp" "$@" >alone && launch "$mix" "$@" &&
        paste -d '\n' alone out | awk '
            NR % 2 { line = $0; split($0, one); next }
            $1 != "epoch" { bad += $0 != line; next }
            { epochs++; bad += $2 != one[2] || $6 != one[6] || !(($4 - one[4]) ^ 2 < (1e-4 * $4) ^ 2) }
            END { exit bad || !epochs }'
}

gives_help_once() {
    launch 'reference reference' --help && [ "$(grep -c '^usage: fashion_mpi' out)" = 1 ]
}

# ends_with 'BACKEND...' WORDS ARGUMENT...: and not by the time limit.
ends_with() {
    mix=$1 words=$2
    shift 2
    launch "$mix" "$@"
    [ $? = 1 ] && grep -qF -- "$words" err
}

check '--help gives the usage once' gives_help_once
check 'missing data ends all ranks' ends_with 'reference reference' 'is missing' --data nowhere
check "one rank's unknown back end ends all" ends_with 'reference abacus' abacus --data small

for mix in 'cpu cpu' 'cpu cpu cpu cpu' cuda 'cuda cuda' 'cuda cpu'; do
    check_on "$mix" 'matches one process' matches "$mix" --data small --batch 9 --epochs 2
done
check_on 'cpu cpu' 'is clean under crosscheck' crosschecked launch 'cpu cpu' --data small --steps 1
if [ -d /usr/share/datasets/fashion-mnist ]; then
    check_on 'cpu cpu' 'matches one process on Fashion-MNIST' matches 'cpu cpu' --steps 10
else
    skip 'matches one process on Fashion-MNIST' 'dataset-fashion-mnist is not installed'
fi

finish
