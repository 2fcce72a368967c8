/* Saves a trial in a folder, for `tandem replay`. */
#ifndef PLUGINS_CROSSCHECK_DUMP_H
#define PLUGINS_CROSSCHECK_DUMP_H

#include "plugins/crosscheck/trial.h"

/* Makes the folder if it is missing, and sees that it can be written to. */
tdm_status prepare_dump(const char *folder);

/* Replaces any call that was saved there. */
tdm_status dump_trial(const trial *t, const char *folder, const char *report);

#endif
