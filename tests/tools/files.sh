#!/bin/sh
# `tandem show`, `diff` and `convert`.
set -u
# shellcheck source=tests/tools/tandem.sh
. "$(dirname "$0")/tandem.sh"

# market FILE KIND LINE...
market() {
    file=$1 kind=$2
    shift 2
    printf '%s\n' "%%MatrixMarket matrix $kind general" "$@" >"$file"
}

printf '[ 1 0 2.5\n 0 0 -4 ]\n' >dense.mat
printf '[ 1.5 0 2.5\n 0 0 -5 ]\n' >near.mat
printf '[ 1 nan inf 0 ]\n' >special.vec
printf '[ 9 2 inf -0 ]\n' >ordinary.vec
printf '[ 0.1 ]\n' >tenth.vec
printf 'a [ 1 2 ]\nb [ 3 4 ]\nc [ 5 6 ]\n' >abc.ark
printf 'c [ 5 6 ]\nb [ 3 4 ]\na [ 1 2 ]\n' >cba.ark
printf 'd [ 7 8 ]\nc [ 5 7 ]\na [ 1 2 ]\n' >dca.ark
printf 'a [ 1 2 ]\nb [ 3 x ]\n' >broken.ark
printf 'x [ 1 ]\nx [ 2 ]\n' >repeats.ark
printf 'k\302\23331m [ 1 ]\n' >escape.ark # U+009B begins a terminal's command
: >empty.npy
market sparse.mtx 'coordinate real' '2 3 3' '2 3 -4' '1 1 1' '1 3 2.5'
market vast.mtx 'coordinate real' '9 100000000000 2' '1 1 1' '9 100000000000 2'
market vaster.mtx 'coordinate real' '9 100000000000 3' '1 1 1' '5 70000000000 3' '6 1 0'
market even.mtx 'array integer' '1 1' 9007199254740992
market odd.mtx 'array integer' '1 1' 9007199254740993
market rounded.mtx 'array real' '1 1' 9007199254740992
market mirror.mtx 'coordinate real' '2 2 3' '1 1 1' '2 1 7' '1 2 7'

# ---- show ----

abridges_entries() {
    market long.mtx 'coordinate pattern' '1001 1 1001' && seq -f '%g 1' 1001 >>long.mtx &&
        exits 0 show long.mtx && [ "$(sed 1d out | tr '\n' ' ')" = \
        '[0, 0] 1 [1, 0] 1 [2, 0] 1 ... [998, 0] 1 [999, 0] 1 [1000, 0] 1 ' ]
}

# escapes STATUS ARGUMENT...
escapes() {
    with LC_ALL=C.UTF-8 exits "$@" && grep -qF 'k\xc2\x9b31m' out
}

# logs BACKENDS ARGUMENT...
logs() {
    backends=$1
    shift
    with TANDEM_LOG=info exits 0 "$@" && grep -Eq "back end ($backends), as asked" err
}

check 'show: a dense matrix' prints 0 'Kaldi text, dense f64 [2, 3]
[[1, 0, 2.5],
 [0, 0, -4]]' show dense.mat
check 'show: a sparse one' prints 0 'Matrix Market text, sparse f64 [2, 3], entries: 3
[0, 0] 1
[0, 2] 2.5
[1, 2] -4' show sparse.mtx
check 'show: many entries are abridged' abridges_entries
check 'show: a table in brief' prints 0 'a: Kaldi text, dense f64 [2]
b: Kaldi text, dense f64 [2]
c: Kaldi text, dense f64 [2]' show --brief abc.ark
check 'show: one key' prints 0 'Kaldi text, dense f64 [2]
[3, 4]' show --key b abc.ark
check 'show: a key that is not there' refuses "no key 'z'" show --key z abc.ark
check 'show: a key without a table' refuses 'not a table' show --key a dense.mat
check 'show: a missing file' refuses nowhere.npy show nowhere.npy
check 'show: an empty file' refuses 'empty.npy is empty' show empty.npy
check 'show: a key cannot command the terminal' escapes 0 show escape.ark
check 'show: stays on the host' logs 'cpu|reference' show dense.mat
check 'show: unless a back end is named' with TANDEM_BACKEND=spoiler logs spoiler show dense.mat

# ---- diff ----

compares_floats_with_text() {
    exits 0 convert --type f32 tenth.vec tenth.npy && prints 0 '' diff --type f32 tenth.npy tenth.vec &&
        prints 1 '1 of 1 elements differ; the worst is [0]: 0.10000000149011612 and 0.1 (f32 and f64)' \
            diff tenth.npy tenth.vec
}

pairs_objects_in_order() {
    cat dense.mat dense.mat >two.mat && cat dense.mat near.mat near.mat >three.mat &&
        prints 1 '#2: 2 of 6 elements differ; the worst is [1, 2]: -4 and -5
#3: only in three.mat' diff two.mat three.mat
}

reads_a_pipe() {
    sed '' cba.ark | prints 0 '' diff abc.ark ark:-
}

check 'diff: names the worst element' \
    prints 1 '2 of 6 elements differ; the worst is [1, 2]: -4 and -5' diff dense.mat near.mat
check 'diff: an absolute tolerance' prints 0 '' diff --atol 1 dense.mat near.mat
check 'diff: a relative one, of the second' \
    prints 1 '1 of 6 elements differ; the worst is [0, 0]: 1 and 1.5' diff --rtol 0.22 dense.mat near.mat
check 'diff: a tolerance must be a number' refuses '--rtol takes' diff --rtol nan dense.mat near.mat
check 'diff: NaN and infinity meet themselves' prints 0 '' diff special.vec special.vec
check 'diff: NaN against a number is worst' \
    prints 1 '2 of 4 elements differ; the worst is [1]: nan and 2' diff special.vec ordinary.vec
check 'diff: shapes' prints 1 'the shapes differ: [2, 3] and [4]' diff dense.mat special.vec
check 'diff: integers beyond 2^53' prints 1 \
    '1 of 1 elements differ; the worst is [0, 0]: 9007199254740993 and 9007199254740992' diff odd.mtx even.mtx
check 'diff: such an integer is not the nearest double' exits 1 diff odd.mtx rounded.mtx
check 'diff: unless they are equal' prints 0 '' diff even.mtx rounded.mtx
check 'diff: floats and their text' compares_floats_with_text
check 'diff: sparse equals dense' prints 0 '' diff sparse.mtx dense.mat
check 'diff: dense differs from sparse' \
    prints 1 '2 of 6 elements differ; the worst is [1, 2]: -5 and -4' diff near.mat sparse.mtx
check 'diff: sparse matrices too large to be dense' prints 1 \
    '2 of 900000000000 elements differ; the worst is [4, 69999999999]: 0 and 3' diff vast.mtx vaster.mtx
check 'diff: tables in any order, from a pipe too' reads_a_pipe
check 'diff: tables key by key' prints 1 'c: 1 of 2 elements differ; the worst is [1]: 6 and 7
b: only in abc.ark
d: only in dca.ark' diff abc.ark dca.ark
check 'diff: one key' prints 0 '' diff --key a abc.ark dca.ark
check 'diff: objects without keys' pairs_objects_in_order
check 'diff: a table against a matrix' refuses 'only abc.ark is a table' diff dense.mat abc.ark
check 'diff: a key that repeats' refuses "repeats the key 'x'" diff repeats.ark abc.ark
check 'diff: a malformed file is trouble' refuses broken.ark diff abc.ark broken.ark
check 'diff: a key cannot command the terminal' escapes 1 diff escape.ark abc.ark
check 'diff: needs two files' refuses 'operand is missing' diff dense.mat

# ---- convert ----

# converts IN OUT DESCRIPTION OPTION...: and the values stay.
converts() {
    from=$1 to=$2 description=$3
    shift 3
    prints 0 '' convert "$@" "$from" "$to" && prints 0 "$description" show --brief "$to" &&
        prints 0 '' diff "$from" "$to"
}

writes_a_triangle() {
    exits 0 convert --symmetry symmetric --pattern --format mtx mirror.mtx - &&
        [ "$(cat out)" = '%%MatrixMarket matrix coordinate pattern symmetric
2 2 2
1 1
2 1' ]
}

writes_a_table() {
    prints 0 '' convert abc.ark ark,scp:new.ark,new.scp && prints 0 '' diff cba.ark new.scp &&
        [ "$(cut -d ' ' -f 1 new.scp | tr -d '\n')" = abc ]
}

# gives_key KEY ARGUMENT...
gives_key() {
    key=$1
    shift
    prints 0 '' convert "$@" one.ark && prints 0 '' diff --key "$key" one.ark dense.mat
}

names_after_file() {
    mkdir in.here && exits 0 convert dense.mat in.here/utt.1.npy && gives_key utt.1 in.here/utt.1.npy
}

takes_an_entry() {
    exits 0 convert --key b abc.ark b.npy && prints 0 '' diff --key b b.npy cba.ark
}

# keeps_old WORDS OUT ARGUMENT...: a refusal leaves the directory as it was.
keeps_old() {
    words=$1 to=kept/$2
    shift 2
    rm -rf kept && mkdir kept && echo old >"$to" && refuses "$words" convert "$@" "$to" &&
        [ "$(cat "$to")" = old ] && [ "$(find kept -type f)" = "$to" ]
}

check 'convert: sparse to .npy is dense' converts sparse.mtx a.npy 'NumPy binary, dense f64 [2, 3]'
check 'convert: a type' converts dense.mat b.npy 'NumPy binary, dense f16 [2, 3]' --type f16
check 'convert: to Kaldi' converts a.npy a.mat 'Kaldi binary, dense f64 [2, 3]'
check 'convert: to its text' converts a.npy b.mat 'Kaldi text, dense f64 [2, 3]' --text
check 'convert: to BMAT' converts sparse.mtx a.bmat 'BMAT binary, sparse f64 [2, 3], entries: 3'
check 'convert: a format by flag' converts a.npy a.txt 'Matrix Market text, dense f64 [2, 3]' --format mtx
check 'convert: to bytes' converts mirror.mtx c.npy 'NumPy binary, dense u8 [2, 2]' --type u8
check 'convert: compression' \
    converts c.npy c.mat 'Kaldi binary, compressed to 8 bits, dense f32 [2, 2]' --type f32 --compression uint8
check 'convert: symmetry and pattern, to standard output' writes_a_triangle
check 'convert: a table, with its scp' writes_a_table
check 'convert: into a table, by flag' gives_key mine --key mine dense.mat
check 'convert: into a table, by name' names_after_file
check 'convert: a table of one entry to a file' exits 0 convert one.ark one.npy
check 'convert: one entry of a table' takes_an_entry
check 'convert: standard input has no name' keeps_old 'give one with --key' a.ark - <dense.mat
check 'convert: a table does not fit one file' keeps_old 'choose one with --key' a.npy abc.ark
check 'convert: a failure halfway loses nothing' keeps_old broken.ark a.ark broken.ark
check 'convert: nor does an empty input' keeps_old 'is empty' a.npy empty.npy
check 'convert: nor a symmetry that is not there' keeps_old symmetr a.mtx --symmetry skew-symmetric mirror.mtx
check 'convert: a key needs a table' keeps_old 'does not apply' a.npy --key a dense.mat
check 'convert: an unknown choice' refuses 'one of npy, mtx' convert --format mt dense.mat a.mtx
check 'convert: an unknown type' refuses "not 'f8'" convert --type f8 dense.mat a.npy
finish
