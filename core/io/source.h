/* A file that is being read, and the messages that say where. It asks for no byte before that is
 * needed, so an object in a pipe is delivered as soon as it is whole. */
#ifndef CORE_IO_SOURCE_H
#define CORE_IO_SOURCE_H

#include "core/io/gzip.h"
#include "core/list.h"

enum { SOURCE_BUFFER = 64 << 10 };

/* All zero is closed. */
typedef struct source {
    char *name;
    int descriptor;
    gzip_file gzip;
    bool can_seek;
    int64_t size; /* -1 if it is not known */
    int64_t line; /* 0 likewise, and in binary data */

    unsigned char *buffer, *next, *end; /* a NUL lies at `end`, and seven bytes after it */
    int64_t end_offset;
    bool has_ended;
    char trouble[128]; /* that ended the file early */
} source;

/* Both accept a source that is open, or closed. */
tdm_status open_source(source *s, const char *path);
void close_source(source *s);

static inline int64_t offset_in(const source *s)
{
    return s->end_offset - (s->end - s->next);
}

tdm_status seek_source(source *s, int64_t offset, int64_t line);

/* TDM_ERR_FORMAT, with the name and the place. Trouble in reading takes precedence. */
tdm_status refuse_source(const source *s, const char *format, ...) TDM_PRINTF(2, 3);

/* These add the name, and the present place or an earlier one, to the latest error. */
tdm_status blame_source(const source *s, tdm_status status);
tdm_status blame_place(const source *s, int64_t offset, int64_t line, tdm_status status);

/* Whether what has been read is all that it seems, and not cut short by trouble. */
tdm_status check_source(const source *s);

/* Whether `count` bytes, at most SOURCE_BUFFER, could be brought to `next`. */
bool fill_source(source *s, size_t count);

/* A byte ahead, or EOF. */
static inline int peek_at(source *s, size_t distance)
{
    bool has_byte = (size_t)(s->end - s->next) > distance || fill_source(s, distance + 1);
    return has_byte ? s->next[distance] : EOF;
}

static inline int peek(source *s)
{
    return peek_at(s, 0);
}

bool sees_bytes(source *s, size_t distance, const char *bytes, size_t count);

/* These pass over what they ask for, if it comes next. */
bool take_bytes(source *s, const char *bytes, size_t count);

static inline bool take_text(source *s, const char *text)
{
    return take_bytes(s, text, strlen(text));
}

/* `what` is for the message, such as "the header". */
tdm_status read_bytes(source *s, void *to, size_t bytes, const char *what);

/* Refuses at once where the file's size tells that so many bytes do not follow. */
tdm_status check_promise(const source *s, size_t bytes, const char *what);

/* Replaces what the list holds. It grows only as the bytes arrive. */
tdm_status read_list(source *s, list *to, size_t bytes, const char *what);

#endif
