#!/bin/sh
# What all subcommands do alike, the manual page, and the table of `tandem bench`.
set -u
manual=$(cd "$(dirname "$0")/../../tools" && pwd)/tandem.1
# shellcheck source=tests/tools/tandem.sh
. "$(dirname "$0")/tandem.sh"

has_version() {
    exits 0 --version && grep -Eqx 'tandem [0-9]+\.[0-9]+\.[0-9]+' out
}

# The manual has a section for the subcommand, with the options of its help and no others.
is_documented() {
    exits 0 "$1" --help && grep -q "^usage: tandem $1 " out || return
    sed -n "/^\.SS tandem $1\$/,/^\.S[SH] /{s/\\\\-/-/g;p;}" "$manual" >section
    [ -s section ] &&
        [ "$(grep -o '^  --[a-z]*' out | tr -d ' ' | sort)" = "$(grep -o -- '--[a-z]*' section | sort -u)" ]
}

reports_lost_output() {
    "$program" "$@" >/dev/full 2>err
    [ $? = 2 ] && grep -q 'cannot write' err
}

tabulates() {
    with TANDEM_BACKEND=abacus exits 0 bench --backend reference --side 32 add &&
        grep -q 'on reference. X is 32 x 32' out && grep -Eqx 'add +[0-9.]+ +[0-9.]+' out
}

tabulates_failure() {
    with TANDEM_BACKEND=spoiler:function=tdm_sum,call=1 exits 1 bench --side 32 sum-all &&
        grep -Eqx 'sum-all +wrong result' out
}

check 'it has a version' has_version
check 'it has help' exits 0 --help
subcommands=$(sed -n 's/^  \([a-z]*\) .*/\1/p' out)
check 'which lists the subcommands' test -n "$subcommands"
for subcommand in $subcommands; do
    check "$subcommand has help, and is in the manual" is_documented "$subcommand"
    check "$subcommand refuses an unknown option" refuses "tandem $subcommand --help" "$subcommand" --nil
done
check 'a command is needed' refuses 'a command is missing'
check 'an unknown one is named' refuses "no command 'frobnicate'" frobnicate
check 'so is an operand too many' refuses "'cuda' is one operand too many" check cuda
check 'output that is lost is trouble' reports_lost_output --version
check 'bench prints a table' tabulates
check 'bench fails on a wrong result' tabulates_failure
check 'bench names its cases' prints 0 'transpose
randn' bench --list randn transpose
check 'bench refuses a side that is too small' refuses 'from 32 to' bench --side 31
check 'bench needs its back end' with TANDEM_BACKEND=abacus refuses abacus bench add
finish
