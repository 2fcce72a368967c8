#include "core/io/location.h"

#include "core/text.h"

#include <string.h>
#include <unistd.h>

static const char digits[] = "0123456789";

bool ends_with(const char *text, size_t length, const char *end)
{
    size_t tail = strlen(end);
    return length >= tail && same_start(text + length - tail, end, tail);
}

bool has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path);
    return ends_with(path, length - (ends_with(path, length, ".gz") ? strlen(".gz") : 0),
                     extension);
}

tdm_status check_path(const char *path)
{
    if (!path || !*path)
        return tdm_fail(TDM_ERR_ARGUMENT, "the path is %s", path ? "empty" : "NULL");
    size_t length = strnlen(path, PATH_MAX);
    if (length == PATH_MAX)
        return tdm_fail(TDM_ERR_ARGUMENT, "the path %s has %d bytes or more", quoted(path).text,
                        PATH_MAX);

    while (length > 1 && strchr(" \t", path[length - 1]))
        length--;
    if (path[strspn(path, " \t")] == '|' || path[length - 1] == '|')
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "%s is a shell command, and none is ever run; pipe it through \"-\"",
                        quoted(path).text);
    return TDM_OK;
}

/* ---- Locations ---- */

static bool take_number(const char **text, int64_t *number)
{
    size_t length = strspn(*text, digits);
    bool fits = parse_integer(number, *text, length);
    *text += length;
    return fits;
}

static bool take_range(const char **text, range *r)
{
    *r = (range){0, -1};
    if (**text == ':') {
        ++*text;
        return true;
    }
    return take_number(text, &r->first) && *(*text)++ == ':' && take_number(text, &r->last) &&
           r->first <= r->last;
}

/* `text` is at the bracket. */
static bool take_ranges(file_location *l, const char *text)
{
    do {
        text++;
        if (l->range_count == 2 || !take_range(&text, &l->ranges[l->range_count++]))
            return false;
    } while (*text == ',');
    return strcmp(text, "]") == 0;
}

tdm_status parse_location(file_location *parsed, const char *text)
{
    TRY(check_path(text));
    size_t length = strlen(text);
    memcpy(parsed->path, text, length + 1);
    parsed->offset = -1;
    parsed->range_count = 0;

    /* A file's own name may end like either. */
    if (!strpbrk(text, ":[") || access(text, F_OK) == 0)
        return TDM_OK;

    char *bracket = strrchr(parsed->path, '[');
    if (bracket && text[length - 1] == ']') {
        if (!take_ranges(parsed, bracket))
            return tdm_fail(TDM_ERR_ARGUMENT,
                            "the range %s is not [first:last] or [first:last,first:last], with "
                            "first <= last",
                            quoted(bracket).text);
        *bracket = '\0';
    }

    char *colon = strrchr(parsed->path, ':');
    if (colon && colon[1] && !colon[1 + strspn(colon + 1, digits)]) {
        if (!parse_integer(&parsed->offset, colon + 1, strlen(colon + 1)))
            return tdm_fail(TDM_ERR_ARGUMENT, "the offset %s overflows 64 bits",
                            quoted(colon + 1).text);
        *colon = '\0';
    }
    return check_path(parsed->path);
}

/* ---- Specifiers ---- */

typedef struct specifier_word {
    const char *name;
    unsigned sets, clears;
    bool for_reading, for_writing;
} specifier_word;

/* Objects are not kept, so "o" has nothing to save, and the system reads ahead without "bg". */
static const specifier_word known_words[] = {
    {"ark", WORD_ARK, 0, true, true},
    {"scp", WORD_SCP, 0, true, true},
    {"t", WORD_TEXT, WORD_BINARY, true, true},
    {"b", WORD_BINARY, WORD_TEXT, true, true},
    {"p", WORD_PERMISSIVE, 0, true, true},
    {"np", 0, WORD_PERMISSIVE, true, false},
    {"s", WORD_SORTED, 0, true, false},
    {"ns", 0, WORD_SORTED, true, false},
    {"cs", WORD_CALLED_SORTED, 0, true, false},
    {"ncs", 0, WORD_CALLED_SORTED, true, false},
    {"o", 0, 0, true, false},
    {"no", 0, 0, true, false},
    {"bg", 0, 0, true, false},
    {"f", WORD_FLUSH, 0, false, true},
    {"nf", 0, WORD_FLUSH, false, true},
    {NULL, 0, 0, false, false},
};

/* Returns whether the word is known. */
static bool apply_word(unsigned *words, const char *name, size_t length, bool writes)
{
    for (const specifier_word *w = known_words; w->name; w++) {
        if (strlen(w->name) == length && memcmp(w->name, name, length) == 0) {
            bool out_of_order = w->sets == WORD_ARK && *words & WORD_SCP;
            *words = (*words & ~w->clears) | w->sets;
            return (writes ? w->for_writing : w->for_reading) && !out_of_order;
        }
    }
    return false;
}

tdm_status parse_specifier(unsigned *words, const char **rest, const char *text, bool writes)
{
    if (!text)
        return tdm_fail(TDM_ERR_ARGUMENT, "specifier is NULL");

    const char *colon = strchr(text, ':');
    bool is_sound = true;
    *words = 0;
    for (const char *name = text; colon && name < colon; name += strcspn(name, ",:") + 1)
        is_sound &= apply_word(words, name, strcspn(name, ",:"), writes);

    if (!(*words & (WORD_ARK | WORD_SCP))) {
        *words = has_extension(text, ".ark")   ? WORD_ARK
                 : has_extension(text, ".scp") ? WORD_SCP
                                               : 0;
        *rest = text;
        return TDM_OK;
    }
    *rest = colon + 1;
    if (is_sound && (writes || !(*words & WORD_ARK && *words & WORD_SCP)))
        return TDM_OK;
    return tdm_fail(TDM_ERR_ARGUMENT, "the specifier %s must begin with %s", quoted(text).text,
                    writes ? "ark, scp or ark,scp, and any of b, t, f, nf and p"
                           : "ark or scp, and any of s, cs, o, p, ns, ncs, no, np, bg, b and t");
}
