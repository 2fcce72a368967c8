#!/bin/sh
# The summary is written once however a process ends, and the second back end has its defaults.
set -u
count=0

# Runs the lifetime program on a back end, plug-ins and an ending. Prints its words and its status.
run() {
    TANDEM_BACKEND=$1 TANDEM_PLUGINS=$2 "${builddir:?}/tests/crosscheck/lifetime" "$3" 2>&1
    echo "status $?"
}

expect() {
    count=$((count + 1))
    if [ "$2" = "$3" ]; then
        echo "ok $count - crosscheck summary: $1"
    else
        echo "not ok $count - crosscheck summary: $1"
        printf '%s\n' "$2" | sed 's/^/# /'
    fi
}

for ending in close exit handler fork; do
    expect "written once on $ending" "$(run reference crosscheck:against=reference $ending)" \
        "tandem crosscheck: 3 calls, 0 mismatches
  tdm_fill                          2 calls, worst error 0 of tolerance
  tdm_vector                        1 calls, worst error 0 of tolerance
status 0"
done

# shellcheck disable=SC3045 # dash, bash and BusyBox all have -c
ulimit -c 0
expect "abort comes after the report and the summary" \
    "$(run spoiler:call=2 crosscheck:against=reference,on_mismatch=abort close 2>/dev/null |
        grep -e '^tandem' -e '^status')" \
    "tandem crosscheck: mismatch in call 2, tdm_fill (map)
tandem crosscheck: 2 calls, 1 mismatches
status 134"

export TANDEM_LOG=info
for pair in cpu/reference reference/cpu; do
    words="checking ${pair%/*} against ${pair#*/}"
    if [ -f "$builddir/modules/cpu.la" ]; then
        expect "$words by default" "$(run "${pair%/*}" crosscheck close | grep -c "$words")" 1
    else
        count=$((count + 1))
        echo "ok $count - crosscheck summary: $words by default # SKIP the cpu back end is not built"
    fi
done

echo "1..$count"
