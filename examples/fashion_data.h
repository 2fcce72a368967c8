/* Loads Fashion-MNIST's IDX files, gzipped or not, as tensors of bytes. A bad file ends the program
 * with a message. */
#ifndef EXAMPLES_FASHION_DATA_H
#define EXAMPLES_FASHION_DATA_H

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tandem/tandem.h>
#include <zlib.h>

#define DEFAULT_DATA "/usr/share/datasets/fashion-mnist"

enum { SIDE = 28, PIXELS = SIDE * SIDE, CLASSES = 10 };

/* Returns how many bytes there were. zlib's messages name the file. */
static size_t read_bytes(gzFile file, uint8_t *bytes, size_t size)
{
    size_t got = gzfread(bytes, 1, size, file);
    int status;
    const char *message = gzerror(file, &status);
    if (status != Z_OK)
        errx(1, "%s (the file is %s)", message, status == Z_ERRNO ? "unreadable" : "damaged");
    return got;
}

static uint32_t read_header_word(gzFile file, const char *path)
{
    uint8_t b[4];
    if (read_bytes(file, b, sizeof b) < sizeof b)
        errx(1, "%s: cut off in its header", path);
    return (uint32_t)b[0] << 24 | b[1] << 16 | b[2] << 8 | b[3];
}

/* A header can claim any size, so the buffer grows only as data arrives. Asking for one byte too
 * many finds any excess, and takes zlib past the checksum. */
static uint8_t *read_body(gzFile file, const char *path, size_t size)
{
    uint8_t *bytes = NULL;
    size_t got = 0, room = 0;
    while (got == room && got <= size) {
        room = 2 * room + 4096 < size ? 2 * room + 4096 : size + 1;
        bytes = reallocarray(bytes, room, 1);
        if (!bytes)
            err(1, "%s", path);
        got += read_bytes(file, bytes + got, room - got);
    }
    if (got < size)
        errx(1, "%s: cut off after %zu of %zu bytes of data", path, got, size);
    if (got > size)
        errx(1, "%s: holds more than the %zu bytes of data that its header states", path, size);
    return bytes;
}

/* Loads images if `labelled` is 0, and else the labels of that many images. */
static tdm_tensor load_idx(tdm_context *ctx, const char *dir, const char *name, int64_t labelled)
{
    char *path;
    if (asprintf(&path, "%s/%s.gz", dir, name) < 0)
        err(1, "%s", dir);
    if (access(path, F_OK) != 0)
        *strrchr(path, '.') = '\0';
    gzFile file = gzopen(path, "rb");
    if (!file && errno == ENOENT)
        errx(1, "%s[.gz] is missing: install dataset-fashion-mnist, or use --data DIR", path);
    if (!file)
        err(1, "%s", path);

    if (read_header_word(file, path) != (labelled ? 0x801 : 0x803))
        errx(1, "%s: not an IDX file of %s", path, labelled ? "labels" : "images");
    int64_t count = read_header_word(file, path);
    if (labelled && count != labelled)
        errx(1, "%s: %jd labels for %jd images", path, (intmax_t)count, (intmax_t)labelled);
    if (count == 0)
        errx(1, "%s: holds no images", path);
    for (int axis = 0; !labelled && axis < 2; axis++)
        if (read_header_word(file, path) != SIDE)
            errx(1, "%s: the images are not %d x %d", path, SIDE, SIDE);

    size_t size = (size_t)count * (labelled ? 1 : PIXELS);
    uint8_t *bytes = read_body(file, path, size);
    for (size_t i = 0; labelled && i < size; i++)
        if (bytes[i] >= CLASSES)
            errx(1, "%s: label %zu is %d, outside 0 to %d", path, i, bytes[i], CLASSES - 1);

    tdm_tensor t = tdm_zeros(ctx, TDM_U8, labelled ? 1 : 2, (int64_t[]){count, PIXELS});
    tdm_write(t, bytes, size);
    free(bytes);
    gzclose(file);
    free(path);
    return t;
}

#endif
