#!/bin/sh
# What the plug-ins leave behind when a process ends: reports and timelines.
set -u
here=$(cd "$(dirname "$0")" && pwd)
tests=${builddir:-$PWD}/tests
# shellcheck source=tests/tools/tandem.sh
. "$here/../tools/tandem.sh"
everything=profile+trace+fallback:to=reference

# tour BACKEND PLUGINS LABEL...
tour() {
    chosen=$1 plugins=$2
    shift 2
    TANDEM_BACKEND=$chosen TANDEM_PLUGINS=$plugins "$tests/plugins/tourist" "$@" >out 2>err
}

# reports_once BACKEND ENDING
reports_once() {
    TANDEM_BACKEND=$1 TANDEM_PLUGINS=$everything "$tests/crosscheck/lifetime" "$2" >out 2>err &&
        [ "$(grep -Ec '^tandem (profile: 3 calls|trace 1: 1 never freed|fallback: 0 calls)' err)" = 3 ] &&
        ! grep -q 'no time' err
}

# The labels would break out of a string, and the last is not UTF-8.
has_timeline() {
    echo 'an earlier run' >t.json
    set -- "$1" '"}],\ %s%n' 'größe 中' "$(printf 'caf\351')"
    backend=$1
    shift
    tour "$backend" profile:trace=t.json "$@" && ! grep -q 'no time' err &&
        python3 "$here/timeline.py" t.json "$@" >out 2>err
}

tells_of_a_full_disk() (
    trap '' XFSZ
    ulimit -f 8
    TANDEM_BACKEND=reference TANDEM_PLUGINS=profile:trace=t.json "$tests/plugins/tourist" x 2>&1 |
        grep 'cannot write the timeline t.json: File too large' >out
)

aborts_after_its_report() {
    tour spoiler:function=tdm_gemm,call=1,harm=nan finite:on_finding=abort x
    [ $? = 134 ] && grep -q '^tandem finite: caught call [0-9]*, tdm_gemm (gemm) in x$' err
}

# shellcheck disable=SC3045 # dash, bash and BusyBox all have -c
ulimit -c 0
for ending in close exit handler fork; do
    check "each report is written once on $ending" reports_once reference $ending
done
on cuda 'the profile is whole on exit' reports_once cuda exit
for backend in reference cuda; do
    if command -v python3 >/dev/null; then
        on $backend 'contexts share a timeline, whatever their labels' has_timeline $backend
    else
        skip "$backend: a timeline" 'needs python3'
    fi
done
check 'a timeline that cannot be written is named' tells_of_a_full_disk
check 'finite can abort' aborts_after_its_report
finish
