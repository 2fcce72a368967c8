#!/bin/sh
# Runs examples/cg as a user would.
set -u
example=${builddir:-$PWD}/examples/cg
# shellcheck source=tests/examples/tap.sh
. "$(dirname "$0")/tap.sh"

# ---- Arguments ----

check '--help gives the usage' gives_help
for side in 0 -1 2x 1.5 '' 20001 99999999999999999999; do
    check "--side '$side' is refused" fails_with 2 "not '$side'" --side "$side"
done
for tolerance in 0 -1e-8 1 nan 1e-8x ''; do
    check "--tolerance '$tolerance' is refused" \
        fails_with 2 "not '$tolerance'" --tolerance "$tolerance"
done
check '--side needs a value' fails_with 2 'requires an argument' --side
check 'an unknown option is refused' fails_with 2 "'--fast'" --fast
check 'a stray argument is refused' fails_with 2 "unexpected argument '3'" 3
check 'an unknown back end is named' names_unknown_backend --side 1

# ---- Solving ----

# shows NAME CONDITION, an awk expression in the number x on that line. NaN is no number.
shows() {
    awk "\$1 == \"$1\" && \$2 ~ /^[0-9]/ { x = \$2 + 0; good = $2 } END { exit !good }" out
}

# solves BACKEND SIDE. The condition number, which bounds the error, is below (side + 1)^2 / 2.
# Without the coarse grids, the iterations would grow with the side.
solves() {
    run "$1" --side "$2" && grep -qx "backend $1" out && shows unknowns "x == $2 * $2" &&
        shows residual 'x <= 1e-10' && shows error "x <= 1e-10 * ($2 + 1) ^ 2 / 2" &&
        shows iterations 'x <= 40'
}

stops_at_tolerance() {
    run reference --side 20 --tolerance 1e-3 && shows residual '1e-10 < x && x <= 1e-3'
}

# The solver's own residual falls further than rounding lets the true one.
admits_failure() {
    run reference --side 5 --tolerance "$1"
    [ $? = 1 ] && grep -q "did not converge to $1" err && shows residual 'x < 1e-14'
}

# The example names its back end as soon as that is open.
does_not_open() {
    run "$1" --side 1
    [ $? = 1 ] && [ ! -s out ] && [ "${TANDEM_REQUIRE:-}" != "$1" ]
}

check 'reference: solves' solves reference 20
check 'a loose tolerance ends it early' stops_at_tolerance
check 'a tolerance below rounding is not claimed' admits_failure 1e-30
check 'nor one that takes it to underflow' admits_failure 1e-300
for backend in cpu cuda; do
    if does_not_open $backend; then
        skip "$backend: solves" "$backend does not open"
        continue
    fi
    for side in 1 2 3 4 1000; do
        check "$backend: solves $side x $side" solves $backend $side
    done
    side=100
    [ $backend = cpu ] || side=1000
    check "$backend: $side x $side is clean under crosscheck" crosschecked solves $backend $side
done
finish
