/* The account of a context's checks, written once: when it closes, or else when the process ends.
 */
#ifndef PLUGINS_CROSSCHECK_SUMMARY_H
#define PLUGINS_CROSSCHECK_SUMMARY_H

#include <tandem/backend.h>

typedef struct summary summary;

tdm_status summary_open(summary **s);
void summary_close(summary *s);

/* Counts a checked call, whose worst error was `share` of its tolerance. */
tdm_status summary_count(summary *s, const tdm_call *call, double share);

/* Writes a table by primitive. That stands in for the account, unless more calls follow. */
void summary_describe(summary *s, FILE *file);

/* Writes it now, for a process that is about to end abnormally. */
void summary_write(summary *s);

#endif
