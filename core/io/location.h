/* The names of files: paths, Kaldi's locations with offsets and ranges, and its specifiers. */
#ifndef CORE_IO_LOCATION_H
#define CORE_IO_LOCATION_H

#include "core/error.h"

#include <limits.h>

/* Whether the first `length` bytes end so, but for case. */
bool ends_with(const char *text, size_t length, const char *end);

/* The same for a path, but for any ".gz". */
bool has_extension(const char *path, const char *extension);

/* Refuses what is NULL, empty, too long or a command. */
tdm_status check_path(const char *path);

/* Inclusive. A `last` of -1 stands for the end. */
typedef struct range {
    int64_t first, last;
} range;

typedef struct file_location {
    char path[PATH_MAX];
    int64_t offset; /* -1 for a whole file */
    int range_count;
    range ranges[2];
} file_location;

tdm_status parse_location(file_location *parsed, const char *text);

/* The words of a specifier, as bits. */
enum {
    WORD_ARK = 1 << 0,
    WORD_SCP = 1 << 1,
    WORD_TEXT = 1 << 2,
    WORD_BINARY = 1 << 3,
    WORD_SORTED = 1 << 4,
    WORD_CALLED_SORTED = 1 << 5,
    WORD_PERMISSIVE = 1 << 6,
    WORD_FLUSH = 1 << 7,
};

/* `rest` is what follows the colon, or all of a plain location. The extension of that gives it
 * WORD_ARK or WORD_SCP. */
tdm_status parse_specifier(unsigned *words, const char **rest, const char *text, bool writes);

#endif
