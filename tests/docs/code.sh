#!/bin/sh
# The code in the manual runs, and prints what its page shows. A page's `c` blocks make one program,
# ./app, whose output on every back end is the page's `text` blocks. Its `console` blocks are then
# typed in, on the CPU.
set -u
# shellcheck source=tests/docs/pages.sh
. "$(dirname "$0")/pages.sh"
PATH=$builddir/tools:$PATH

build() {
    # shellcheck disable=SC2086 # each is a list of words
    ${CC:?} ${CFLAGS:-} -std=c11 -Wall -Wextra -Werror -I"$srcdir/core/include" -o app app.c \
        -L"$builddir/core/.libs" -Wl,-rpath,"$builddir/core/.libs" -ltandem >out 2>err
}

# prints_text PAGE BACKEND
prints_text() {
    TANDEM_BACKEND=$2 ./app >out 2>err && [ ! -s err ] && blocks "$1" text | diff - out >err
}

# The manual names `cuda` in a command to show what a faulty GPU does, so a back end that spoils its
# first product plays that part.
type_commands() (
    export TANDEM_BACKEND=cpu
    grep '^\$ ' | while read -r line; do
        printf '%s\n' "$line"
        printf '%s\n' "${line#? }" | sed 's/cuda/spoiler:primitive=gemm,call=1,element=1/g' |
            sh 2>&1 | sed 's/spoiler/cuda/g'
    done
)

# matches_console PAGE, in which ... stands for any text.
matches_console() {
    blocks "$1" console >shown
    type_commands <shown >out
    pattern=$(sed 's/[[*?]/[&]/g; s/\.\.\./*/g' shown)
    # shellcheck disable=SC2254 # a pattern is meant
    case $(cat out) in
    $pattern) ;;
    *) diff shown out >err ;;
    esac
}

# Asked once, and not for each page, since a GPU is slow to start.
backends=
for each in reference cpu cuda; do
    if [ "${TANDEM_REQUIRE:-}" = $each ] || with TANDEM_BACKEND=$each exits 0 info; then
        backends="$backends $each"
    else
        skip "$each: the manual's code" "$each does not open"
    fi
done

for page in $(pages); do
    # tests/porting runs the recipes, and the test of the installed library builds the modules.
    case $page in docs/porting/* | docs/extending.md) continue ;; esac

    mkdir -p "$work/$page" && cd "$work/$page" || exit
    awk -f "$srcdir/tests/docs/program.awk" "$srcdir/$page" >app.c || exit
    if [ -s app.c ]; then
        check "$page compiles" build
        for each in $backends; do
            check "$each: $page prints what it shows" prints_text "$page" "$each"
        done
    fi
    if [ -n "$(blocks "$page" console)" ] && echo "$backends" | grep -qw cpu; then
        check "cpu: the commands of $page print what it shows" matches_console "$page"
    fi
done
finish
