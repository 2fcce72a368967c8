#!/bin/sh
# The program in docs/devices.md prints what that page shows.
set -u
# shellcheck source=tests/docs/pages.sh
. "${srcdir:?}/tests/docs/pages.sh"
# shellcheck source=tests/mpi/launch.sh
. "$srcdir/tests/mpi/launch.sh"
example=./app

builds() {
    blocks docs/devices.md c >app.c
    for folder in "$builddir/mpi/.libs" "$builddir/core/.libs"; do
        set -- "$@" -L"$folder" -Wl,-rpath,"$folder"
    done
    # shellcheck disable=SC2086 # it is a list of words
    "${MPICC:?}" ${CFLAGS:-} -Wall -Wextra -Werror -I"$srcdir/core/include" -I"$srcdir/mpi/include" \
        -o app app.c "$@" -ltandem-mpi -ltandem >out 2>err
}

prints_text() {
    launch "$1" && blocks docs/devices.md text | diff - out >err
}

check 'the program compiles' builds
check 'it prints what the page shows' prints_text 'reference reference'
finish
