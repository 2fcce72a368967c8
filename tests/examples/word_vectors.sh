#!/bin/sh
# Runs examples/word_vectors as a user would, on texts made here.
set -u
example=${builddir:-$PWD}/examples/word_vectors
# shellcheck source=tests/examples/example.sh
. "$(dirname "$0")/example.sh"

cat >clean <<'TEXT'
the naïve cat saw the café
кот saw the dog in 1913
the dog saw the naïve кот
TEXT

# ---- Arguments ----

check '--help gives the usage' gives_help
for option in --epochs --min-count; do
    for value in 0 2x; do
        check "$option '$value' is refused" \
            fails_with 2 "$option takes a whole number" "$option" "$value" clean the
    done
done
check 'an unknown option is refused' fails_with 2 "'--fast'" --fast clean the
check 'a word is needed' fails_with 2 'give a file and at least one word' clean
check 'an unknown back end is named' names_unknown_backend clean the
check 'a word that the text lacks' fails_with 1 "'cow' is not a word of the text" clean the cow
check 'a rare word' fails_with 1 "'dog' has a count of only 2 in the text, and --min-count is 5" \
    clean dog
check 'a word in Latin-1' fails_with 2 'is not in UTF-8' clean "$(printf 'caf\351')"
check 'a vocabulary of one' fails_with 1 "'the' has no neighbours" clean the

# ---- Files that are no text ----

mkdir folder
: >empty
printf '\357\273\277 -- ...\r\n' >marks
printf '\377\376t\0h\0e\0' >utf16
gzip <clean >packed

check 'a missing file' fails_with 1 'nowhere: No such file' nowhere the
check 'a directory' fails_with 1 'folder: Is a directory' folder the
check 'an empty file' fails_with 1 'empty: holds no words' empty the
check 'punctuation alone' fails_with 1 'marks: holds no words' marks the
check 'UTF-16' fails_with 1 'utf16: line 1 has a NUL byte' utf16 the
check 'a compressed file' fails_with 1 'packed: line 1 has a NUL byte' packed the

# ---- Text as people save it ----

# answer FILE: all that is printed, but for the times and the count of rare words.
answer() {
    run reference --epochs 1 --min-count 2 "$1" NAÏVE Кот &&
        sed 's/seconds.*//; s/^words [0-9]*//' out
}

reads_clean_text() {
    answer clean >expected && grep -qx 'words 18 vocabulary 5' out && [ ! -s err ] &&
        tail -n 1 out | grep -Eqx 'кот:( (the|naïve|saw|dog) -?[01]\.[0-9]{2},?){4}'
}

# reads_as_clean WORDS [WARNING], for the text on standard input, which has that many words.
reads_as_clean() {
    answer - | cmp -s - expected && grep -q "^words $1 " out &&
        if [ $# = 1 ]; then [ ! -s err ]; else grep -qF "$2" err; fi
}

letters() {
    head -c "$1" /dev/zero | tr '\0' "$2"
}

keeps_accents_in_words() {
    word=$(printf 'nai\314\210ve')
    echo "$word cat" >decomposed
    run reference --min-count 1 decomposed "$word" && grep -qx "$word: cat -1.00" out
}

# The second pass finds each word again, after the table of words has grown many times.
tells_many_words_apart() {
    { seq 20000 && seq 20000 && cat clean clean clean; } >many
    fails_with 1 "'7' has a count of only 2 " many 7 &&
        run reference --epochs 1 --min-count 3 many the && grep -qx 'words 40054 vocabulary 9' out
}

check 'clean text' reads_clean_text
{ printf '\357\273\277' && cat clean; } >saved
check 'a byte-order mark' reads_as_clean 18 <saved
awk '{ printf "%s\r\n", $0 }' clean >saved
check 'CRLF' reads_as_clean 18 <saved
printf %s "$(cat clean)" >saved
check 'no final newline' reads_as_clean 18 <saved
sed "s/кот/«КОТ»/; s/naïve/NAÏVE,/; s/ saw /—Saw$(printf '\302\240')/" clean >saved
check 'capitals and typography' reads_as_clean 18 <saved
{ sed "2s/ saw/$(printf '\222')saw/" clean && printf '\342\200'; } >saved
check 'stray bytes, and a character that is cut off' \
    reads_as_clean 18 'not UTF-8 were read as spaces (3 of them, from line 2 on)' <saved
{ letters 1000000 x && letters 1000000 ' ' && tr '\n' ' ' <clean; } >saved
check 'a very long word, in a very long line' reads_as_clean 19 <saved
check 'a combining accent stays in its word' keeps_accents_in_words
check 'many words are told apart' tells_many_words_apart

# ---- Learning ----

# Each line draws on one topic: a1 to a9, b1 to b9, and so on. The generator is Lehmer's.
awk 'BEGIN {
    for (x = i = 1; i <= 100000; i++) {
        x = x * 16807 % 2147483647
        printf "%c%d%s", 97 + int(i / 100) % 12, 1 + x % 9, i % 100 == 99 ? "\n" : " "
    }
}' >topics
head -n 20 topics >opening

finds_topics() {
    run "$1" topics a1 d9 && grep -qx "backend $1" out &&
        grep -Eqx 'a1:( a[2-9] [01]\.[0-9]+,?){8}' out &&
        grep -Eqx 'd9:( d[1-8] [01]\.[0-9]+,?){8}' out
}

# Telling one word from 8 of noise costs 3.14 by chance, and 1.12 to one who knows the topic.
learns_most_there_is() {
    awk '$1 == "epoch" { last = $4 } END { exit !(last ~ /^[0-9]/ && last < 1.5) }' out
}

for backend in cpu cuda; do
    if is_absent $backend nowhere/text the; then
        skip "$backend: learns" "$backend does not open"
        continue
    fi
    check "$backend: a word's neighbours are those of its topic" finds_topics $backend
    check "$backend: the loss falls" learns_most_there_is
    check "$backend: an epoch is clean under crosscheck" \
        crosschecked run $backend --epochs 1 opening a1
done
finish
