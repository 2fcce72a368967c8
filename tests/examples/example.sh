# shellcheck shell=sh
# What the tests of the examples share.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# run BACKEND ARGUMENT...: runs $example.
run() {
    chosen=$1
    shift
    TANDEM_BACKEND=$chosen "${example:?}" "$@" >out 2>err
}

# fails_with STATUS WORDS ARGUMENT...
fails_with() {
    status=$1 words=$2
    shift 2
    run reference "$@"
    [ $? = "$status" ] && grep -qF -- "$words" err && [ ! -s out ]
}

gives_help() {
    run reference --help && grep -q "^usage: ${example##*/}" out
}

# names_unknown_backend ARGUMENT...
names_unknown_backend() {
    ! run abacus "$@" && grep -q abacus err
}

# crosschecked COMMAND...
crosschecked() (
    export TANDEM_PLUGINS=crosscheck
    "$@" && grep -q '^tandem crosscheck: [1-9][0-9]* calls, 0 mismatches' err
)

# is_absent BACKEND ARGUMENT..., where those lead to a file in nowhere/. Only a back end that will
# not open, and is not required, is skipped.
is_absent() {
    [ "${TANDEM_REQUIRE:-}" != "$1" ] && ! run "$@" && ! grep -q nowhere/ err
}
