/* Loading a large library only when a call first needs it. */
#ifndef BACKENDS_COMMON_LIBRARY_H
#define BACKENDS_COMMON_LIBRARY_H

#include <tandem/backend.h>

typedef struct library_symbol {
    const char *name;
    void *pointer; /* to the function pointer to set */
} library_symbol;

typedef struct lazy_library {
    const char *name; /* with `major`, as in libNAME.so.MAJOR */
    int major;
    const library_symbol *symbols; /* ends with a NULL name */
    bool loaded;
} lazy_library;

/* Loads the library for good, unless that has been done. Any thread may call. */
tdm_status load_library(lazy_library *library);

#endif
