/* Puts a mismatch into words. */
#ifndef PLUGINS_CROSSCHECK_REPORT_H
#define PLUGINS_CROSSCHECK_REPORT_H

#include "plugins/common/census.h"
#include "plugins/crosscheck/compare.h"

/* Several lines, without the last one's end. */
void say_mismatch(text *report, const trial *t, const verdict *v, const census *tensors);

/* Sets the thread's latest failure, and returns TDM_ERR_MISMATCH. */
tdm_status fail_with_mismatch(const trial *t, const verdict *v);

#endif
