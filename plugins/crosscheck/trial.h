/* One call at a time, repeated on the second back end from the first one's inputs. */
#ifndef PLUGINS_CROSSCHECK_TRIAL_H
#define PLUGINS_CROSSCHECK_TRIAL_H

#include "plugins/common/mirror.h"
#include "plugins/common/record.h"

enum { MAX_TABLES = 4 };

/* A large input that calls take little from, such as a data set or an embedding. Its copies are
 * used again until something writes to it. */
typedef struct table {
    mirror copies;
    bool current;
    uint64_t last_use;
} table;

/* Values for each element of one output, laid out like its mirror. */
typedef struct outcome {
    buffer first;
    buffer second;
    buffer term_sizes;    /* of a sum, in the output's type */
    buffer term_counts;   /* of a ragged sum, likewise */
    buffer partial_sizes; /* of a sum, in double */
} outcome;

typedef struct trial {
    tdm_layer *first;
    tdm_context *second_context;
    tdm_layer *second;
    bool widens; /* the calls that round to float or less, to double on the second back end */

    const tdm_call *call;
    const tdm_primitive_info *info;
    mirror *operands[MAX_OPERANDS]; /* host copies hold what the call found */
    outcome outcomes[MAX_OUTPUTS];
    bool reused_table;
    bool is_widened;

    uint64_t serial;
    mirror mirrors[MAX_OPERANDS];
    table tables[MAX_TABLES];
    buffer spare;
} trial;

tdm_status trial_open(trial *t, tdm_layer *first, const char *against);
void trial_close(trial *t);

/* Before the first back end runs a call: copies its operands and gets the second's results. */
tdm_status trial_begin(trial *t, const tdm_call *call);

/* After it: gets the first's results. */
tdm_status trial_collect(trial *t);

/* Gets the second's results again, from new copies of the tables. */
tdm_status trial_repeat_afresh(trial *t);

/* Tells of a write to the first back end's memory. */
void trial_note_write(trial *t, stretch written);

/* For variations on the call: whether it reads an operand, a way to give the second back end the
 * true operands again, and a way to run it there on whatever the twins hold. */
bool trial_reads(const trial *t, int operand);
tdm_status trial_restore(trial *t, int operand_count);
tdm_status trial_run(trial *t, const double *attributes);

/* Puts a floating operand's host copy in `spare`, in its remote type. */
tdm_status trial_convert(trial *t, const mirror *m);

#endif
