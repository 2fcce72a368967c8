/* Reading many objects: in the order of their file, or by their keys. */
#include "core/io/load.h"
#include "core/io/table.h"
#include "core/runtime/recording.h"
#include "core/text.h"

#include <stdlib.h>

struct tdm_reader {
    uint64_t owner;
    tdm_load_options options;
    unsigned words;
    file_location where;
    source source;
    source target; /* of the latest location */
    table_key key;
    bool has_ended;
    kaldi_place place; /* of the next object without a key */

    table_index index;
    bool has_index;
    bool is_at_object; /* that of `key`, in a search of a pipe */
    table_key sought;  /* likewise */

    /* What lost the reader its place in the file. */
    tdm_status failure;
    char cause[MESSAGE_SIZE];
};

/* A command is not among these: a script of them would pass for an empty table. */
static bool is_unreadable(const tdm_reader *reader, tdm_status status)
{
    return reader->words & WORD_PERMISSIVE && (status == TDM_ERR_FORMAT || status == TDM_ERR_IO);
}

static tdm_status name_key(tdm_status status, const char *key)
{
    return status == TDM_OK
               ? TDM_OK
               : tdm_fail(status, "%s (at the key %s)", tdm_last_error(), quoted(key).text);
}

static tdm_status lose_place(tdm_reader *reader, tdm_status status)
{
    if (status == TDM_OK)
        return TDM_OK;
    reader->has_ended = true;
    if (reader->words & WORD_ARK && is_unreadable(reader, status))
        return TDM_OK;
    tdm_format(reader->cause, MESSAGE_SIZE, "%s", tdm_last_error());
    return reader->failure = status;
}

/* ---- Opening ---- */

static tdm_status start(tdm_reader *reader, const char *specifier, const tdm_load_options *options)
{
    const char *rest = NULL;
    file_location *where = &reader->where;
    source *s = &reader->source;
    TRY(take_load_options(&reader->options, options));
    TRY(parse_specifier(&reader->words, &rest, specifier, false));
    TRY(parse_location(where, rest));
    if (reader->words && where->range_count > 0)
        return tdm_fail(TDM_ERR_ARGUMENT, "the table %s cannot have a range", quoted(rest).text);

    TRY(open_source(s, where->path));
    TRY(where->offset > 0 ? seek_source(s, where->offset, 0) : begin_file(s));
    if (where->offset >= 0)
        reader->place = KALDI_IN_TABLE;
    else if (!reader->words && where->range_count == 0 && skip_to_object(s) != EOF &&
             !find_format(s) && sees_entry(s))
        reader->words = WORD_ARK;
    return check_source(s);
}

void tdm_reader_close(tdm_reader *reader)
{
    if (!reader)
        return;
    close_source(&reader->source);
    close_source(&reader->target);
    free_index(&reader->index);
    free(reader);
}

static tdm_status open_reader(tdm_reader **opened, const tdm_context *ctx, const char *specifier,
                              const tdm_load_options *options)
{
    if (!opened)
        return tdm_fail(TDM_ERR_ARGUMENT, "reader is NULL");
    tdm_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    reader->owner = ctx->serial;
    tdm_status status = start(reader, specifier, options);
    if (status == TDM_OK)
        *opened = reader;
    else
        tdm_reader_close(reader);
    return status;
}

tdm_status tdm_reader_open(tdm_reader **reader, tdm_context *ctx, const char *specifier,
                           const tdm_load_options *options)
{
    request r = {.function = __func__};
    if (reader)
        *reader = NULL;
    if (take_context(&r, ctx))
        r.status = open_reader(reader, ctx, specifier, options);
    return finish(&r);
}

bool tdm_reader_has_keys(const tdm_reader *reader)
{
    return reader && reader->words & (WORD_ARK | WORD_SCP);
}

static tdm_status take_reader(request *r, const tdm_reader *reader, const tdm_object *object)
{
    if (!reader)
        return tdm_fail(TDM_ERR_ARGUMENT, "reader is NULL");
    TRY(take_owner(r, "reader", reader->owner));
    if (!object)
        return tdm_fail(TDM_ERR_ARGUMENT, "object is NULL");
    TRY(check_not_recording(r->context, "load"));
    return reader->failure ? tdm_fail(reader->failure, "%s", reader->cause) : TDM_OK;
}

/* ---- In order ---- */

static loading entry_in(request *r, const tdm_reader *reader, source *s)
{
    return (loading){r, s, &reader->options, .place = KALDI_IN_TABLE};
}

/* A location with an offset or a range names one object. */
static tdm_status next_without_key(request *r, tdm_object *object, tdm_reader *reader)
{
    const file_location *where = &reader->where;
    source *s = &reader->source;
    if (where->offset < 0 && skip_to_object(s) == EOF) {
        reader->has_ended = true;
        return check_source(s);
    }
    reader->has_ended = where->offset >= 0 || where->range_count > 0;
    TRY(load_next(object, &(loading){r, s, &reader->options, reader->place, where,
                                     .is_alone = where->offset < 0 &&
                                                 (where->range_count > 0 || sees_market(s))}));
    reader->place = object->format == TDM_KALDI && !object->text ? KALDI_AFTER_BINARY : KALDI_FIRST;
    return TDM_OK;
}

/* `object` may be NULL, to pass over it. */
static tdm_status read_entry(request *r, tdm_object *object, tdm_reader *reader)
{
    const loading l = entry_in(r, reader, &reader->source);
    reader->is_at_object = false;
    return name_key(load_next(object, &l), reader->key);
}

static tdm_status reach_entry(tdm_reader *reader)
{
    if (!reader->is_at_object)
        TRY(read_key(&reader->source, reader->key));
    reader->is_at_object = *reader->key != '\0';
    reader->has_ended = !reader->is_at_object;
    return TDM_OK;
}

static tdm_status next_in_archive(request *r, tdm_object *object, tdm_reader *reader)
{
    TRY(reach_entry(reader));
    return reader->has_ended ? TDM_OK : read_entry(r, object, reader);
}

static tdm_status next_in_script(request *r, tdm_object *object, tdm_reader *reader)
{
    char where[PATH_MAX];
    source *s = &reader->source;
    tdm_status status = TDM_OK;
    do {
        status = read_script_line(s, reader->key, where);
        if (status != TDM_OK)
            return *s->trouble ? lose_place(reader, status) : status;
        if (!*reader->key)
            return TDM_OK;
        status = load_location(object, entry_in(r, reader, &reader->target), where);
    } while (is_unreadable(reader, status));
    return status == TDM_OK ? TDM_OK : blame_source(s, status);
}

static tdm_status next(request *r, tdm_object *object, tdm_reader *reader)
{
    if (reader->has_ended)
        return TDM_OK;
    if (reader->words & WORD_SCP)
        return next_in_script(r, object, reader);
    return lose_place(reader, reader->words & WORD_ARK ? next_in_archive(r, object, reader)
                                                       : next_without_key(r, object, reader));
}

tdm_status tdm_reader_next(tdm_object *object, const char **key, tdm_reader *reader)
{
    request r = {.function = __func__};
    tdm_object found = {0};
    r.status = take_reader(&r, reader, object);
    if (r.status == TDM_OK)
        r.status = next(&r, &found, reader);
    if (r.status == TDM_OK)
        *object = found;
    if (r.status == TDM_OK && key)
        *key = found.kind ? reader->key : "";
    return finish(&r);
}

/* ---- By key ---- */

/* Entries have no length, so each has to be read. */
static tdm_status index_archive(request *r, tdm_reader *reader, source *s)
{
    table_key key;
    const loading l = entry_in(r, reader, s);
    for (;;) {
        tdm_status status = read_key(s, key);
        if (status == TDM_OK && *key) {
            TRY(add_key(&reader->index, s, key, ""));
            status = name_key(load_next(NULL, &l), key);
        }
        if (status != TDM_OK || !*key)
            return is_unreadable(reader, status) ? TDM_OK : status;
    }
}

/* On the file opened anew, so that reading in order keeps its place. */
static tdm_status make_index(request *r, tdm_reader *reader)
{
    const file_location *where = &reader->where;
    source *s = &reader->source;
    if (s->can_seek) {
        s = &reader->target;
        TRY(open_source(s, where->path));
        TRY(where->offset > 0 ? seek_source(s, where->offset, 0) : begin_file(s));
    } else if (*reader->key) {
        return tdm_fail(TDM_ERR_ARGUMENT, "%s cannot go back to its first line",
                        printable(s->name).text);
    }
    tdm_status status =
        reader->words & WORD_SCP ? index_script(&reader->index, s) : index_archive(r, reader, s);
    reader->has_index = status == TDM_OK;
    if (status != TDM_OK)
        free_index(&reader->index);
    return s->can_seek ? status : lose_place(reader, status);
}

static tdm_status find_by_index(request *r, tdm_object *object, tdm_reader *reader, const char *key)
{
    if (!reader->has_index)
        TRY(make_index(r, reader));
    const index_entry *entry = find_key(&reader->index, key);
    if (!entry)
        return TDM_OK;

    const loading l = entry_in(r, reader, &reader->target);
    tdm_status status = TDM_OK;
    if (reader->words & WORD_SCP) {
        status = load_location(object, l, entry->location);
        if (status != TDM_OK)
            status = blame_place(&reader->source, entry->offset, entry->line, status);
    } else {
        TRY(seek_source(l.source, entry->offset, entry->line));
        status = load_next(object, &l);
    }
    return is_unreadable(reader, status) ? TDM_OK : name_key(status, key);
}

static tdm_status find_ahead(request *r, tdm_object *object, tdm_reader *reader, const char *key)
{
    table_key before;
    while (!reader->has_ended) {
        bool is_new = !reader->is_at_object;
        memcpy(before, reader->key, sizeof before);
        TRY(reach_entry(reader));
        if (is_new && !reader->has_ended && strcmp(before, reader->key) >= 0)
            return refuse_source(&reader->source,
                                 "the key %s follows %s, in a table that should be sorted",
                                 quoted(reader->key).text, quoted(before).text);
        int order = strcmp(reader->key, key);
        if (reader->has_ended || order > 0)
            break;
        TRY(read_entry(r, order == 0 ? object : NULL, reader));
        if (order == 0)
            break;
    }
    return TDM_OK;
}

static tdm_status find(request *r, tdm_object *object, tdm_reader *reader, const char *key)
{
    const unsigned both_sorted = WORD_SORTED | WORD_CALLED_SORTED;
    const char *name = reader->source.name;
    TRY(check_key(key));
    if (!tdm_reader_has_keys(reader))
        return tdm_fail(TDM_ERR_ARGUMENT, "%s is no table, and has no keys", printable(name).text);
    if (reader->source.can_seek || reader->words & WORD_SCP)
        return find_by_index(r, object, reader, key);

    if ((reader->words & both_sorted) != both_sorted)
        return tdm_fail(TDM_ERR_ARGUMENT, "%s cannot seek, so finding a key needs \"ark,s,cs:\"",
                        printable(name).text);
    if (strcmp(key, reader->sought) <= 0)
        return tdm_fail(TDM_ERR_ARGUMENT, "%s cannot seek, so keys must rise, but %s follows %s",
                        printable(name).text, quoted(key).text, quoted(reader->sought).text);
    memcpy(reader->sought, key, strlen(key) + 1);
    return lose_place(reader, find_ahead(r, object, reader, reader->sought));
}

tdm_status tdm_reader_find(tdm_object *object, tdm_reader *reader, const char *key)
{
    request r = {.function = __func__};
    tdm_object found = {0};
    r.status = take_reader(&r, reader, object);
    if (r.status == TDM_OK)
        r.status = find(&r, &found, reader, key);
    if (r.status == TDM_OK)
        *object = found;
    return finish(&r);
}
