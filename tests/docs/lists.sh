#!/bin/sh
# The manual's lists leave nothing out: of functions, options, variables and pages.
# shellcheck disable=SC2016 # the backquotes are Markdown's
set -u
# shellcheck source=tests/docs/pages.sh
. "$(dirname "$0")/pages.sh"

# has_all PAGE BEFORE AFTER: the page has each line of standard input, between those two texts.
has_all() {
    sort -u >wanted && [ -s wanted ] || return
    while read -r item; do
        grep -qF -- "$2$item$3" "$srcdir/$1" || echo "$1 lacks $item"
    done <wanted
}

# A declaration starts a line with a letter, and has its name before the first parenthesis.
lists_functions() {
    headers | sed -n '/^typedef/d; s/^[a-z][^(]*[ *]\(tdm_[a-z0-9_]*\)(.*/\1/p' |
        has_all docs/operations.md '`' '`'
}

lists_variables() {
    (cd "$srcdir" && grep -rhoE --include='*.c' '"TANDEM_[A-Z_]+"' backends core mpi plugins tools) |
        tr -d '"' | has_all docs/environment.md '| `' '` |'
}

lists_pages() {
    pages | grep -v -e '^README' -e '^docs/porting/[a-z]' | has_all README.md '](' ') |'
}

# Both of these print lines of MODULE OPTION=DEFAULT.
declared_options() {
    TANDEM_PATH=$builddir/modules/.libs TANDEM_BACKEND=reference "$program" info |
        awk -F '[ :]+' '/^[a-z]/ { module = $1 } $2 == "option" { print module, $3 }'
}

documented_options() {
    sed -n '/^## Options$/,$ s/^| `\([a-z]*\)` | `\([a-z_]*\)` | *`*\([^` ]*\)`* *|.*/\1 \2=\3/p' \
        "$srcdir/docs/environment.md"
}

lists_options() {
    declared_options | sort >declared
    documented_options | sort >documented
    for optional in cpu cuda; do
        [ -e "$builddir/modules/.libs/$optional.so" ] || sed -i "/^$optional /d" documented
    done
    [ -s declared ] && diff declared documented
}

check 'Operations names every public function' silent lists_functions
check 'Environment has every variable' silent lists_variables
check 'Environment has the options and defaults that the modules declare' silent lists_options
check "the README's table has every page" silent lists_pages
finish
