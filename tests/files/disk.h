/* Files as bytes. They lie in a scratch folder, which is the working directory. */
#ifndef TESTS_FILES_DISK_H
#define TESTS_FILES_DISK_H

#include "tests/common/case.h"

/* They last until the end of the case, and a 0 follows them. */
typedef struct bytes {
    char *data;
    size_t size;
} bytes;

/* Text stands for itself. Between backquotes, each word stands for little-endian bytes:
 *
 *     3F     a byte              h5 i5 q5    an integer of 16, 32 or 64 bits
 *     f1.5   a float             k5          Kaldi's integer: 04 i5
 *     d1.5   a double            uBMAT       16-bit characters and a 0
 *     s40    so many spaces
 */
bytes spelt(const char *spelling);

/* A stream whose output grows in `growing`, and what was written to it. */
FILE *begin_bytes(bytes *growing);
bytes end_bytes(FILE *stream, bytes *growing);

const char *formatted(const char *format, ...) TDM_PRINTF(1, 2);

void make_scratch_folder(void);
void remove_scratch_folder(void);

/* As begin_case(), in the scratch folder, which it empties. */
void begin_files(const char *format, ...) TDM_PRINTF(1, 2);

int count_files(void);

/* These return the path. */
const char *put_bytes(const char *path, bytes content);
const char *put_file(const char *path, const char *spelling);

/* A path at which the content, of a few kilobytes at most, can be read once and without seeking. */
const char *put_in_pipe(bytes content);

bytes content_of(const char *path);
void require_content(const char *path, bytes expected);

#endif
