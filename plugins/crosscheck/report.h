/* What the user is told of a mismatch. */
#ifndef PLUGINS_CROSSCHECK_REPORT_H
#define PLUGINS_CROSSCHECK_REPORT_H

#include "plugins/crosscheck/compare.h"

/* Writes the whole account to standard error. */
void report_mismatch(const trial *t, const verdict *v);

/* Makes one line of it the thread's latest failure. */
tdm_status fail_with_mismatch(const trial *t, const verdict *v);

/* The name of the back end at the bottom of a stack of layers. */
const char *backend_below(const tdm_layer *layer);

#endif
