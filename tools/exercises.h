/* Calls of the sparse and neural-network primitives, which do not fit the table of cases. */
#ifndef TOOLS_EXERCISES_H
#define TOOLS_EXERCISES_H

#include <tandem/tandem.h>

/* It leaves failures to the context's handler, and its tensors to tdm_close(). */
typedef struct exercise {
    const char *name;
    void (*run)(tdm_context *ctx, tdm_dtype type);
} exercise;

extern const exercise exercises[];
extern const int exercise_count;

#endif
