#!/bin/sh
# Whatever the manual refers to exists: pages, headings, files of the source, and names in C.
# shellcheck disable=SC2016 # the backquotes are Markdown's
set -u
# shellcheck source=tests/docs/pages.sh
. "$(dirname "$0")/pages.sh"

# prose FILE: all but its fenced blocks.
prose() {
    sed '/^```/,/^```/d' "$1"
}

# anchors FILE, as GitHub makes them of headings.
anchors() {
    prose "$1" | sed -n 's/^##* //p' | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

broken_links() {
    prose "$srcdir/$1" | grep -o '\]([^ )]*)' | sed 's/^..//; s/.$//; /^https:/d' |
        while IFS='#' read -r file anchor; do
            target=$srcdir/$(dirname "$1")/${file:-${1##*/}}
            [ -e "$target" ] || echo "there is no $file"
            [ -z "$anchor" ] || anchors "$target" | grep -qxF -- "$anchor" || echo "there is no $file#$anchor"
        done
}

# A path is in backquotes, and starts at one of the source's directories. A program counts if its
# source is there.
missing_files() {
    grep -oE '`(abi|backends|bench|core|docs|examples|mpi|plugins|tests|tools)/[^` ]*`' "$srcdir/$1" |
        tr -d '`' | while read -r path; do
        # shellcheck disable=SC2086 # it may be a pattern
        [ -e "$srcdir/$path.c" ] || ls -d "$srcdir"/$path >/dev/null
    done
}

names() {
    grep -oE '\b(tdm|TDM)_[A-Za-z0-9_]+' | sort -u
}

unknown_names() {
    names <"$srcdir/$1" | comm -23 - declared
}

refers_rightly() {
    broken_links "$1" && missing_files "$1" && unknown_names "$1"
}

headers | names >declared
for page in $(pages); do
    check "$page refers only to what there is" silent refers_rightly "$page"
done
finish
