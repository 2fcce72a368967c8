#include "core/io/gzip.h"

#include "core/io/location.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

struct zlib_functions zlib;

static bool has_zlib;

static void load_zlib(void)
{
    static const struct {
        const char *name;
        void *pointer;
    } symbols[] = {
        {"gzdopen", &zlib.open}, {"gzread", &zlib.read},      {"gzwrite", &zlib.write},
        {"gzseek", &zlib.seek},  {"gzerror", &zlib.describe}, {"gzclose", &zlib.close},
    };

    void *library = dlopen("libz.so.1", RTLD_NOW);
    has_zlib = library != NULL;
    for (size_t i = 0; has_zlib && i < sizeof symbols / sizeof *symbols; i++) {
        void *address = dlsym(library, symbols[i].name);
        memcpy(symbols[i].pointer, &address, sizeof address);
        has_zlib = address != NULL;
    }
}

bool is_gzip(const char *path)
{
    return ends_with(path, strlen(path), ".gz");
}

tdm_status open_gzip(gzip_file *opened, const char *path, int descriptor, const char *mode)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_zlib);
    if (!has_zlib)
        return tdm_fail(TDM_ERR_IO, "%s: needs zlib, and libz.so.1 cannot be loaded", path);

    int own = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (own < 0)
        return tdm_fail(TDM_ERR_IO, "%s: %s", path, strerror(errno));
    *opened = zlib.open(own, mode);
    if (*opened)
        return TDM_OK;
    close(own);
    return tdm_fail(TDM_ERR_MEMORY, "%s: out of host memory for zlib", path);
}

/* zlib's message begins with its name for the descriptor. */
const char *gzip_trouble(gzip_file file)
{
    int code = 0;
    const char *message = zlib.describe(file, &code);
    const char *colon = strstr(message, ": ");
    return code == 0 ? NULL : colon ? colon + 2 : message;
}

tdm_status gzip_status(gzip_file file)
{
    enum { DATA_ERROR = -3, MEM_ERROR = -4, BUF_ERROR = -5 }; /* zlib's; the last is an early end */
    int code = 0;
    zlib.describe(file, &code);
    if (code == DATA_ERROR || code == BUF_ERROR)
        return TDM_ERR_FORMAT;
    return code == MEM_ERROR ? TDM_ERR_MEMORY : TDM_ERR_IO;
}
