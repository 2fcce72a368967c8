#include "plugins/common/tally.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_rows(const void *left, const void *right)
{
    const tally *x = left, *y = right;
    int by_label = strcmp(x->label, y->label);
    return by_label != 0 ? by_label : strcmp(x->name, y->name);
}

static bool make_room(tally_table *table)
{
    if (table->count < table->capacity)
        return true;
    size_t capacity = 2 * table->capacity + 16;
    tally **rows = reallocarray(table->rows, capacity, sizeof(tally *));
    if (rows) {
        table->rows = rows;
        table->capacity = capacity;
    }
    return rows != NULL;
}

void *tally_find(const tally_table *table, const char *name, const char *label)
{
    tally **found = tfind(&(tally){.name = name, .label = label}, &table->index, compare_rows);
    return found ? *found : NULL;
}

void *tally_row(tally_table *table, size_t size, const char *name, const char *label)
{
    tally *row = tally_find(table, name, label);
    if (row)
        return row;

    size_t label_size = strlen(label) + 1;
    row = calloc(1, size + label_size);
    if (row)
        *row = (tally){.name = name, .label = memcpy((char *)row + size, label, label_size)};
    if (row && make_room(table) && tsearch(row, &table->index, compare_rows))
        return table->rows[table->count++] = row;
    free(row);
    tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    return NULL;
}

static int by_label_and_name(const void *left, const void *right)
{
    return compare_rows(*(tally *const *)left, *(tally *const *)right);
}

void tally_sort(tally_table *table, int (*order)(const void *, const void *))
{
    if (table->count > 0)
        qsort(table->rows, table->count, sizeof(tally *), order ? order : by_label_and_name);
}

void tally_free(tally_table *table)
{
    tdestroy(table->index, free);
    free(table->rows);
}
