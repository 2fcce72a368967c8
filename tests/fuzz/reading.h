/* What every reader must do with any file. */
#ifndef TESTS_FUZZ_READING_H
#define TESTS_FUZZ_READING_H

#include "tests/fuzz/folder.h"

/* Each of these requires that a failure's message mentions `subject`, that no memory of the context
 * is left in use, and that whatever loads can be saved and loaded again to the same values. */

/* Returns whether it loaded. */
bool check_load(tdm_context *ctx, const char *location, tdm_load_options options,
                const char *subject);

/* Reads through, and then looks up a key that was met and one that is not likely to be there. */
void check_reader(tdm_context *ctx, const char *specifier, const char *subject);

/* The whole of a format's target. Loads the input as it is stored, as other kinds and types, and in
 * part, and reads it as a file of many objects. */
void fuzz_file(const uint8_t *data, size_t size, tdm_file_format format);

#endif
