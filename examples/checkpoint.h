/* Named matrices and vectors, kept in a Kaldi archive. */
#ifndef EXAMPLES_CHECKPOINT_H
#define EXAMPLES_CHECKPOINT_H

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include <tandem/tandem.h>

enum { MOST_ENTRIES = 16 };

struct checkpoint {
    tdm_context *ctx;
    const char *path;
    int count;
    struct {
        char key[32];
        tdm_tensor tensor;
    } entries[MOST_ENTRIES];
};

static void add_entry(struct checkpoint *c, const char *key, tdm_tensor tensor)
{
    snprintf(c->entries[c->count].key, sizeof c->entries->key, "%s", key);
    c->entries[c->count++].tensor = tensor;
}

struct text {
    char chars[PATH_MAX + sizeof "ark:"];
};

static struct text specifier_of(const struct checkpoint *c)
{
    struct text specifier;
    snprintf(specifier.chars, sizeof specifier.chars, "ark:%s", c->path);
    return specifier;
}

static struct text shape_of(tdm_tensor t)
{
    struct text shape;
    snprintf(shape.chars, sizeof shape.chars, t.rank == 2 ? "%jd x %jd" : "%jd long",
             (intmax_t)t.shape[0], (intmax_t)t.shape[1]);
    return shape;
}

/* The old file stays whole until the new one is. */
static void save_checkpoint(const struct checkpoint *c)
{
    tdm_writer *writer;
    tdm_writer_open(&writer, c->ctx, specifier_of(c).chars, NULL);
    for (int i = 0; i < c->count; i++)
        tdm_writer_put(writer, c->entries[i].key,
                       &(tdm_object){.kind = TDM_OBJECT_DENSE, .tensor = c->entries[i].tensor});
    tdm_writer_close(writer);
}

static void restore_checkpoint(const struct checkpoint *c)
{
    tdm_reader *reader;
    tdm_reader_open(&reader, c->ctx, specifier_of(c).chars, TDM_LOADING(.kind = TDM_OBJECT_DENSE));
    for (int i = 0; i < c->count; i++) {
        const char *key = c->entries[i].key;
        tdm_object saved;
        tdm_reader_find(&saved, reader, key);
        if (!saved.kind)
            errx(1, "%s is not a checkpoint of this network: it has no '%s'", c->path, key);

        struct text has = shape_of(saved.tensor), needs = shape_of(c->entries[i].tensor);
        if (strcmp(has.chars, needs.chars) != 0)
            errx(1, "%s is a checkpoint of another shape: its '%s' is %s, not %s", c->path, key,
                 has.chars, needs.chars);
        tdm_copy(c->entries[i].tensor, saved.tensor);
        tdm_object_free(&saved);
    }
    tdm_reader_close(reader);
}

#endif
