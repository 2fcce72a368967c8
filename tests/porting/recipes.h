/* What recipes.awk makes of a page of docs/porting/, and what that code calls. */
#ifndef TESTS_PORTING_RECIPES_H
#define TESTS_PORTING_RECIPES_H

#include <math.h>
#include <stdio.h>
#include <tandem/tandem.h>

typedef struct porting_recipe {
    const char *name;
    void (*run)(void);
} porting_recipe;

extern const char library[];           /* "kaldi" or "cntk" */
extern const porting_recipe recipes[]; /* ends with a null name */

/* The names that are neither matrices nor numbers. */
extern struct surroundings {
    tdm_context *ctx, *cpu;
    tdm_dtype type;
    tdm_sparse_format format;
    tdm_window window;
    void *host;
    size_t bytes;
    const char *path, *specifier;
} given;

/* The variables of the sample in hand. A matrix that it lacks is invalid, for a recipe to assign.
 */
tdm_tensor tensor(const char *name);
tdm_sparse sparse(const char *name);
int64_t integer(const char *name);
double real(const char *name);

void set_tensor(const char *name, tdm_tensor value);
void set_sparse(const char *name, tdm_sparse value);
void set_integer(const char *name, int64_t value);
void set_real(const char *name, double value);

#endif
