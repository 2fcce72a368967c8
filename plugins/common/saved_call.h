/* A call record as text: the file call.txt, which crosscheck writes and `tandem replay` reads.
 *
 * Beside it, NAME.npy holds each operand that the call reads, and NAME.first.npy and
 * NAME.second.npy the two results for each output. An axis of stride 0 has extent 1 there.
 */
#ifndef PLUGINS_COMMON_SAVED_CALL_H
#define PLUGINS_COMMON_SAVED_CALL_H

#include <limits.h>

#include "plugins/common/record.h"
#include "plugins/common/scribe.h"

enum { SAVED_ALIGNMENT = 256 };

/* The record points into the rest, so this is never copied. Operands have no data. */
typedef struct saved_call {
    tdm_call call;
    tdm_operand operands[MAX_OPERANDS];
    int32_t alignments[MAX_OPERANDS]; /* the address of each, modulo SAVED_ALIGNMENT */
    int32_t homes[MAX_OPERANDS];      /* the first operand that is the same view */
    tdm_program program;
    tdm_step steps[TDM_MAX_FORMULA_STEPS];
    int32_t results[MAX_OUTPUTS];
    char function[WORD_SIZE];
    char backends[2][WORD_SIZE];
} saved_call;

/* The .npy files must be there by now. Each line of `remarks` becomes a comment. */
tdm_status write_saved_call(const char *folder, const tdm_call *call, const char *first,
                            const char *second, const char *remarks);

/* A back end trusts its records, so this refuses one that has changed since it was written, and
 * integer operands that have. It needs a locale with a decimal point. */
tdm_status read_saved_call(saved_call *c, const char *folder);

/* Whether an operand has NAME.npy. */
bool is_saved(const tdm_call *call, int operand);

/* The shape in the files. */
tdm_operand without_repeats(tdm_operand x);

/* `suffix` is "", ".first" or ".second". */
tdm_status find_operand_file(char path[PATH_MAX], const char *folder, const tdm_call *call,
                             int operand, const char *suffix);
tdm_status find_call_file(char path[PATH_MAX], const char *folder);

#endif
