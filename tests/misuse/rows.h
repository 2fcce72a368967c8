/* The rows, by family. */
#ifndef TESTS_MISUSE_ROWS_H
#define TESTS_MISUSE_ROWS_H

#include "tests/misuse/arguments.h"

/* An input of elementwise work, whose shape is held to the output's. */
#define VALUE (ANY_TYPE | IMMEDIATE | FEWER_AXES)

void runtime_rows(void);
void dense_rows(void);
void sparse_rows(void);
void network_rows(void);
void file_rows(void);

#endif
