/* Reading one object, wherever it stands. */
#ifndef CORE_IO_LOAD_H
#define CORE_IO_LOAD_H

#include "core/io/formats.h"

/* Checks them, and fills in the defaults for NULL. */
tdm_status take_load_options(tdm_load_options *o, const tdm_load_options *given);

/* Passes blank lines and comments, but not Matrix Market's banner. Returns the next byte. */
int skip_to_object(source *s);

/* Of what comes next, or 0. */
tdm_file_format find_format(source *s);

typedef struct loading {
    request *r;
    source *source;
    const tdm_load_options *options;
    kaldi_place place;
    const file_location *where; /* for its ranges; may be NULL */
    bool is_alone;              /* in its file */
} loading;

/* `object` may be NULL, to pass over one. */
tdm_status load_next(tdm_object *object, const loading *l);

/* Opens the location's file, unless `l.source` is that already. */
tdm_status load_location(tdm_object *object, loading l, const char *text);

#endif
