/* The run path of whatever links this leads to the CUDA toolkit. */
#include "backends/common/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static tdm_status find_symbols(lazy_library *library)
{
    char file[64];
    tdm_format(file, sizeof file, "lib%s.so.%d", library->name, library->major);
    void *handle = dlopen(file, RTLD_NOW);
    if (!handle)
        return tdm_fail(TDM_ERR_BACKEND, "%s", dlerror());

    for (const library_symbol *symbol = library->symbols; symbol->name; symbol++) {
        void *address = dlsym(handle, symbol->name);
        if (!address)
            return tdm_fail(TDM_ERR_BACKEND, "%s lacks %s", file, symbol->name);
        memcpy(symbol->pointer, &address, sizeof address);
    }
    library->loaded = true;
    return TDM_OK;
}

tdm_status load_library(lazy_library *library)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    tdm_status status = library->loaded ? TDM_OK : find_symbols(library);
    pthread_mutex_unlock(&lock);
    return status;
}
