# shellcheck shell=sh
# What the tests of the manual share.
: "${srcdir:?}" "${builddir:?}"
# shellcheck source=tests/tools/tandem.sh
. "$srcdir/tests/tools/tandem.sh"
touch out err

pages() (
    cd "$srcdir" && find README.md CONTRIBUTING.md docs -name '*.md' | sort
)

headers() {
    cat "$srcdir"/core/include/tandem/*.h "$srcdir"/mpi/include/tandem/*.h
}

# blocks PAGE KIND: the lines of the page's fenced blocks of that kind.
blocks() {
    sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/ { /^\`\`\`/!p; }" "$srcdir/$1"
}

# silent COMMAND...: it succeeds, and has no complaint to print.
silent() {
    "$@" >out 2>err && [ ! -s out ] && [ ! -s err ]
}
