/* The file that a recipe knows as `path`. In a sample, its bytes are an array of TDM_U8. */
#ifndef TESTS_PORTING_SAMPLE_FILE_H
#define TESTS_PORTING_SAMPLE_FILE_H

#include <stdbool.h>
#include <stdio.h>

/* Sets given.path and given.specifier. */
void make_sample_file(const char *content);

/* Says why not. */
bool sample_file_holds(const char *content, FILE *why);

#endif
