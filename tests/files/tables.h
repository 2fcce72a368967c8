/* Readers and writers for a case. */
#ifndef TESTS_FILES_TABLES_H
#define TESTS_FILES_TABLES_H

#include "tests/files/objects.h"

enum { MOST_ENTRIES = 16 };

typedef struct table {
    int count;
    const char *keys[MOST_ENTRIES];
    const tdm_object *objects[MOST_ENTRIES];
} table;

table read_table(const char *specifier, const tdm_load_options *options);
void write_table(const char *specifier, const tdm_save_options *options, table t);

/* As in "a = f32 1: 5; b = i32 2: 1 2". */
void require_table(const char *specifier, const char *description);

/* The case closes a reader, and the test a writer. */
tdm_reader *opened(const char *specifier, const tdm_load_options *options);
tdm_writer *writing(const char *specifier, const tdm_save_options *options);

/* As in "a = f32 1: 5", or "none" at the end. */
const char *next_entry(tdm_reader *reader);

void require_next_fails(tdm_reader *reader, tdm_status expected, const char *words);
void require_finds(tdm_reader *reader, const char *key, const char *description);

#endif
