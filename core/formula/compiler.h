/* A formula, compiled: its program, and what the core must know to run it. */
#ifndef CORE_FORMULA_COMPILER_H
#define CORE_FORMULA_COMPILER_H

#include "core/formula/parser.h"

typedef struct formula_input {
    int letter;       /* 0 for a. The program has no place for a letter that is not used. */
    bool reduced;     /* read on the way to the reduction */
    bool elementwise; /* read for each element of the outputs */
} formula_input;

typedef struct formula {
    tdm_program program;
    formula_input inputs[TDM_MAX_FORMULA_INPUTS];
    int letter_count; /* up to the last letter that the text names */
    bool needs_floating;
    const char *bitwise_operator; /* one that it holds, or NULL */

    int32_t results[TDM_MAX_FORMULA_OUTPUTS];
    tdm_step steps[];
} formula;

/* Holds any formula. */
typedef union formula_room {
    formula formula;
    char bytes[sizeof(formula) + TDM_MAX_FORMULA_STEPS * sizeof(tdm_step)];
} formula_room;

tdm_status compile_formula(const char *text, blend_kind blend, formula_room *room);

/* A compact copy for the caller to free, or NULL. */
formula *copy_formula(const formula *f);

/* Folds bytes into a hash, which starts at 0. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count);

#endif
