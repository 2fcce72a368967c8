/* Writes a text or reads it, by the same calls. Each takes the value to write, and gives back what
 * was written or read. The text is words between white space, and "#" begins a comment. */
#ifndef PLUGINS_COMMON_SCRIBE_H
#define PLUGINS_COMMON_SCRIBE_H

#include <tandem/backend.h>

enum { WORD_SIZE = 64 };

typedef struct scribe {
    FILE *file;
    bool reads;
    const char *key;   /* the latest */
    uint64_t checksum; /* FNV-1a, of the words so far */
    tdm_status status; /* once that is a failure, nothing more happens */
} scribe;

void scribe_word(scribe *s, char letters[WORD_SIZE]);

/* A word that must be `name`. */
void scribe_key(scribe *s, bool begins_line, const char *name);

/* After a failure, this gives `least`. */
int64_t scribe_integer(scribe *s, int64_t value, int64_t least, int64_t most);
void scribe_real(scribe *s, double *value);

/* These begin with the key `name`. */
int32_t scribe_small(scribe *s, const char *name, int64_t value, int32_t least, int32_t most);
void scribe_integers(scribe *s, const char *name, int64_t *values, int count);

/* A value of some `sort`, such as "type", by its name. `name_of` gives NULL past the last. */
int scribe_choice(scribe *s, const char *sort, int value, const char *(*name_of)(int));

/* Primitives, types and opcodes are added without a new version of the format. */
void scribe_refuse_unknown(scribe *s, const char *sort, const char *word);

/* Adds to the checksum what is not in the text. */
void scribe_sum_byte(scribe *s, int byte);

#endif
