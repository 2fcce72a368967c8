/* A private folder for a target's files, which is removed when the process exits. */
#ifndef TESTS_FUZZ_FOLDER_H
#define TESTS_FUZZ_FOLDER_H

#include "tests/fuzz/fuzz.h"

/* It is the working directory from one call to the other. libFuzzer's own paths hold outside. */
void enter_folder(void);
void leave_folder(void);

void write_file(const char *name, const void *data, size_t size);

#endif
