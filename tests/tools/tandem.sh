# shellcheck shell=sh
# What the tests of the `tandem` command share.
program=${builddir:-$PWD}/tools/tandem
sources=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

primitives() {
    sed -n 's/^ *\[TDM_[A-Z_]*\] = {"\([a-z_]*\)".*/\1/p' "$sources/core/primitives.c"
}

# exits STATUS ARGUMENT...
exits() {
    wanted=$1
    shift
    "$program" "$@" >out 2>err
    [ $? = "$wanted" ]
}

# prints STATUS TEXT ARGUMENT...: that is all of its output.
prints() {
    status=$1 text=$2
    shift 2
    exits "$status" "$@" && [ "$(cat out)" = "$text" ] && [ ! -s err ]
}

# refuses WORDS ARGUMENT...
refuses() {
    words=$1
    shift
    exits 2 "$@" && grep -qF -- "$words" err && [ ! -s out ]
}

# on BACKEND NAME COMMAND...: a check that is skipped if the back end does not open.
on() {
    backend=$1 title="$1: $2"
    shift 2
    if [ "${TANDEM_REQUIRE:-}" = "$backend" ] || with TANDEM_BACKEND="$backend" exits 0 info; then
        check "$title" "$@"
    else
        skip "$title" "$backend does not open"
    fi
}
