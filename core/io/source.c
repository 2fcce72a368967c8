#include "core/io/source.h"

#include "core/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_READ = 1 << 20 };

void close_source(source *s)
{
    if (s->gzip)
        zlib.close(s->gzip);
    if (s->name && s->descriptor >= 0)
        close(s->descriptor);
    free(s->name);
    free(s->buffer);
    *s = (source){0};
}

static tdm_status start_reading(source *s, const char *path)
{
    bool is_input = strcmp(path, "-") == 0;
    s->descriptor = -1;
    s->name = strdup(is_input ? "standard input" : path);
    s->buffer = s->next = s->end = calloc(SOURCE_BUFFER + sizeof(uint64_t), 1);
    if (!s->name || !s->buffer)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");

    struct stat about;
    s->descriptor =
        is_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (s->descriptor < 0 || fstat(s->descriptor, &about) != 0)
        return tdm_fail(TDM_ERR_IO, "%s: %s", printable(s->name).text, strerror(errno));
    if (S_ISDIR(about.st_mode))
        return tdm_fail(TDM_ERR_IO, "%s: %s", printable(s->name).text, strerror(EISDIR));

    s->line = 1;
    s->can_seek = S_ISREG(about.st_mode) && !is_input;
    s->size = s->can_seek && !is_gzip(path) ? about.st_size : -1;
    return is_gzip(path) ? open_gzip(&s->gzip, path, s->descriptor, "rb") : TDM_OK;
}

tdm_status open_source(source *s, const char *path)
{
    close_source(s);
    tdm_status status = start_reading(s, path);
    if (status != TDM_OK)
        close_source(s);
    return status;
}

/* ---- Messages ---- */

tdm_status blame_place(const source *s, int64_t offset, int64_t line, tdm_status status)
{
    return tdm_fail(status, "%s, %s %" PRId64 ": %s", printable(s->name).text,
                    line > 0 ? "line" : "byte", line > 0 ? line : offset, tdm_last_error());
}

tdm_status blame_source(const source *s, tdm_status status)
{
    return blame_place(s, offset_in(s), s->line, status);
}

tdm_status check_source(const source *s)
{
    if (!*s->trouble)
        return TDM_OK;
    tdm_status status = s->gzip ? gzip_status(s->gzip) : TDM_ERR_IO;
    return blame_source(s, tdm_fail(status, "%s", s->trouble));
}

tdm_status refuse_source(const source *s, const char *format, ...)
{
    TRY(check_source(s));
    char cause[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_text(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return blame_source(s, tdm_fail(TDM_ERR_FORMAT, "%s", cause));
}

/* ---- Bytes ---- */

static void hold(source *s, size_t bytes)
{
    s->next = s->buffer;
    s->end = s->buffer + bytes;
    *s->end = '\0';
}

/* Returns how many came, which is 0 only at the end. */
static size_t read_some(source *s, void *to, size_t bytes)
{
    if (s->has_ended)
        return 0;
    ssize_t count = 0;
    unsigned wanted = bytes < LONGEST_READ ? (unsigned)bytes : LONGEST_READ;
    do
        count = s->gzip ? zlib.read(s->gzip, to, wanted) : read(s->descriptor, to, wanted);
    while (count < 0 && !s->gzip && errno == EINTR);

    if (count > 0) {
        s->end_offset += count;
        return count;
    }
    const char *trouble = s->gzip ? gzip_trouble(s->gzip) : count < 0 ? strerror(errno) : NULL;
    if (trouble)
        tdm_format(s->trouble, sizeof s->trouble, "cannot %s: %s", s->gzip ? "decompress" : "read",
                   trouble);
    s->has_ended = true;
    return 0;
}

bool fill_source(source *s, size_t count)
{
    size_t held = s->end - s->next;
    memmove(s->buffer, s->next, held);
    while (held < count && !s->has_ended)
        held += read_some(s, s->buffer + held, SOURCE_BUFFER - held);
    hold(s, held);
    return held >= count;
}

tdm_status seek_source(source *s, int64_t offset, int64_t line)
{
    const char *name = s->name;
    if (!s->can_seek)
        return tdm_fail(TDM_ERR_IO, "%s: cannot seek to byte %" PRId64 ", as in a pipe",
                        printable(name).text, offset);
    if (s->size >= 0 && offset > s->size)
        return tdm_fail(TDM_ERR_FORMAT, "%s: byte %" PRId64 " is past the end, at %" PRId64,
                        printable(name).text, offset, s->size);

    s->line = line;
    if (offset <= s->end_offset && s->end_offset - offset <= s->end - s->buffer) {
        s->next = s->end - (s->end_offset - offset);
        return TDM_OK;
    }
    if ((s->gzip ? zlib.seek(s->gzip, offset, SEEK_SET) : lseek(s->descriptor, offset, SEEK_SET)) <
        0)
        return tdm_fail(TDM_ERR_IO, "%s: cannot seek to byte %" PRId64, printable(name).text,
                        offset);
    hold(s, 0);
    s->end_offset = offset;
    s->has_ended = false;
    *s->trouble = '\0';
    return TDM_OK;
}

bool sees_bytes(source *s, size_t distance, const char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (peek_at(s, distance + i) != (unsigned char)bytes[i])
            return false;
    return true;
}

bool take_bytes(source *s, const char *bytes, size_t count)
{
    bool is_there = sees_bytes(s, 0, bytes, count);
    s->next += is_there ? count : 0;
    return is_there;
}

tdm_status read_bytes(source *s, void *to, size_t bytes, const char *what)
{
    for (size_t done = 0, count = 0; done < bytes; done += count) {
        if (s->next == s->end && bytes - done >= SOURCE_BUFFER) {
            s->next = s->end = s->buffer;
            count = read_some(s, (char *)to + done, bytes - done);
        } else {
            count = peek(s) == EOF ? 0 : s->end - s->next;
            count = count < bytes - done ? count : bytes - done;
            memcpy((char *)to + done, s->next, count);
            s->next += count;
        }
        if (count == 0)
            return refuse_source(s, "the file ends within %s", what);
    }
    return TDM_OK;
}

tdm_status check_promise(const source *s, size_t bytes, const char *what)
{
    int64_t left = s->size - offset_in(s);
    if (s->size >= 0 && left >= 0 && bytes > (size_t)left)
        return refuse_source(s, "the file ends after %" PRId64 " of the %zu bytes of %s", left,
                             bytes, what);
    return TDM_OK;
}

tdm_status read_list(source *s, list *to, size_t bytes, const char *what)
{
    TRY(check_promise(s, bytes, what));
    TRY(resize_list(to, 0));
    for (size_t done = 0; done < bytes; done = to->bytes) {
        size_t count = bytes - done < LONGEST_READ ? bytes - done : LONGEST_READ;
        TRY(resize_list(to, done + count));
        TRY(read_bytes(s, (char *)to->data + done, count, what));
    }
    return TDM_OK;
}
