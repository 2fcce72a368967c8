/* The account of a context's checks. */
#ifndef PLUGINS_CROSSCHECK_SUMMARY_H
#define PLUGINS_CROSSCHECK_SUMMARY_H

#include "plugins/common/account.h"
#include "plugins/common/tally.h"
#include "plugins/crosscheck/compare.h"

/* Starts zeroed. */
typedef struct summary {
    account account;
    tally_table functions, primitives;
    struct checks *rows[2]; /* of the running call, in each */
    bool described;         /* since the latest call */
} summary;

void summary_open(summary *s);
void summary_close(summary *s);

/* The first comes before a call, since it may fail, and the second after it. */
tdm_status summary_expect(summary *s, const tdm_call *call, const char *label);
void summary_count(summary *s, const verdict *v);

/* Writes a table by primitive. That stands in for the account, unless more calls follow. */
void summary_describe(summary *s, FILE *file);

#endif
