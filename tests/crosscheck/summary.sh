#!/bin/sh
# The summary is written once however a process ends, and the second back end has its defaults.
set -u
builddir=${builddir:-$PWD}
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# live BACKEND PLUGINS ENDING
live() {
    TANDEM_BACKEND=$1 TANDEM_PLUGINS=$2 "$builddir/tests/crosscheck/lifetime" "$3" >out 2>err
}

is_written_once() {
    live reference crosscheck:against=reference "$1" && [ "$(cat out err)" = \
        "tandem crosscheck: 3 calls, 0 mismatches
  tdm_fill                          2 calls, worst error 0 of tolerance
  tdm_vector                        1 calls, worst error 0 of tolerance" ]
}

aborts_after_both() {
    live spoiler:call=2 crosscheck:against=reference,on_mismatch=abort close
    [ $? = 134 ] && [ "$(grep '^tandem' err)" = "tandem crosscheck: mismatch in call 2, tdm_fill (map)
tandem crosscheck: 2 calls, 1 mismatches" ]
}

# checks_against FIRST SECOND
checks_against() (
    export TANDEM_LOG=info
    live "$1" crosscheck close && [ "$(grep -c "checking $1 against $2" err)" = 1 ]
)

# shellcheck disable=SC3045 # dash, bash and BusyBox all have -c
ulimit -c 0
for ending in close exit handler fork; do
    check "the summary is written once on $ending" is_written_once $ending
done
check 'abort comes after the report and the summary' aborts_after_both
for pair in cpu/reference reference/cpu; do
    title="${pair%/*} is checked against ${pair#*/} by default"
    if [ -f "$builddir/modules/cpu.la" ]; then
        check "$title" checks_against "${pair%/*}" "${pair#*/}"
    else
        skip "$title" 'the cpu back end is not built'
    fi
done
finish
