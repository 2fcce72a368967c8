/* Compiled kernels on disk, a file to each. A file is its whole key, the code, and the code's
 * checksum, so neither damage nor a clash of names can yield wrong code. It appears by rename, so
 * readers and writers need no lock. */
#include "backends/common/hash.h"
#include "backends/cuda/support/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Far above any kernel, and below what would hurt to read. */
enum { MAX_FILE_BYTES = 64 << 20 };

static bool find_path(char path[PATH_MAX], const char *key)
{
    static const struct {
        const char *variable;
        const char *below;
    } places[] = {{"TANDEM_CACHE", ""}, {"XDG_CACHE_HOME", "/tandem"}, {"HOME", "/.cache/tandem"}};

    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *root = secure_getenv(places[i].variable);

        /* The XDG specification has relative paths ignored. */
        if (root && (i == 0 ? root[0] != '\0' : root[0] == '/'))
            return snprintf(path, PATH_MAX, "%s%s/%016" PRIx64 ".kernel", root, places[i].below,
                            hash_bytes(key, strlen(key))) < PATH_MAX;
    }
    return false;
}

/* The cache holds code to run, so only this user's own files, and root's, are trusted. */
static bool read_file(kernel_code *contents, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;

    struct stat about;
    bool found = fstat(file, &about) == 0 && S_ISREG(about.st_mode) &&
                 (about.st_uid == geteuid() || about.st_uid == 0) && about.st_size > 0 &&
                 about.st_size <= MAX_FILE_BYTES;
    if (found) {
        contents->size = about.st_size;
        contents->bytes = malloc(contents->size);
        found = contents->bytes && read(file, contents->bytes, contents->size) == about.st_size;
    }
    close(file);
    return found;
}

/* Moves the code to the front, if the contents are whole and are the key's. */
static bool unwrap(kernel_code *contents, const char *key)
{
    uint64_t checksum = 0;
    size_t key_size = strlen(key) + 1;
    if (contents->size <= key_size + sizeof checksum || memcmp(contents->bytes, key, key_size) != 0)
        return false;

    contents->size -= key_size + sizeof checksum;
    memcpy(&checksum, contents->bytes + key_size + contents->size, sizeof checksum);
    memmove(contents->bytes, contents->bytes + key_size, contents->size);
    return checksum == hash_bytes(contents->bytes, contents->size);
}

bool disk_cache_read(kernel_code *code, const char *key)
{
    char path[PATH_MAX];
    *code = (kernel_code){0};
    if (find_path(path, key) && read_file(code, path) && unwrap(code, key))
        return true;
    free(code->bytes);
    *code = (kernel_code){0};
    return false;
}

/* A failure shows when the file is made. */
static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

static bool write_all(int file, const void *bytes, size_t size)
{
    return write(file, bytes, size) == (ssize_t)size;
}

static bool write_file(const char *path, const kernel_code *code, const char *key)
{
    char draft[PATH_MAX + sizeof ".XXXXXX"];
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    make_parents(draft);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return false;

    uint64_t checksum = hash_bytes(code->bytes, code->size);
    bool written = write_all(file, key, strlen(key) + 1) &&
                   write_all(file, code->bytes, code->size) &&
                   write_all(file, &checksum, sizeof checksum);
    written = close(file) == 0 && written && rename(draft, path) == 0;
    if (!written)
        unlink(draft);
    return written;
}

void disk_cache_write(const kernel_code *code, const char *key)
{
    char path[PATH_MAX];
    if (find_path(path, key) && !write_file(path, code, key))
        tdm_log_line(TDM_LOG_INFO, "cuda: cannot write %s: %s", path, strerror(errno));
}
