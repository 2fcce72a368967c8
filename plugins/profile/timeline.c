#include "plugins/profile/timeline.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#include "plugins/common/text.h"

enum { BUFFER_BYTES = 1 << 16 };

static const char trailer[] = "\n]\n";

/* The file's first event, which tells this run's file from an earlier one's. */
static char header[128];
static locale_t utf8;

struct timeline {
    int file;
    int error;
    const char *backend;
    pid_t process;
    int track;    /* of calls; the next is that of regions */
    slice region; /* the latest run of slices that have one label */
    size_t bytes_in_use;
    text event;
    size_t length;
    char buffer[BUFFER_BYTES + sizeof trailer];
};

__attribute__((constructor)) static void begin_run(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(header, sizeof header,
             "[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,"
             "\"args\":{\"name\":\"Tandem\",\"run\":\"%jd.%09ld\"}}",
             (int)getpid(), (intmax_t)now.tv_sec, now.tv_nsec);
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* ---- The file ---- */

static bool write_at(int file, const char *bytes, size_t length, off_t offset)
{
    for (ssize_t written; length > 0; bytes += written, length -= written, offset += written)
        if ((written = pwrite(file, bytes, length, offset)) <= 0)
            return false;
    return true;
}

/* Returns where the next event goes, or -1. */
static off_t find_end(int file)
{
    char start[sizeof header];
    size_t length = strlen(header);
    if (pread(file, start, length, 0) == (ssize_t)length && memcmp(start, header, length) == 0)
        return lseek(file, -(off_t)strlen(trailer), SEEK_END);
    return ftruncate(file, 0) == 0 && write_at(file, header, length, 0) ? (off_t)length : -1;
}

static void flush(timeline *t)
{
    size_t length = t->length + strlen(trailer);
    memcpy(t->buffer + t->length, trailer, sizeof trailer);
    t->length = 0;
    if (t->error || t->process != getpid())
        return;

    flock(t->file, LOCK_EX);
    off_t end = find_end(t->file);
    if (end < 0 || !write_at(t->file, t->buffer, length, end))
        t->error = errno;
    flock(t->file, LOCK_UN);
}

/* ---- Events ---- */

/* A byte that is not UTF-8 would make the whole file invalid. */
static void say_string(text *t, const char *string)
{
    locale_t outer = uselocale(utf8);
    say(t, "\"");
    for (size_t length; *string; string += length) {
        wchar_t c = 0;
        length = mbrtowc(&c, string, strnlen(string, MB_CUR_MAX), &(mbstate_t){0});
        if (length > MB_CUR_MAX || c < ' ' || c > 0x10FFFF) {
            say(t, u8"\uFFFD");
            length = 1;
        } else {
            say(t, "%s%.*s", c == '"' || c == '\\' ? "\\" : "", (int)length, string);
        }
    }
    say(t, "\"");
    uselocale(outer);
}

static void say_microseconds(text *t, const char *key, int64_t nanoseconds)
{
    say(t, ",\"%s\":%" PRId64 ".%03" PRId64, key, nanoseconds / 1000, nanoseconds % 1000);
}

static text *begin_event(timeline *t, char phase, int track, const char *name)
{
    t->event.length = 0;
    say(&t->event, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,\"name\":", phase, (int)t->process,
        track);
    say_string(&t->event, name);
    return &t->event;
}

static void end_event(timeline *t)
{
    say(&t->event, "}");
    if (t->length + t->event.length > BUFFER_BYTES)
        flush(t);
    memcpy(t->buffer + t->length, t->event.bytes, t->event.length);
    t->length += t->event.length;
}

static text *begin_span(timeline *t, int track, const char *name, const slice *s)
{
    text *event = begin_event(t, 'X', track, name);
    say_microseconds(event, "ts", s->start);
    say_microseconds(event, "dur", s->end - s->start);
    return event;
}

typedef struct title {
    char words[128];
} title;

/* Perfetto joins counters that have one name, so each has the number of its context. */
static title title_of(const timeline *t, const char *contents)
{
    title made;
    snprintf(made.words, sizeof made.words, "%s %d: %s", t->backend, t->track / 2 + 1, contents);
    return made;
}

static void name_track(timeline *t, int track, const char *contents)
{
    text *event = begin_event(t, 'M', track, "thread_name");
    say(event, ",\"args\":{\"name\":");
    say_string(event, title_of(t, contents).words);
    say(event, "}");
    end_event(t);
}

static void add_call(timeline *t, const slice *s)
{
    text *event = begin_span(t, t->track, s->function, s);
    say(event,
        ",\"cat\":\"%s\",\"args\":{\"call\":%" PRIu64 ",\"bytes\":%.0f,\"flops\":%.0f,\"label\":",
        s->kind, s->number, s->work.bytes, s->work.flops);
    say_string(event, s->label);
    say(event, "}");
    end_event(t);
}

static void add_memory(timeline *t, const slice *s)
{
    text *event = begin_event(t, 'C', t->track, title_of(t, "memory").words);
    say_microseconds(event, "ts", s->start);
    say(event, ",\"args\":{\"bytes\":%zu}", s->bytes_in_use);
    end_event(t);
    t->bytes_in_use = s->bytes_in_use;
}

static void end_region(timeline *t)
{
    if (*t->region.label) {
        begin_span(t, t->track + 1, t->region.label, &t->region);
        end_event(t);
    }
    t->region.label = "";
}

void timeline_add(timeline *t, const slice *s)
{
    if (strcmp(s->label, t->region.label) != 0) {
        end_region(t);
        t->region = *s;
    }
    t->region.end = s->end;
    if (s->bytes_in_use != t->bytes_in_use)
        add_memory(t, s);
    add_call(t, s);
}

int timeline_finish(timeline *t)
{
    end_region(t);
    flush(t);
    return t->error;
}

tdm_status timeline_open(timeline **opened, const char *path, const char *backend)
{
    static atomic_int tracks = 1;
    timeline *t = calloc(1, sizeof *t);
    if (!t)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    t->backend = backend;
    t->process = getpid();
    t->track = atomic_fetch_add(&tracks, 2);
    t->region.label = "";
    t->file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    t->error = t->file < 0 ? errno : 0;

    name_track(t, t->track, "calls");
    name_track(t, t->track + 1, "regions");
    flush(t);
    int error = t->error;
    if (error == 0) {
        *opened = t;
        return TDM_OK;
    }
    timeline_close(t);
    return tdm_fail(TDM_ERR_IO, "cannot write the timeline %s: %s", path,
                    error == EINVAL ? "it is not a regular file" : strerror(error));
}

void timeline_close(timeline *t)
{
    if (t && t->file >= 0)
        close(t->file);
    free(t);
}
