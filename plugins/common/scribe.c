#include "plugins/common/scribe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void scribe_sum_byte(scribe *s, int byte)
{
    s->checksum = (s->checksum ^ (unsigned char)byte) * 0x100000001B3U;
}

static void refuse(scribe *s, const char *word)
{
    if (s->status == TDM_OK)
        s->status = tdm_fail(TDM_ERR_FORMAT, "\"%s\" does not belong at \"%s\"", word, s->key);
}

void scribe_refuse_unknown(scribe *s, const char *sort, const char *word)
{
    if (s->status == TDM_OK)
        s->status = tdm_fail(TDM_ERR_FORMAT, "the %s \"%s\" needs a later Tandem, or is misspelt",
                             sort, word);
}

void scribe_word(scribe *s, char letters[WORD_SIZE])
{
    if (s->status != TDM_OK)
        return;
    if (!s->reads) {
        fprintf(s->file, " %s", letters);
    } else {
        while (fscanf(s->file, " %1[#]%*[^\r\n]", letters) == 1)
            continue;
        if (fscanf(s->file, "%63s", letters) != 1)
            s->status = tdm_fail(TDM_ERR_FORMAT, "it ends early, at \"%s\"", s->key);
    }
    for (const char *c = letters; s->status == TDM_OK && *c; c++)
        scribe_sum_byte(s, *c);
    scribe_sum_byte(s, ' ');
}

void scribe_key(scribe *s, bool begins_line, const char *name)
{
    char letters[WORD_SIZE];
    snprintf(letters, sizeof letters, "%s", name);
    if (!s->reads && begins_line)
        fputc('\n', s->file);
    s->key = s->status == TDM_OK ? name : s->key;
    scribe_word(s, letters);
    if (strcmp(letters, name) != 0)
        refuse(s, letters);
}

int64_t scribe_integer(scribe *s, int64_t value, int64_t least, int64_t most)
{
    char letters[WORD_SIZE], *end = NULL;
    snprintf(letters, sizeof letters, "%" PRId64, value);
    scribe_word(s, letters);
    value = strtoll(letters, &end, 10);
    if (*end || value < least || value > most)
        refuse(s, letters);
    return s->status == TDM_OK ? value : least;
}

int32_t scribe_small(scribe *s, const char *name, int64_t value, int32_t least, int32_t most)
{
    scribe_key(s, false, name);
    return (int32_t)scribe_integer(s, value, least, most);
}

void scribe_integers(scribe *s, const char *name, int64_t *values, int count)
{
    scribe_key(s, false, name);
    for (int i = 0; i < count; i++)
        values[i] = scribe_integer(s, values[i], INT64_MIN, INT64_MAX);
}

void scribe_real(scribe *s, double *value)
{
    char letters[WORD_SIZE];
    tdm_format(letters, sizeof letters, "%.17g", *value);
    scribe_word(s, letters);
    if (s->reads)
        *value = strtod(letters, NULL);
}

int scribe_choice(scribe *s, const char *sort, int value, const char *(*name_of)(int))
{
    char letters[WORD_SIZE];
    snprintf(letters, sizeof letters, "%s", name_of(value));
    scribe_word(s, letters);
    for (value = 0; name_of(value); value++)
        if (strcmp(name_of(value), letters) == 0)
            return value;
    scribe_refuse_unknown(s, sort, letters);
    return 0;
}
