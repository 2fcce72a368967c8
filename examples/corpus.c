#include "corpus.h"

#include <err.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

enum { NO_WORD = -1, FIRST_SLOTS = 1024 };

struct reader {
    struct corpus corpus;
    const char *name;
    int64_t line, bad_bytes, first_bad_line;
    wctype_t accents;

    wchar_t *letters; /* of the word in hand */
    int64_t letter_count;

    int32_t *slots; /* a hash table of the words, at most half full */
    int64_t slot_count;
};

static void *resized(void *array, int64_t count, size_t size)
{
    array = reallocarray(array, count > 0 ? count : 1, size);
    if (!array)
        errx(1, "out of memory");
    return array;
}

/* Makes room for element `count`. An array doubles whenever its count is a power of two. */
static void *with_room(void *array, int64_t count, size_t size)
{
    return count & (count - 1) ? array : resized(array, 2 * count, size);
}

/* ---- Numbering words ---- */

/* The word's slot, or the empty one where it belongs. The hash is FNV-1a. */
static int32_t *find_slot(const struct reader *r, const wchar_t *spelling)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (const wchar_t *letter = spelling; *letter; letter++)
        hash = (hash ^ (uint64_t)*letter) * 0x100000001b3;
    for (hash ^= hash >> 32;; hash++) {
        int32_t *slot = &r->slots[hash & (r->slot_count - 1)];
        if (*slot == NO_WORD || wcscmp(r->corpus.words[*slot].spelling, spelling) == 0)
            return slot;
    }
}

static void rehash(struct reader *r, int64_t slot_count)
{
    r->slots = resized(r->slots, slot_count, sizeof *r->slots);
    r->slot_count = slot_count;
    for (int64_t i = 0; i < slot_count; i++)
        r->slots[i] = NO_WORD;
    for (int32_t word = 0; word < r->corpus.word_count; word++)
        *find_slot(r, r->corpus.words[word].spelling) = word;
}

static int32_t add_word(struct corpus *c, const wchar_t *letters, int64_t size)
{
    if (c->word_count == INT32_MAX)
        errx(1, "the text has more than %d different words", INT32_MAX);
    wchar_t *spelling = wmemcpy(resized(NULL, size, sizeof *spelling), letters, size);
    c->words = with_room(c->words, c->word_count, sizeof *c->words);
    c->words[c->word_count] = (struct word){.spelling = spelling};
    return (int32_t)c->word_count++;
}

/* ---- Reading ---- */

static void add_letter(struct reader *r, wchar_t letter)
{
    r->letters = with_room(r->letters, r->letter_count, sizeof *r->letters);
    r->letters[r->letter_count++] = letter;
}

static void end_word(struct reader *r)
{
    if (r->letter_count == 0)
        return;
    struct corpus *c = &r->corpus;
    if (2 * c->word_count >= r->slot_count)
        rehash(r, r->slot_count ? 2 * r->slot_count : FIRST_SLOTS);

    add_letter(r, L'\0');
    int32_t *slot = find_slot(r, r->letters);
    if (*slot == NO_WORD)
        *slot = add_word(c, r->letters, r->letter_count);
    r->letter_count = 0;

    c->words[*slot].count++;
    c->tokens = with_room(c->tokens, c->token_count, sizeof *c->tokens);
    c->tokens[c->token_count++] = *slot;
}

static void read_line(struct reader *r, const char *text, const char *end)
{
    while (text < end) {
        wchar_t character = L' ';
        ssize_t size = (ssize_t)mbrtowc(&character, text, end - text, &(mbstate_t){0});
        if (size == 0)
            errx(1,
                 "%s: line %jd has a NUL byte, so this is not UTF-8 text; unpack it if it is "
                 "compressed, or convert it if it is UTF-16",
                 r->name, (intmax_t)r->line);
        if (size < 0 && r->bad_bytes++ == 0)
            r->first_bad_line = r->line;
        text += size < 0 ? 1 : size;

        if (iswalnum(character) || (r->letter_count > 0 && iswctype(character, r->accents)))
            add_letter(r, (wchar_t)towlower(character));
        else
            end_word(r);
    }
    end_word(r);
}

struct corpus read_corpus(const char *path)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        errx(1, "the locale C.UTF-8 is not installed");
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    if (!file)
        err(1, "%s", path);

    struct reader r = {.name = file == stdin ? "standard input" : path,
                       .accents = wctype("combining")};
    char *line = NULL;
    size_t room = 0;
    for (ssize_t length; (length = getline(&line, &room, file)) > 0;) {
        r.line++;
        read_line(&r, line, line + length);
    }
    if (!feof(file))
        err(1, "%s", r.name);
    if (r.bad_bytes > 0)
        warnx("%s: bytes that are not UTF-8 were read as spaces (%jd of them, from line %jd on)",
              r.name, (intmax_t)r.bad_bytes, (intmax_t)r.first_bad_line);
    if (r.corpus.token_count == 0)
        errx(1, "%s: holds no words", r.name);

    free(line);
    free(r.slots);
    free(r.letters);
    fclose(file);
    return r.corpus;
}

void free_corpus(struct corpus *corpus)
{
    for (int64_t i = 0; i < corpus->word_count; i++)
        free(corpus->words[i].spelling);
    free(corpus->words);
    free(corpus->tokens);
}

/* ---- The vocabulary ---- */

void drop_rare_words(struct corpus *corpus, int64_t least_count)
{
    int32_t *numbers = resized(NULL, corpus->word_count, sizeof *numbers);
    int32_t words = 0;
    for (int64_t i = 0; i < corpus->word_count; i++) {
        numbers[i] = corpus->words[i].count < least_count ? NO_WORD : words++;
        if (numbers[i] == NO_WORD)
            free(corpus->words[i].spelling);
        else
            corpus->words[numbers[i]] = corpus->words[i];
    }

    int64_t tokens = 0;
    for (int64_t i = 0; i < corpus->token_count; i++)
        if (numbers[corpus->tokens[i]] != NO_WORD)
            corpus->tokens[tokens++] = numbers[corpus->tokens[i]];
    corpus->word_count = words;
    corpus->token_count = tokens;
    free(numbers);
}

int32_t find_word(const struct corpus *corpus, const char *spelling)
{
    int64_t size = (int64_t)strlen(spelling) + 1;
    wchar_t *letters = resized(NULL, size, sizeof *letters);
    if (mbstowcs(letters, spelling, size) == (size_t)-1)
        errx(2, "the word '%s' is not in UTF-8", spelling);

    int32_t word = (int32_t)corpus->word_count - 1;
    while (word != NO_WORD && wcscasecmp(corpus->words[word].spelling, letters) != 0)
        word--;
    free(letters);
    return word;
}
