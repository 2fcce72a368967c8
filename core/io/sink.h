/* A file that is being written. It has a temporary name until it is whole. Writing cannot fail on
 * the spot: the first trouble is kept for check_sink(). */
#ifndef CORE_IO_SINK_H
#define CORE_IO_SINK_H

#include "core/io/gzip.h"

#include <limits.h>

/* All zero is closed. */
typedef struct sink {
    char name[PATH_MAX];
    char target[PATH_MAX], temporary[PATH_MAX]; /* both empty for a pipe or a device */
    FILE *file;
    gzip_file gzip;
    int64_t offset;
    const char *key;   /* goes before the next bytes, so that a refused object leaves no trace */
    tdm_status status; /* of the trouble */
    char trouble[128];
} sink;

tdm_status open_sink(sink *s, const char *path);

/* Whether two open sinks would take the same name, however their paths spell it. */
bool share_target(const sink *a, const sink *b);

void put_bytes(sink *s, const void *data, size_t bytes);
void put_text(sink *s, const char *text);

/* Of up to a few numbers. */
void put_format(sink *s, const char *format, ...) TDM_PRINTF(2, 3);

/* With the digits that bring a TDM_F32 or a TDM_F64 back. */
void put_real(sink *s, double value, tdm_dtype type);

tdm_status check_sink(const sink *s);
tdm_status flush_sink(sink *s);

/* Brings all to the disk, and then gives it its name. Both accept a sink that is closed. */
tdm_status seal_sink(sink *s);
tdm_status commit_sink(sink *s);

/* Removes what was not committed. */
void close_sink(sink *s);

#endif
