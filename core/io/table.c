#include "core/io/table.h"

#include "core/io/formats.h"
#include "core/text.h"

#include <search.h>
#include <stdlib.h>

/* ---- Keys ---- */

static bool continues_key(int c)
{
    return c > ' ' && c != 0x7F && c != 0xFF;
}

tdm_status check_key(const char *key)
{
    if (!key || !*key)
        return tdm_fail(TDM_ERR_ARGUMENT, "key is %s, but a table needs one",
                        key ? "empty" : "NULL");
    size_t length = 0;
    while (length < TDM_MAX_KEY_LENGTH && continues_key((unsigned char)key[length]))
        length++;
    if (key[length] || *key == '#')
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "the key %s must have at most %d bytes, no white space, control character "
                        "or byte 0xFF, and no # at its start",
                        quoted(key).text, TDM_MAX_KEY_LENGTH);
    return TDM_OK;
}

/* Lines of numbers alone are far more often a matrix that lacks its banner. */
bool sees_entry(source *s)
{
    size_t length = 0;
    bool is_number = true;
    for (; length < TDM_MAX_KEY_LENGTH && continues_key(peek_at(s, length)); length++)
        is_number &= strchr("0123456789+-.,eE", peek_at(s, length)) != NULL;

    size_t start = length;
    while (start < length + TDM_MAX_KEY_LENGTH && is_blank(peek_at(s, start)))
        start++;
    int first = peek_at(s, start);
    return length > 0 && start > length &&
           (sees_kaldi(s, start) || (!is_number && (is_digit(first) || first == '-')));
}

tdm_status read_key(source *s, table_key key)
{
    *key = '\0';
    while (skip_white_space(s) == '#') {
        skip_rest_of_line(s);
        if (peek(s) == '\0')
            return refuse_source(s, "a key begins with #, which marks a comment");
    }

    size_t length = 0;
    for (; length < TDM_MAX_KEY_LENGTH && continues_key(peek(s)); length++)
        key[length] = (char)*s->next++;
    key[length] = '\0';

    int c = peek(s);
    if (continues_key(c))
        return refuse_source(s, "the key %s has more than %d bytes", quoted(key).text,
                             TDM_MAX_KEY_LENGTH);
    if (!is_blank(c) && !ends_line(c))
        return refuse_source(
            s, "found the byte 0x%02X in a key, so this is no table, or a damaged one",
            (unsigned)c);
    s->next += is_blank(c);
    return check_source(s);
}

static tdm_status read_location(source *s, const char *key, char where[PATH_MAX])
{
    size_t length = 0;
    while (is_blank(peek(s)))
        s->next++;
    for (; length < PATH_MAX - 1 && !ends_line(peek(s)) && peek(s) != '\0'; length++)
        where[length] = (char)*s->next++;
    if (!ends_line(peek(s)))
        return refuse_source(s, "the location of %s %s", quoted(key).text,
                             peek(s) ? "is too long"
                                     : "has a NUL; is this an archive, and no scp?");

    while (length > 0 && is_blank(where[length - 1]))
        length--;
    where[length] = '\0';
    return length > 0 ? check_source(s)
                      : refuse_source(s, "the key %s has no location", quoted(key).text);
}

tdm_status read_script_line(source *s, table_key key, char where[PATH_MAX])
{
    tdm_status status = read_key(s, key);
    if (status == TDM_OK && *key)
        status = read_location(s, key, where);
    while (!ends_line(peek(s)))
        s->next++;
    return status;
}

/* ---- The index ---- */

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const index_entry *)a)->key, ((const index_entry *)b)->key);
}

const index_entry *find_key(const table_index *index, const char *key)
{
    index_entry *const *found =
        tfind(&(index_entry){.key = (char *)key}, &index->tree, compare_entries);
    return found ? *found : NULL;
}

/* An entry and its two strings are one allocation. */
tdm_status add_key(table_index *index, const source *s, const char *key, const char *location)
{
    if (find_key(index, key))
        return refuse_source(s, "the key %s is repeated", quoted(key).text);

    size_t key_size = strlen(key) + 1, location_size = strlen(location) + 1;
    index_entry *entry = malloc(sizeof *entry + key_size + location_size);
    if (entry) {
        char *strings = (char *)(entry + 1);
        *entry = (index_entry){memcpy(strings, key, key_size),
                               memcpy(strings + key_size, location, location_size), offset_in(s),
                               s->line};
        if (tsearch(entry, &index->tree, compare_entries))
            return TDM_OK;
    }
    free(entry);
    return tdm_fail(TDM_ERR_MEMORY, "out of host memory for a table's index");
}

tdm_status index_script(table_index *index, source *s)
{
    table_key key;
    char where[PATH_MAX];
    for (;;) {
        TRY(read_script_line(s, key, where));
        if (!*key)
            return TDM_OK;
        TRY(add_key(index, s, key, where));
    }
}

void free_index(table_index *index)
{
    tdestroy(index->tree, free);
    index->tree = NULL;
}
