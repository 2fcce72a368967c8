#include "tests/files/tables.h"

static void close_reader(void *reader)
{
    tdm_reader_close(reader);
}

tdm_reader *opened(const char *specifier, const tdm_load_options *options)
{
    tdm_reader *reader = NULL;
    require_ok(tdm_reader_open(&reader, tested, specifier, options));
    return own_until_end(reader, close_reader);
}

static const tdm_object *next_object(tdm_reader *reader, const char **key)
{
    tdm_object object;
    require_ok(tdm_reader_next(&object, key, reader));
    return own_object(object);
}

table read_table(const char *specifier, const tdm_load_options *options)
{
    tdm_reader *reader = opened(specifier, options);
    for (table t = {0};; t.count++) {
        const char *key = NULL;
        const tdm_object *object = next_object(reader, &key);
        if (!object->kind)
            return t;
        require(t.count < MOST_ENTRIES, "%s has too many entries", specifier);
        t.keys[t.count] = formatted("%s", key);
        t.objects[t.count] = object;
    }
}

tdm_writer *writing(const char *specifier, const tdm_save_options *options)
{
    tdm_writer *writer = NULL;
    require_ok(tdm_writer_open(&writer, tested, specifier, options));
    return writer;
}

void write_table(const char *specifier, const tdm_save_options *options, table t)
{
    tdm_writer *writer = writing(specifier, options);
    for (int i = 0; i < t.count; i++)
        require_ok(tdm_writer_put(writer, t.keys[i], t.objects[i]));
    require_ok(tdm_writer_close(writer));
}

void require_table(const char *specifier, const char *description)
{
    table t = read_table(specifier, NULL);
    const char *seen = "";
    for (int i = 0; i < t.count; i++)
        seen = formatted("%s%s%s = %s", seen, i ? "; " : "", t.keys[i], described(t.objects[i]));
    require_text(seen, description);
}

const char *next_entry(tdm_reader *reader)
{
    const char *key = NULL;
    const tdm_object *object = next_object(reader, &key);
    return object->kind ? formatted("%s = %s", key, described(object)) : "none";
}

void require_next_fails(tdm_reader *reader, tdm_status expected, const char *words)
{
    tdm_object object = {0};
    require_failure(tdm_reader_next(&object, NULL, reader), expected, words);
    require(object.kind == 0, "a failure gives an object");
}

void require_finds(tdm_reader *reader, const char *key, const char *description)
{
    tdm_object object;
    require_ok(tdm_reader_find(&object, reader, key));
    require_text(described(own_object(object)), description);
}
