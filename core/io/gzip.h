/* zlib, which the first path that needs it loads, so that no other program depends on it. */
#ifndef CORE_IO_GZIP_H
#define CORE_IO_GZIP_H

#include "core/error.h"

typedef struct gzFile_s *gzip_file;

/* These are gzread() and its like, once open_gzip() has succeeded. */
extern struct zlib_functions {
    gzip_file (*open)(int descriptor, const char *mode);
    int (*read)(gzip_file file, void *data, unsigned bytes);
    int (*write)(gzip_file file, const void *data, unsigned bytes);
    long (*seek)(gzip_file file, long offset, int whence);
    const char *(*describe)(gzip_file file, int *code);
    int (*close)(gzip_file file);
} zlib;

bool is_gzip(const char *path);

/* On a descriptor of its own for the same file. */
tdm_status open_gzip(gzip_file *opened, const char *path, int descriptor, const char *mode);

/* What has gone wrong, or NULL. */
const char *gzip_trouble(gzip_file file);

/* Whether that lies with the data, with memory or with the system. */
tdm_status gzip_status(gzip_file file);

#endif
