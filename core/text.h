/* Text that reads and writes the same in every locale. */
#ifndef CORE_TEXT_H
#define CORE_TEXT_H

#include <stdarg.h>
#include <tandem/backend.h>

int format_text(char *text, size_t size, const char *format, va_list arguments) TDM_PRINTF(3, 0);
double parse_real(const char *text, const char **end);
float parse_float(const char *text, const char **end);

/* Whether the text begins with a whole number of just `length` bytes, and that fits. */
bool parse_integer(int64_t *value, const char *text, size_t length);

/* Text from outside, for a message: cut short, and with "?" for each control character. */
typedef struct excerpt {
    char text[320];
} excerpt;

excerpt printable(const char *text);
excerpt quoted(const char *text); /* shorter still */

/* Whether two names are equal but for case. */
bool same_name(const char *a, const char *b);
bool same_start(const char *a, const char *b, size_t length);
void lower_case(char *text);

/* A list for a message: "a, b, c". Start it zeroed. What does not fit is cut off. */
typedef struct name_list {
    char text[512];
} name_list;

void add_name(name_list *list, const char *name);

#endif
