/* Writing many objects: one after another, into an archive, or to the files that an scp lists. */
#include "core/io/save.h"
#include "core/io/table.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>

struct tdm_writer {
    uint64_t owner;
    tdm_save_options options;
    unsigned words;
    sink objects;
    sink script;       /* of the archive's offsets */
    table_index files; /* where an scp alone is given */
    bool is_torn;      /* part of an object has been written */
};

/* ---- Opening ---- */

static tdm_status read_files(tdm_writer *writer, const char *path)
{
    source s = {0};
    TRY(open_source(&s, path));
    tdm_status status = begin_file(&s);
    if (status == TDM_OK)
        status = index_script(&writer->files, &s);
    close_source(&s);
    return status;
}

static bool fits_on_a_line(const char *path)
{
    for (const char *c = path; *c; c++)
        if ((unsigned char)*c < ' ')
            return false;
    return *path != ' ';
}

static tdm_status open_with_script(tdm_writer *writer, const char *paths)
{
    char archive[PATH_MAX];
    const char *comma = strchr(paths, ',');
    if (!comma)
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "ark,scp needs two paths with a comma between, and has %s",
                        quoted(paths).text);
    tdm_format(archive, PATH_MAX, "%.*s", (int)(comma - paths), paths);
    if (!fits_on_a_line(archive))
        return tdm_fail(TDM_ERR_ARGUMENT, "the scp cannot name the archive %s",
                        quoted(archive).text);

    TRY(open_sink(&writer->objects, archive));
    if (!*writer->objects.temporary || writer->objects.gzip)
        return tdm_fail(TDM_ERR_ARGUMENT, "%s is no plain file, so it has no offsets for an scp",
                        printable(writer->objects.name).text);
    TRY(open_sink(&writer->script, comma + 1));
    if (share_target(&writer->objects, &writer->script))
        return tdm_fail(TDM_ERR_ARGUMENT, "the archive and the scp in %s are one file",
                        quoted(paths).text);
    return TDM_OK;
}

static tdm_status start(tdm_writer *writer, const char *specifier, const tdm_save_options *options)
{
    tdm_save_options *o = &writer->options;
    const char *rest = NULL;
    TRY(take_save_options(o, options));
    TRY(parse_specifier(&writer->words, &rest, specifier, true));
    unsigned words = writer->words;
    if (words && o->format && o->format != TDM_KALDI)
        return tdm_fail(TDM_ERR_ARGUMENT, "a table's format can only be TDM_KALDI");
    o->format = words ? TDM_KALDI : o->format;
    o->text = words & WORD_TEXT || (o->text && !(words & WORD_BINARY));
    TRY(settle_format(o, rest));

    if (!(words & WORD_SCP))
        return open_sink(&writer->objects, rest);
    if (rest == specifier)
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "an scp holds no objects; write it with \"ark,scp:ARCHIVE,%s\"",
                        printable(rest).text);
    return words & WORD_ARK ? open_with_script(writer, rest) : read_files(writer, rest);
}

void tdm_writer_abandon(tdm_writer *writer)
{
    if (!writer)
        return;
    close_sink(&writer->objects);
    close_sink(&writer->script);
    free_index(&writer->files);
    free(writer);
}

static tdm_status open_writer(tdm_writer **opened, const tdm_context *ctx, const char *specifier,
                              const tdm_save_options *options)
{
    if (!opened)
        return tdm_fail(TDM_ERR_ARGUMENT, "writer is NULL");
    tdm_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    writer->owner = ctx->serial;
    tdm_status status = start(writer, specifier, options);
    if (status == TDM_OK)
        *opened = writer;
    else
        tdm_writer_abandon(writer);
    return status;
}

tdm_status tdm_writer_open(tdm_writer **writer, tdm_context *ctx, const char *specifier,
                           const tdm_save_options *options)
{
    request r = {.function = __func__};
    if (writer)
        *writer = NULL;
    if (take_context(&r, ctx))
        r.status = open_writer(writer, ctx, specifier, options);
    return finish(&r);
}

bool tdm_writer_has_keys(const tdm_writer *writer)
{
    return writer && writer->words;
}

/* ---- Writing ---- */

static tdm_status check_whole(const tdm_writer *writer)
{
    TRY(check_sink(&writer->objects));
    TRY(check_sink(&writer->script));
    if (writer->is_torn)
        return tdm_fail(TDM_ERR_IO, "%s: an earlier object failed after its first bytes",
                        printable(writer->objects.name).text);
    return TDM_OK;
}

static tdm_status put_in_own_file(const tdm_writer *writer, const char *key, const saving *job)
{
    const index_entry *entry = find_key(&writer->files, key);
    if (!entry)
        return writer->words & WORD_PERMISSIVE
                   ? TDM_OK
                   : tdm_fail(TDM_ERR_ARGUMENT, "the scp has no key %s", quoted(key).text);

    file_location where;
    TRY(parse_location(&where, entry->location));
    if (where.offset >= 0 || where.range_count > 0)
        return tdm_fail(TDM_ERR_ARGUMENT, "%s is only part of a file, and cannot be written",
                        printable(entry->location).text);
    return save_file(where.path, job);
}

static tdm_status put_in_sequence(tdm_writer *writer, const char *key, const saving *job)
{
    sink *s = &writer->objects;
    int64_t start = s->offset;
    s->key = writer->words ? key : NULL;
    tdm_status status = save_next(s, job);
    s->key = NULL;
    writer->is_torn = status != TDM_OK && s->offset != start;
    TRY(status);

    if (writer->words & WORD_SCP) {
        writer->script.key = key;
        put_text(&writer->script, s->name);
        put_format(&writer->script, ":%" PRId64 "\n", start + (int64_t)strlen(key) + 1);
    }
    if (writer->words & WORD_FLUSH) {
        TRY(flush_sink(s));
        TRY(flush_sink(&writer->script));
    }
    return check_whole(writer);
}

static tdm_status put(request *r, tdm_writer *writer, const char *key, const tdm_object *object)
{
    if (!writer)
        return tdm_fail(TDM_ERR_ARGUMENT, "writer is NULL");
    TRY(take_owner(r, "writer", writer->owner));
    TRY(check_whole(writer));

    saving job = {r, object, &writer->options, KALDI_IN_TABLE};
    if (writer->words) {
        TRY(check_key(key));
        return writer->words & WORD_ARK ? put_in_sequence(writer, key, &job)
                                        : put_in_own_file(writer, key, &job);
    }
    if (key && *key)
        return tdm_fail(TDM_ERR_ARGUMENT, "%s is no table, and has no place for the key %s",
                        printable(writer->objects.name).text, quoted(key).text);
    bool is_first = writer->objects.offset == 0;
    if (!is_first && writer->options.format == TDM_MATRIX_MARKET)
        return tdm_fail(TDM_ERR_ARGUMENT, "a Matrix Market file holds only one matrix");
    job.place = is_first ? KALDI_FIRST : KALDI_AFTER_BINARY;
    return put_in_sequence(writer, "", &job);
}

tdm_status tdm_writer_put(tdm_writer *writer, const char *key, const tdm_object *object)
{
    request r = {.function = __func__};
    r.status = put(&r, writer, key, object);
    return finish(&r);
}

/* Neither file takes its name until both are on the disk. */
static tdm_status commit(tdm_writer *writer)
{
    TRY(check_whole(writer));
    TRY(seal_sink(&writer->script));
    TRY(commit_sink(&writer->objects));
    return commit_sink(&writer->script);
}

tdm_status tdm_writer_close(tdm_writer *writer)
{
    if (!writer)
        return TDM_OK;
    request r = {.function = __func__, .status = commit(writer), .owner = writer->owner};
    tdm_writer_abandon(writer);
    return finish(&r);
}
