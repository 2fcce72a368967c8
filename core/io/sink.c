#include "core/io/sink.h"

#include "core/io/location.h"
#include "core/text.h"

#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_WRITE = 1 << 30, MOST_LINKS = 40 };

static void note_trouble(sink *s, tdm_status status, const char *cause)
{
    if (s->status != TDM_OK)
        return;
    s->status = status;
    tdm_format(s->trouble, sizeof s->trouble, "%s", cause ? cause : strerror(errno));
}

static void note_errno(sink *s)
{
    note_trouble(s, errno == ENOMEM ? TDM_ERR_MEMORY : TDM_ERR_IO, NULL);
}

tdm_status check_sink(const sink *s)
{
    if (s->status == TDM_OK)
        return TDM_OK;
    return tdm_fail(s->status, "%s: cannot write: %s", printable(s->name).text, s->trouble);
}

/* ---- Opening ---- */

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Links stay links. realpath() would not do, since the last may lead to no file yet. */
static bool find_target(sink *s)
{
    char link[PATH_MAX];
    memcpy(s->target, s->name, PATH_MAX);
    for (int hops = 0; hops < MOST_LINKS; hops++) {
        int length = (int)readlink(s->target, link, sizeof link);
        if (length < 0)
            return true;
        int kept = *link == '/' ? 0 : folder_length(s->target);
        errno = ENAMETOOLONG;
        if (kept + length >= PATH_MAX)
            return false;
        tdm_format(s->target + kept, PATH_MAX - kept, "%.*s", length, link);
    }
    errno = ELOOP;
    return false;
}

/* Beside the target, since a rename cannot leave its file system. Returns as open() does. */
static int create_temporary(sink *s, mode_t mode)
{
    static atomic_uint serial;
    int folder = folder_length(s->target), descriptor = -1;
    do {
        int length = tdm_format(s->temporary, PATH_MAX, "%.*s.tandem-%ld-%u", folder, s->target,
                                (long)getpid(), serial++);
        errno = ENAMETOOLONG;
        if (length < PATH_MAX)
            descriptor = open(s->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (descriptor < 0 && errno == EEXIST);

    if (descriptor < 0)
        *s->temporary = '\0';
    return descriptor;
}

/* The file keeps its permissions, and its group and owner as far as the system allows. */
static int create_successor(sink *s, const struct stat *old)
{
    if (!find_target(s) || faccessat(AT_FDCWD, s->target, W_OK, AT_EACCESS) != 0)
        return -1;
    int descriptor = create_temporary(s, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return -1;
    bool keeps_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                       fchown(descriptor, (uid_t)-1, old->st_gid) == 0;

    /* Another group gets no more than everyone had. */
    mode_t mode = old->st_mode & ACCESSPERMS;
    fchmod(descriptor, keeps_group ? mode : mode & (~S_IRWXG | (mode & S_IRWXO) << 3));
    return descriptor;
}

/* Such a path leads to whatever the shell has opened, which is not ours to replace. */
static bool names_descriptor(const char *path)
{
    return strcmp(path, "/dev/stdout") == 0 || strcmp(path, "/dev/stderr") == 0 ||
           strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

static int create_file(sink *s)
{
    struct stat old;
    if (stat(s->name, &old) != 0)
        return errno == ENOENT && find_target(s) ? create_temporary(s, DEFFILEMODE) : -1;
    if (S_ISREG(old.st_mode) && !names_descriptor(s->name))
        return create_successor(s, &old);
    return open(s->name, O_WRONLY | O_APPEND | O_CLOEXEC);
}

tdm_status open_sink(sink *s, const char *path)
{
    TRY(check_path(path));
    bool is_output = strcmp(path, "-") == 0;
    *s = (sink){.file = is_output ? stdout : NULL};
    tdm_format(s->name, PATH_MAX, "%s", is_output ? "standard output" : path);
    if (is_output)
        return TDM_OK;

    int descriptor = create_file(s);
    s->file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (s->file)
        return is_gzip(path) ? open_gzip(&s->gzip, path, descriptor, "wb") : TDM_OK;

    note_errno(s);
    if (descriptor >= 0)
        close(descriptor);
    return check_sink(s);
}

static bool find_folder(struct stat *about, const char *path)
{
    char folder[PATH_MAX];
    tdm_format(folder, PATH_MAX, "%.*s.", folder_length(path), path);
    return stat(folder, about) == 0;
}

bool share_target(const sink *a, const sink *b)
{
    struct stat x, y;
    const char *name = a->target + folder_length(a->target);
    return *name && strcmp(name, b->target + folder_length(b->target)) == 0 &&
           find_folder(&x, a->target) && find_folder(&y, b->target) && x.st_dev == y.st_dev &&
           x.st_ino == y.st_ino;
}

/* ---- Writing ---- */

void put_bytes(sink *s, const void *data, size_t bytes)
{
    if (s->key) {
        const char *key = s->key;
        s->key = NULL;
        put_text(s, key);
        put_text(s, " ");
    }
    s->offset += (int64_t)bytes;
    for (size_t done = 0, count = 0; done < bytes && s->status == TDM_OK; done += count) {
        const char *from = (const char *)data + done;
        count = bytes - done < LONGEST_WRITE ? bytes - done : LONGEST_WRITE;
        if (s->gzip && zlib.write(s->gzip, from, (unsigned)count) <= 0)
            note_trouble(s, gzip_status(s->gzip), gzip_trouble(s->gzip));
        else if (!s->gzip && fwrite(from, 1, count, s->file) < count)
            note_errno(s);
    }
}

void put_text(sink *s, const char *text)
{
    put_bytes(s, text, strlen(text));
}

void put_format(sink *s, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    format_text(text, sizeof text, format, arguments);
    va_end(arguments);
    put_text(s, text);
}

void put_real(sink *s, double value, tdm_dtype type)
{
    put_format(s, "%.*g", type == TDM_F32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG, value);
}

tdm_status flush_sink(sink *s)
{
    if (s->file && fflush(s->file) != 0)
        note_errno(s);
    return check_sink(s);
}

/* ---- Closing ---- */

static void close_files(sink *s, bool keeps)
{
    if (s->gzip && zlib.close(s->gzip) != 0)
        note_errno(s);
    if (keeps && s->file &&
        (fflush(s->file) != 0 || (*s->temporary && fsync(fileno(s->file)) != 0)))
        note_errno(s);
    if (s->file && s->file != stdout && fclose(s->file) != 0)
        note_errno(s);
    s->gzip = NULL;
    s->file = NULL;
}

tdm_status seal_sink(sink *s)
{
    close_files(s, true);
    return check_sink(s);
}

tdm_status commit_sink(sink *s)
{
    TRY(seal_sink(s));
    if (*s->temporary && rename(s->temporary, s->target) != 0)
        note_errno(s);
    else
        *s->temporary = '\0';
    return check_sink(s);
}

void close_sink(sink *s)
{
    close_files(s, false);
    if (*s->temporary)
        unlink(s->temporary);
    *s->temporary = '\0';
}
