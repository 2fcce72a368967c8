#include "core/text.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static locale_t c_locale;

__attribute__((constructor)) static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

int format_text(char *text, size_t size, const char *format, va_list arguments)
{
    locale_t previous = uselocale(c_locale);
    int length = vsnprintf(text, size, format, arguments);
    uselocale(previous);
    return length;
}

int tdm_format(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = format_text(text, size, format, arguments);
    va_end(arguments);
    return length;
}

double parse_real(const char *text, const char **end)
{
    char *rest = NULL;
    double value = strtod_l(text, &rest, c_locale);
    *end = rest;
    return value;
}

float parse_float(const char *text, const char **end)
{
    char *rest = NULL;
    float value = strtof_l(text, &rest, c_locale);
    *end = rest;
    return value;
}

bool parse_integer(int64_t *value, const char *text, size_t length)
{
    char *end = NULL;
    errno = 0;
    *value = strtoll_l(text, &end, 10, c_locale);
    return errno == 0 && length > 0 && end == text + length;
}

static excerpt make_excerpt(const char *text, int most, const char *quote)
{
    excerpt e;
    tdm_format(e.text, sizeof e.text, "%s%.*s%s%s", quote, most, text,
               strnlen(text, most + 1) > (size_t)most ? "..." : "", quote);
    for (char *c = e.text; *c; c++)
        if (iscntrl_l((unsigned char)*c, c_locale))
            *c = '?';
    return e;
}

excerpt printable(const char *text)
{
    return make_excerpt(text, (int)(sizeof(excerpt) - sizeof "..."), "");
}

excerpt quoted(const char *text)
{
    return make_excerpt(text, 80, "\"");
}

bool same_start(const char *a, const char *b, size_t length)
{
    return strncasecmp_l(a, b, length, c_locale) == 0;
}

bool same_name(const char *a, const char *b)
{
    return strcasecmp_l(a, b, c_locale) == 0;
}

void lower_case(char *text)
{
    for (; *text; text++)
        *text = (char)tolower_l((unsigned char)*text, c_locale);
}

void add_name(name_list *list, const char *name)
{
    size_t used = strlen(list->text);
    tdm_format(list->text + used, sizeof list->text - used, "%s%s", used ? ", " : "", name);
}
