/* Writing one object, wherever it is to stand. */
#ifndef CORE_IO_SAVE_H
#define CORE_IO_SAVE_H

#include "core/io/formats.h"

/* Fills in the defaults for NULL. */
tdm_status take_save_options(tdm_save_options *o, const tdm_save_options *given);

/* Gives the options a format by the path, if they have none, and checks that the rest suits it. */
tdm_status settle_format(tdm_save_options *options, const char *path);

typedef struct saving {
    request *r;
    const tdm_object *object;
    const tdm_save_options *options;
    kaldi_place place;
} saving;

/* To a sink that is open, or to a whole file. */
tdm_status save_next(sink *s, const saving *job);
tdm_status save_file(const char *path, const saving *job);

#endif
