/* Reading the objects of a file or a table, one at a time. A function that returns false has
 * complained. */
#ifndef TOOLS_INPUT_H
#define TOOLS_INPUT_H

#include "tools/command.h"

typedef struct input {
    const char *name;     /* a location or a specifier */
    const char *only_key; /* the one entry to take, if it is a table; or NULL */
    tdm_dtype type;       /* to convert to, or 0 */

    tdm_reader *reader;
    bool has_keys; /* it is a table, and all of it is read */
    bool ended;
    int64_t count;                    /* of objects so far */
    char key[TDM_MAX_KEY_LENGTH + 1]; /* of the latest; "#1", "#2", ... outside a table */
} input;

/* On the host, unless TANDEM_BACKEND names a back end. Ends the program if there is none. */
tdm_context *open_for_files(void);

/* Set the first three fields beforehand. Closing accepts an input that did not open. */
bool open_input(input *in, tdm_context *ctx);
void close_input(input *in);

/* Gives none at the end, and from then on. Only a table may be empty. */
bool read_next(input *in, tdm_object *object);

/* Complains of any failure. */
bool succeeds(tdm_status status);

/* What --type takes, in the order of tdm_dtype. */
#define TYPES "f32, f64, f16, bf16, i32, i64, u8"

#endif
