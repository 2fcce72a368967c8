/* A UTF-8 text as a sequence of numbered words. A word is a run of letters, digits and accents, in
 * lower case. A bad file ends the program with a message. */
#ifndef EXAMPLES_CORPUS_H
#define EXAMPLES_CORPUS_H

#include <stdint.h>
#include <wchar.h>

struct word {
    wchar_t *spelling;
    int64_t count;
};

struct corpus {
    struct word *words; /* in the order in which they first occur */
    int32_t *tokens;    /* the text, as positions in `words` */
    int64_t word_count, token_count;
};

/* Reads standard input for "-". Makes UTF-8 the program's encoding, whatever the user's locale. */
struct corpus read_corpus(const char *path);
void free_corpus(struct corpus *corpus);

/* Takes words out of the text and the list, and numbers the rest anew. */
void drop_rare_words(struct corpus *corpus, int64_t least_count);

/* The number of a word given in UTF-8 and in any case, or -1. */
int32_t find_word(const struct corpus *corpus, const char *spelling);

#endif
