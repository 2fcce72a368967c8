#!/bin/sh
# Runs examples/tdnn as a user would.
set -u
example=${builddir:-$PWD}/examples/tdnn
# shellcheck source=tests/examples/example.sh
. "$(dirname "$0")/example.sh"

# echoes WIDTH LENGTH...: a text archive. The first feature is noise, the second repeats it nine
# frames later, which is as far back as the network sees, and the rest are constant.
echoes() {
    awk 'BEGIN {
        for (u = 2; u < ARGC; u++) {
            printf "utterance-%d-%d  [", ARGV[1], u - 1
            for (t = 0; t < ARGV[u] + 0; t++) {
                noise[t] = state = (state * 16807 + 12345) % 2147483647
                printf "\n  %.3f %.3f", noise[t] / 1e8, 50 + noise[t < 9 ? 0 : t - 9] / 1e9
                for (i = 2; i < ARGV[1] + 0; i++) printf " 0.1"
            }
            print " ]"
        }
    }' "$@"
}

echoes 2 900 700 400 >echoes.ark
echoes 3 100 0 4 30 >small.ark # three steps an epoch

# ---- Arguments ----

check '--help gives the usage' gives_help
check 'the features must be named' fails_with 2 'name a table'
check 'a second table is refused' fails_with 2 "unexpected argument 'b.ark'" a.ark b.ark
check '--epochs 0 is refused' fails_with 2 "not '0'" --epochs 0 small.ark
check '--steps 1.5 is refused' fails_with 2 "not '1.5'" --steps 1.5 small.ark
check 'an unknown back end is named' names_unknown_backend small.ark

# ---- Features ----

# ends_with CONDITION, an awk expression in the last line's numbers. NaN is no number.
ends_with() {
    awk "END { step = \$4; error = \$6; baseline = \$8
               exit !(\$1 == \"epoch\" && error baseline ~ /^[0-9.]+\$/ && $1) }" out
}

skips_short_utterances() {
    run reference --epochs 1 small.ark && grep -q '^utterances 2, and 2 skipped' out &&
        ends_with 'step == 3'
}

# Each frame in training is 2 from the last, and the held-out one is 6.
scores_held_out_frames() {
    printf 'a [\n 9\n 7\n 5\n 7\n 9\n 3 ]\n' >worked.ark
    run reference --steps 1 worked.ark && ends_with 'baseline == 9'
}

reads_a_script() {
    echo 'part small.ark:14[10:59,0:1]' >part.scp
    run reference --epochs 2 scp:part.scp && ends_with 'step == 2'
}

refuses_a_pipe() {
    ! echoes 2 9 | run reference ark:- && grep -q 'cannot be a pipe' err
}

: >empty.ark
echoes 2 4 1 >short.ark
echoes 2049 5 >wide.ark
{ echoes 2 9 && echoes 3 9; } >mixed.ark
head -c 500 small.ark >cut.ark
echo 'labels 1 1 2 2 3 3' >labels.ark
printf 'broken [\n 1 2\n nan 3 ]\n' >nan.ark

check 'short utterances are skipped and counted' skips_short_utterances
check 'the baseline is that of the held-out frames' scores_held_out_frames
check 'an scp table with ranges' reads_a_script
check 'a missing table' fails_with 1 nowhere.ark nowhere.ark
check 'an empty table' fails_with 1 'empty.ark has no utterances' empty.ark
check 'only short utterances' fails_with 1 'no utterance that is long enough' short.ark
check 'too many features' fails_with 1 'has 2049 features' wide.ark
check 'mixed widths' \
    fails_with 1 "'utterance-3-1' has 3 features in a frame, and earlier utterances have 2" mixed.ark
check 'a table that is cut short' fails_with 1 cut.ark cut.ark
check 'alignments' fails_with 1 "'labels' is not a matrix" labels.ark
check 'NaN' fails_with 1 "'broken' has a value that is not finite" nan.ark
check 'a pipe' refuses_a_pipe

# ---- Checkpoints ----

# resumes BACKEND FEATURES STEP...: stopping at those steps changes no bit of step 8.
resumes() {
    on=$1 features=$2
    shift 2
    rm -f unbroken.ark resumed.ark
    run "$on" --steps 8 --checkpoint unbroken.ark "$features" && tail -n 1 out >last || return
    for step; do
        run "$on" --steps "$step" --checkpoint resumed.ark "$features" &&
            ! cmp -s unbroken.ark resumed.ark || return
    done
    run "$on" --steps 8 --checkpoint resumed.ark "$features" &&
        grep -qx "resumed after step $step" out && cmp unbroken.ark resumed.ark >>err &&
        tail -n 1 out | cmp last - >>err
}

only_scores_a_finished_run() {
    run reference --epochs 1 --checkpoint resumed.ark small.ark && tail -n 1 out | cmp -s last - &&
        cmp -s unbroken.ark resumed.ark
}

# keeps_checkpoint FILE WORDS FEATURES
keeps_checkpoint() {
    cp "$1" kept
    run reference --checkpoint "$1" "$3"
    [ $? = 1 ] && grep -qF -- "$2" err && cmp -s "$1" kept
}

fails_before_training() {
    ! run reference --checkpoint nowhere/model.ark small.ark && grep -q nowhere/ err &&
        ! grep -q ^epoch out
}

check 'reference: resumes within an epoch and at its end' resumes reference small.ark 1 3 5
check 'a finished run is only scored' only_scores_a_finished_run
head -c 5000 unbroken.ark >half.ark
# The generator's entry has 27 bytes, and the step's highest byte comes before it.
{ head -c -28 unbroken.ark && printf '\377' && tail -c 27 unbroken.ark; } >negative.ark
check 'a checkpoint of another shape' \
    keeps_checkpoint unbroken.ark "its 'feature-mean' is 1 x 3, not 1 x 2" echoes.ark
check 'features in place of a checkpoint' keeps_checkpoint small.ark 'not a checkpoint' small.ark
check 'a checkpoint that is cut short' keeps_checkpoint half.ark half.ark small.ark
check 'a negative step' keeps_checkpoint negative.ark 'has a negative step' small.ark
check 'a checkpoint that cannot be written' fails_before_training

# ---- Each back end ----

# The baseline is 1. The best error is 0.5 on the noise and 0 on its echo, so a mean under 0.5 has
# found the echo, and one well under 0.25 has seen the frame that it predicts.
finds_the_echo() {
    run "$1" --epochs 8 echoes.ark && grep -qx "backend $1" out &&
        ends_with '0.85 < baseline && baseline < 1.15 && 0.22 < error && error < 0.4'
}

# beats_baseline BACKEND FOLDER FEATURES EPOCHS. The paths in an scp table start from its folder.
beats_baseline() {
    ln -sfn "$real_data/kaldi/$2/data" data
    run "$1" --epochs "$4" "$real_data/kaldi/$2/$3" && ends_with 'error < 0.99 * baseline'
}

for backend in cpu cuda; do
    if is_absent $backend nowhere/features.ark; then
        skip "$backend: trains" "$backend does not open"
        continue
    fi
    check "$backend: finds an echo" finds_the_echo $backend
    check "$backend: resumes to the same bits" resumes $backend small.ark 4
    check "$backend: is clean under crosscheck" crosschecked run $backend --epochs 2 small.ark
    check_real "$backend: beats the baseline on an scp table" \
        beats_baseline $backend lhotse feats.scp 3
done
check_real 'beats it on speech' beats_baseline cpu kaldi-io-for-python feats.ark 5
check_real 'and on the same compressed' beats_baseline cpu kaldi-io-for-python feats_compressed.ark 5
check_real 'and on five seconds of it as text' beats_baseline cpu kaldi-io-for-python feats_ascii.ark 20
finish
