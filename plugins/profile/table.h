/* The profile's figures for each public function in each labelled region. */
#ifndef PLUGINS_PROFILE_TABLE_H
#define PLUGINS_PROFILE_TABLE_H

#include "plugins/common/tally.h"
#include "plugins/profile/cost.h"

typedef struct figures {
    tally tally;
    uint64_t latest_serial; /* a call of the function may make several records */
    cost work;
    int64_t nanoseconds;
    int64_t longest; /* record */
    size_t peak_bytes;
} figures;

void write_table(FILE *file, tally_table *table, const char *backend);

#endif
