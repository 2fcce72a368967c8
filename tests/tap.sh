# shellcheck shell=sh
# Moves to a fresh directory, and reports checks as TAP. A check leaves its output in out and err.
export LC_ALL=C
export OMP_WAIT_POLICY=passive # other tests share the cores
real_data=${TANDEM_TEST_DATA:+$(cd "$TANDEM_TEST_DATA" && pwd)} || exit 1
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 1
count=0

# check NAME COMMAND...
check() {
    count=$((count + 1))
    name=$1
    shift
    if "$@"; then
        echo "ok $count - $name"
    else
        echo "not ok $count - $name"
        sed 's/^/# /' out err
    fi
}

skip() {
    count=$((count + 1))
    echo "ok $count - $1 # SKIP $2"
}

# check_real NAME COMMAND..., where that reads from $real_data.
check_real() {
    if [ -n "$real_data" ]; then check "$@"; else skip "$1" 'TANDEM_TEST_DATA is not set'; fi
}

# with VARIABLE=VALUE COMMAND...
with() (
    export "${1?}"
    shift
    "$@"
)

finish() {
    echo "1..$count"
}
