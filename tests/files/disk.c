#include "tests/files/disk.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- Spelling ---- */

static void put_word(FILE *to, const char *word, size_t length)
{
    const char *rest = word + 1;
    int64_t integer = strtoll(rest, NULL, 10);
    double real = strtod(rest, NULL);
    switch (*word) {
    case 'h': fwrite(&integer, 2, 1, to); break;
    case 'k': fputc(4, to); /* fall through */
    case 'i': fwrite(&integer, 4, 1, to); break;
    case 'q': fwrite(&integer, 8, 1, to); break;
    case 'f': fwrite(&(float){(float)real}, 4, 1, to); break;
    case 'd': fwrite(&real, 8, 1, to); break;
    case 's': fprintf(to, "%*s", (int)integer, ""); break;
    case 'u':
        for (size_t i = 1; i <= length; i++)
            fwrite(&(uint16_t){i < length ? word[i] : 0}, 2, 1, to);
        break;
    default:
        require(length == 2 && isxdigit(word[0]) && isxdigit(word[1]), "bad spelling: %s", word);
        fputc((int)strtol(word, NULL, 16), to);
    }
}

bytes spelt(const char *spelling)
{
    bytes b = {0};
    FILE *to = begin_bytes(&b);
    bool quoted = false;
    for (const char *c = spelling; *c; c++) {
        if (*c == '`') {
            quoted = !quoted;
        } else if (!quoted) {
            fputc(*c, to);
        } else if (*c != ' ') {
            size_t length = strcspn(c, " `");
            put_word(to, c, length);
            c += length - 1;
        }
    }
    return end_bytes(to, &b);
}

FILE *begin_bytes(bytes *growing)
{
    return checked(open_memstream(&growing->data, &growing->size));
}

bytes end_bytes(FILE *stream, bytes *growing)
{
    fclose(stream);
    bytes kept = {borrow((int64_t)growing->size, 1), growing->size};
    memcpy(kept.data, growing->data, kept.size);
    free(growing->data);
    return kept;
}

const char *formatted(const char *format, ...)
{
    bytes text = {0};
    FILE *to = begin_bytes(&text);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(to, format, arguments);
    va_end(arguments);
    return end_bytes(to, &text).data;
}

/* ---- The folder ---- */

static char folder[PATH_MAX];

void make_scratch_folder(void)
{
    /* Every save waits for the disk, so a folder in memory is several times as fast. */
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : P_tmpdir;
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/tandem-XXXXXX", parent);
    checked(realpath(checked(mkdtemp(pattern)), folder));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    return place->level > 0 ? remove(path) : 0;
}

static void empty_scratch_folder(void)
{
    if (chdir(folder) != 0 || nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) != 0) {
        perror(folder);
        abort();
    }
}

void remove_scratch_folder(void)
{
    empty_scratch_folder();
    rmdir(folder);
}

void begin_files(const char *format, ...)
{
    char name[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    begin_case("%s", name);
    empty_scratch_folder();
}

int count_files(void)
{
    DIR *listing = checked(opendir("."));
    int count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count - 2; /* itself and its parent */
}

/* ---- Files ---- */

const char *put_bytes(const char *path, bytes content)
{
    /* Some file systems wait for the disk when a file is written over. */
    unlink(path);
    FILE *file = checked(fopen(path, "wb"));
    size_t written = fwrite(content.data, 1, content.size, file);
    require(fclose(file) == 0 && written == content.size, "cannot write %s", path);
    return path;
}

const char *put_file(const char *path, const char *spelling)
{
    return put_bytes(path, spelt(spelling));
}

const char *put_in_pipe(bytes content)
{
    static int ends[2] = {-1, -1};
    if (ends[0] >= 0)
        close(ends[0]);
    require(pipe2(ends, O_NONBLOCK) == 0, "cannot make a pipe");
    ssize_t written = write(ends[1], content.data, content.size);
    close(ends[1]);
    require(written == (ssize_t)content.size, "the pipe is too short");
    return formatted("/dev/fd/%d", ends[0]);
}

bytes content_of(const char *path)
{
    FILE *file = fopen(path, "rb");
    require(file, "cannot open %s", path);
    bytes content = {0};
    FILE *to = begin_bytes(&content);
    for (int c = 0; (c = getc(file)) != EOF;)
        fputc(c, to);
    fclose(file);
    return end_bytes(to, &content);
}

static const char *excerpt(bytes b, size_t start)
{
    bytes text = {0};
    FILE *to = begin_bytes(&text);
    for (size_t i = start; i < b.size && i < start + 40; i++) {
        unsigned char c = b.data[i];
        fprintf(to, isprint(c) ? "%c" : "`%02X`", c);
    }
    return end_bytes(to, &text).data;
}

void require_content(const char *path, bytes expected)
{
    bytes seen = content_of(path);
    size_t same = 0;
    while (same < seen.size && same < expected.size && seen.data[same] == expected.data[same])
        same++;
    require(same == seen.size && same == expected.size, "%s has \"%s\" at byte %zu, not \"%s\"",
            path, excerpt(seen, same), same, excerpt(expected, same));
}
