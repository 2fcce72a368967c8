/* Text that reads and writes the same in every locale. */
#ifndef CORE_TEXT_H
#define CORE_TEXT_H

#include <stdarg.h>
#include <tandem/backend.h>

int format_text(char *text, size_t size, const char *format, va_list arguments) TDM_PRINTF(3, 0);
double parse_real(const char *text, const char **end);

/* Whether two names are equal but for case. */
bool same_name(const char *a, const char *b);
void lower_case(char *text);

/* A list for a message: "a, b, c". Start it zeroed. What does not fit is cut off. */
typedef struct name_list {
    char text[512];
} name_list;

void add_name(name_list *list, const char *name);

#endif
