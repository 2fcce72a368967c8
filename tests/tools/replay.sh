#!/bin/sh
# crosscheck:dump=DIR saves a call of any primitive, and `tandem replay` runs it again.
set -u
here=$(cd "$(dirname "$0")" && pwd)
tourist=${builddir:-$PWD}/tests/plugins/tourist
# shellcheck source=tests/tools/tandem.sh
. "$here/tandem.sh"

# save PRIMITIVE [OPTIONS]: spoils its first call, which is then in the folder of its name.
save() {
    TANDEM_BACKEND="spoiler:backend=$host,primitive=$1,call=1,element=-1" \
        TANDEM_PLUGINS="crosscheck:against=reference,dump=$1${2:-}" "$tourist" 'a #label' >out 2>err
    grep -qx "  saved in $1" err
}

# gives SIDE: every output equals that saved result.
gives() {
    grep -q "saved $1" out && ! grep "saved $1" out | grep -qv ': \([0-9]*\) of \1 elements'
}

replays() {
    save "$1" && grep -q "^# tandem crosscheck: mismatch in call .* ($1) in a #label" "$1/call.txt" &&
        exits 0 replay --backend reference --against reference "$1" && gives second && ! gives first &&
        exits 1 replay --backend "spoiler:backend=$host,call=1,element=-1" --against reference "$1" &&
        gives first && grep -q "($1) on spoiler: MISMATCH\$" out
}

replays_in_double() {
    save gemm ,precision=f64 && exits 0 show --brief gemm/out.second.npy && grep -q f64 out &&
        exits 0 replay --precision f64 --backend reference --against reference gemm && grep -q 'digits kept' err
}

saves_only_the_first() {
    TANDEM_BACKEND=$host TANDEM_PLUGINS=crosscheck:against=spoiler:call=1,dump=first,on_mismatch=warn \
        "$tourist" x >out 2>err && [ "$(grep -c 'saved in' err)" = 1 ] && grep -q '^ call 1 ' first/call.txt
}

# edited SCRIPT: a copy of the call from the first release, with its text changed.
edited() {
    rm -rf copy && cp -R "$here/saved-1" copy && chmod -R u+w copy && sed -i "$1" copy/call.txt
}

reads_edited() {
    edited "$1" && exits 0 replay --backend reference --against reference copy && gives second
}

refuses_edited() {
    edited "$1" && refuses "$2" replay --backend reference --against reference copy
}

# refuses_file FROM TO WORDS
refuses_file() {
    edited '' && cp "$1" "copy/$2" && refuses "$3" replay --backend reference --against reference copy
}

host=cpu:threads=2
with TANDEM_BACKEND=$host exits 0 info || host=reference
for primitive in $(primitives); do
    case $host/$primitive in
    reference/convolve*) skip "$primitive is saved and replayed" 'reference declines it' ;;
    *) check "$primitive is saved and replayed" replays "$primitive" ;;
    esac
done
for primitive in map gemm sparse_gemm; do
    on cuda "$primitive is replayed" exits 0 replay --backend cuda "$primitive"
done
check 'a call that lost digits is replayed beside double' replays_in_double
check 'a context saves its first mismatch' saves_only_the_first
check 'a call in the first format is read' reads_edited ''
check 'so it is with a byte order mark, CRLF and tabs' reads_edited '1s/^/\xef\xbb\xbf/; s/ /\t/g; s/$/\r/'
check 'or with CR alone' reads_edited ':a; N; $!ba; s/\n/\r/g'
check 'a changed record is refused' refuses_edited 's/strides 1/strides 9/' 'has changed since'
check 'so is one that is cut short' refuses_edited '/^ step/Q' 'it ends early, at "step"'
check 'or has a rank out of range' refuses_edited 's/rank 2/rank 99/' '"99" does not belong at "rank"'
check 'or a later format' refuses_edited 's/tandem-call 1/tandem-call 2/' 'needs a later Tandem'
check 'or a later primitive' refuses_edited 's/tdm_eval map/tdm_fft fft/' 'primitive "fft" needs a later Tandem'
check 'or a later type' refuses_edited 's/operand i32/operand f8/' 'type "f8" needs a later Tandem'
check 'or a later step' refuses_edited 's/step 28/step 999/' 'opcode "999" needs a later Tandem'
check 'or another content' refuses_edited 's/tandem-call/hello/' 'copy/call.txt: it is no saved call'
check 'changed integers are refused' refuses_file permutation/out.first.npy in1.npy 'has changed since'
check 'so are reals of another shape' refuses_file gemm/a.npy in0.npy 'copy/in0.npy lacks the shape'
check 'an unknown precision is refused' refuses "same, f64, not 'f64,every=2'" replay --precision f64,every=2 gemm
check 'a folder with no call is trouble' refuses 'cannot read nowhere/call.txt' replay nowhere
finish
