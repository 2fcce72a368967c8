# shellcheck shell=sh
# For the examples that read Fashion-MNIST: makes IDX files, and judges the last epoch.

header() {
    for word; do
        for bits in 24 16 8 0; do
            printf '%b' "\\0$(printf %o $((word >> bits & 255)))"
        done
    done
}

# make_set PREFIX COUNT CLASS, where CLASS is an awk expression in the image's number i. An image
# of class c is dark but for its c-th tenth. Letters stand for bytes, as awk need not print a zero.
make_set() {
    {
        header 2051 "$2" 28 28
        awk "BEGIN { for (i = 0; i < $2; i++) for (p = 0; p < 784; p++)
                         printf int(p / 78) == ($3) ? \"W\" : \"B\" }" | tr BW '\000\377'
    } >"$1-images-idx3-ubyte"
    {
        header 2049 "$2"
        awk "BEGIN { for (i = 0; i < $2; i++) printf \"%d\", ($3) }" | tr 0-9 '\000-\011'
    } >"$1-labels-idx1-ubyte"
}

# scores LOSS ACCURACY: the last epoch's loss is below the one, and its accuracy at least the other.
scores() {
    tail -n 1 out | awk -v loss="$1" -v accuracy="$2" '
        $4 ~ /^[0-9.]+$/ && $4 < loss && $6 >= accuracy && $6 <= 1 { good = 1 } END { exit !good }'
}
