/* A timeline in the Trace Event Format, a JSON array that Perfetto opens.
 *
 * The file is whole after every write. A run's first context empties it; the run's other contexts,
 * and its forked children's, add tracks of their own.
 */
#ifndef PLUGINS_PROFILE_TIMELINE_H
#define PLUGINS_PROFILE_TIMELINE_H

#include "plugins/profile/cost.h"

/* One record or transfer. Its texts outlast the timeline. */
typedef struct slice {
    const char *function, *label;
    const char *kind; /* the primitive, or the transfer */
    uint64_t number;  /* the record's, or 0 */
    cost work;
    size_t bytes_in_use;
    int64_t start, end; /* in nanoseconds, on the host's monotonic clock */
} slice;

typedef struct timeline timeline;

tdm_status timeline_open(timeline **opened, const char *path, const char *backend);

/* Slices come in order, and do not overlap. */
void timeline_add(timeline *t, const slice *s);

/* Writes all that is left. Returns 0, or the errno of the first write that failed. */
int timeline_finish(timeline *t);

/* Accepts NULL. */
void timeline_close(timeline *t);

#endif
