/* Kaldi's tables: their keys, the lines of an scp, and an index of either kind. */
#ifndef CORE_IO_TABLE_H
#define CORE_IO_TABLE_H

#include "core/io/location.h"
#include "core/io/scan.h"

typedef char table_key[TDM_MAX_KEY_LENGTH + 1];

tdm_status check_key(const char *key);

/* Whether an archive's entry seems to come next. */
bool sees_entry(source *s);

/* Leaves the source at the entry's object. The key is empty at the end of the table. */
tdm_status read_key(source *s, table_key key);

/* The same for an scp, up to the end of the line, whatever is wrong with that. */
tdm_status read_script_line(source *s, table_key key, char where[PATH_MAX]);

/* Where each key's object is: at a location, or at an offset in the archive itself. */
typedef struct index_entry {
    char *key;
    const char *location;
    int64_t offset, line;
} index_entry;

typedef struct table_index {
    void *tree; /* of tsearch() */
} table_index;

/* The entry lies where the source is. Refuses a repeat. */
tdm_status add_key(table_index *index, const source *s, const char *key, const char *location);
tdm_status index_script(table_index *index, source *s);

const index_entry *find_key(const table_index *index, const char *key);
void free_index(table_index *index);

#endif
