/* Goes through a table of features in chunks of frames, and holds one utterance at a time.
 *
 * An utterance is a matrix with a row for each frame. Its last fifth is held out from training.
 */
#ifndef EXAMPLES_UTTERANCES_H
#define EXAMPLES_UTTERANCES_H

#include <err.h>

#include <tandem/tandem.h>

#include "scalars.h"

enum { CHUNK = 64 };       /* frames, at most */
enum { LEAST_FRAMES = 5 }; /* so that a fifth is a frame */

struct table {
    tdm_context *ctx;
    const char *specifier;
    int64_t width; /* of a frame, or 0 until one has been read */
};

enum part { TRAINING, HELD_OUT };

struct pass {
    struct table *table;
    enum part part;
    tdm_reader *reader;
    tdm_object utterance;
    int64_t start, stop;   /* the chunk's frames */
    int64_t end;           /* of the part, in this utterance */
    int64_t used, skipped; /* utterances so far */
};

static struct pass begin_pass(struct table *table, enum part part)
{
    struct pass pass = {.table = table, .part = part};
    tdm_reader_open(&pass.reader, table->ctx, table->specifier,
                    TDM_LOADING(.kind = TDM_OBJECT_DENSE, .type = TDM_F32));
    return pass;
}

static void end_pass(struct pass *pass)
{
    tdm_object_free(&pass->utterance);
    tdm_reader_close(pass->reader);
}

static void check_features(struct table *table, const char *key, tdm_tensor frames)
{
    if (frames.rank != 2)
        errx(1, "%s: '%s' is not a matrix of features", table->specifier, key);
    if (table->width == 0)
        table->width = frames.shape[1];
    if (frames.shape[1] != table->width)
        errx(1, "%s: '%s' has %jd features in a frame, and earlier utterances have %jd",
             table->specifier, key, (intmax_t)frames.shape[1], (intmax_t)table->width);
    if (!is_finite(frames))
        errx(1, "%s: '%s' has a value that is not finite", table->specifier, key);
}

static bool next_utterance(struct pass *pass)
{
    for (;; pass->skipped++) {
        const char *key;
        tdm_object_free(&pass->utterance);
        tdm_reader_next(&pass->utterance, &key, pass->reader);
        if (!pass->utterance.kind)
            return false;

        tdm_tensor frames = pass->utterance.tensor;
        if (tdm_count(frames) == 0) /* Kaldi keeps no width for it */
            continue;
        check_features(pass->table, key, frames);
        if (frames.shape[0] >= LEAST_FRAMES) {
            pass->used++;
            return true;
        }
    }
}

/* No chunk has an utterance's first frame, as there is nothing to predict it from. */
static bool next_chunk(struct pass *pass)
{
    pass->start = pass->stop;
    if (pass->start == pass->end) {
        if (!next_utterance(pass))
            return false;
        int64_t length = pass->utterance.tensor.shape[0], split = length - length / 5;
        pass->start = pass->part == TRAINING ? 1 : split;
        pass->end = pass->part == TRAINING ? split : length;
    }
    pass->stop = pass->start + CHUNK < pass->end ? pass->start + CHUNK : pass->end;
    return true;
}

#endif
