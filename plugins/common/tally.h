/* A table with a row for each name in each labelled region. */
#ifndef PLUGINS_COMMON_TALLY_H
#define PLUGINS_COMMON_TALLY_H

#include <tandem/backend.h>

/* The start of a row, which its user may extend. */
typedef struct tally {
    const char *name;
    const char *label;
    uint64_t calls;
} tally;

/* Starts zeroed. */
typedef struct tally_table {
    tally **rows;
    size_t count, capacity;
    void *index;
} tally_table;

/* NULL if there is none. */
void *tally_find(const tally_table *table, const char *name, const char *label);

/* Finds a row, or adds one of `size` bytes that is zero but for its name and a copy of the label.
 * Rows never move. NULL is a failure for lack of memory. */
void *tally_row(tally_table *table, size_t size, const char *name, const char *label);

/* `order` compares pointers to `tally *`; NULL sorts by label and then name. */
void tally_sort(tally_table *table, int (*order)(const void *, const void *));

void tally_free(tally_table *table);

#endif
