#!/bin/sh
# Runs examples/cg as a user would.
set -u
example=${builddir:-$PWD}/examples/cg
# shellcheck source=tests/examples/example.sh
. "$(dirname "$0")/example.sh"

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
check '--iterations 0 is refused' fails_with 2 "not '0'" --iterations 0
check 'a second file is refused' fails_with 2 "unexpected argument 'b.mtx'" a.mtx b.mtx
check 'so is a file beside --side' fails_with 2 "unexpected argument 'a.mtx'" a.mtx --side 3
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

gives_up() {
    run reference --side 20 --iterations 3
    [ $? = 1 ] && grep -q 'did not converge' err && shows iterations 'x == 3'
}

# The example names its back end before it solves.
does_not_open() {
    run "$1" --side 1
    [ $? = 1 ] && [ ! -s out ] && [ "${TANDEM_REQUIRE:-}" != "$1" ]
}

check 'reference: solves' solves reference 20
check 'a loose tolerance ends it early' stops_at_tolerance
check 'a tolerance below rounding is not claimed' admits_failure 1e-30
check 'nor one that takes it to underflow' admits_failure 1e-300
check '--iterations limits it' gives_up

# ---- Files ----

# matrix FILE KIND LINE...
matrix() {
    file=$1 kind=$2
    shift 2
    printf '%s\n' "%%MatrixMarket matrix $kind" "$@" >"$file"
}

# chain ORDER GROWTH: second differences, with row and column i scaled by GROWTH^i.
chain() {
    awk -v n="$1" -v g="$2" 'BEGIN {
        print "%%MatrixMarket matrix coordinate real symmetric\n" n, n, 2 * n - 1
        for (i = 1; i <= n; i++) printf "%d %d %.17g\n", i, i, 2 * g ^ (2 * i)
        for (i = 2; i <= n; i++) printf "%d %d %.17g\n", i, i - 1, -(g ^ (2 * i - 1))
    }'
}

# solves_file BACKEND FILE ORDER ITERATIONS [ERROR], the last two at most.
solves_file() {
    run "$1" "$2" && grep -qx "backend $1" out && shows unknowns "x == $3" &&
        shows residual 'x <= 1e-10' && shows iterations "x <= $4" && shows error "x <= ${5:-1}"
}

# is_not_definite BACKEND FILE WORDS
is_not_definite() {
    run "$1" "$2"
    [ $? = 1 ] && grep -q "not positive definite: $3" err && ! grep -q residual out
}

chain 40 1 >chain.mtx
chain 40 1.1 >scaled.mtx
matrix dense.mtx 'array integer symmetric' '2 2' 2 1 3
matrix rounded.mtx 'array real general' '2 2' 1 0.3 0.30000000000000004 1
matrix wide.mtx 'coordinate real general' '1 2 1' '1 1 1'
matrix nothing.mtx 'coordinate real general' '0 0 0'
matrix nan.mtx 'array real symmetric' '2 2' 1 nan 1
matrix lopsided.mtx 'array real general' '2 2' 2 1 1.001 2
matrix triangle.mtx 'coordinate real general' '2 2 3' '1 1 2' '2 1 1' '2 2 2'
matrix zeros.mtx 'coordinate real general' '2 2 0'
matrix negative.mtx 'array real symmetric' '2 2' 1 0 -3
matrix indefinite.mtx 'array real symmetric' '2 2' 1 2 1
matrix singular.mtx 'array real symmetric' '3 3' 1 -1 0 2 -1 1
matrix cut.mtx 'coordinate real general' '2 2 2' '1 1 1'

check 'a dense file of integers' solves_file reference dense.mtx 2 4 1e-9
check 'triangles that differ by rounding' solves_file reference rounded.mtx 2 4 1e-9
check 'the diagonal undoes bad scaling' solves_file reference scaled.mtx 40 44 1e-6
check 'a missing file' fails_with 1 nowhere.mtx nowhere.mtx
check 'a file that is cut short' fails_with 1 cut.mtx cut.mtx
check 'not square' fails_with 1 'wide.mtx is not square: it is 1 x 2' wide.mtx
check 'no rows' fails_with 1 'nothing.mtx has no rows' nothing.mtx
check 'NaN' fails_with 1 'nan.mtx has an entry that is not finite' nan.mtx
check 'unequal triangles' fails_with 1 'lopsided.mtx is not symmetric' lopsided.mtx
check 'a missing triangle' fails_with 1 'triangle.mtx is not symmetric' triangle.mtx
check 'no entries' fails_with 1 'not positive definite: it has 0 on its diagonal' zeros.mtx
check 'a negative diagonal' fails_with 1 'not positive definite: it has -3 on' negative.mtx
check 'an indefinite matrix' is_not_definite reference indefinite.mtx "p' A p < 0"
check 'a singular matrix' is_not_definite reference singular.mtx 'it is singular'

# ---- Each back end ----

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
    check "$backend: a file is clean under crosscheck" \
        crosschecked solves_file $backend chain.mtx 40 44 1e-7

    # The bounds on the iterations are about a tenth above SciPy's, with the same preconditioner.
    check_real "$backend: solves 1138_bus" \
        solves_file $backend "$real_data/mtx/1138_bus.mtx" 1138 1100 1e-5
    check_real "$backend: solves bcsstk13" \
        solves_file $backend "$real_data/mtx/bcsstk13.mtx" 2003 1600 1e-3
done
finish
