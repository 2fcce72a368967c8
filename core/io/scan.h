/* Text in a source. A line ends with LF, CR LF or CR. Where a word could begin, "%" or "#" begins a
 * comment, which runs to the end of its line. */
#ifndef CORE_IO_SCAN_H
#define CORE_IO_SCAN_H

#include "core/io/source.h"

static inline bool is_blank(int c)
{
    return c == ' ' || c == '\t' || c == '\v' || c == '\f';
}

static inline bool ends_line(int c)
{
    return c == '\n' || c == '\r' || c == EOF;
}

static inline bool is_digit(int c)
{
    return c >= '0' && c <= '9';
}

/* Passes over a byte-order mark, and refuses by name a file that needs unpacking or recoding. */
tdm_status begin_file(source *s);

bool take_line_end(source *s);

/* Up to the line's end. It stops at a NUL, so that binary data is never taken for a comment. */
void skip_rest_of_line(source *s);

/* Passes blanks and a comment, and returns the next byte. */
static inline int skip_blanks(source *s)
{
    int c = peek(s);
    for (; is_blank(c); c = peek(s))
        s->next++;
    if (c != '%' && c != '#')
        return c;
    skip_rest_of_line(s);
    return peek(s);
}

/* Likewise: the first passes line ends too, and the second white space alone. */
int skip_space(source *s);
int skip_white_space(source *s);

/* Whether `text` lies so far ahead, with white space after it. */
bool sees_word(source *s, size_t distance, const char *text);

/* Long enough for any double in fixed notation. */
typedef struct word {
    char text[1200];
    size_t length;
} word;

/* The rest read within a line. `what` is for the message, such as "the number of rows". A word ends
 * at white space, a bracket or a semicolon. */
tdm_status scan_word(source *s, word *w, const char *what);
tdm_status scan_keyword(source *s, const char *keyword);
tdm_status scan_integer(source *s, int64_t *value, int64_t least, int64_t most, const char *what);

/* Rounds once, to TDM_F32 or TDM_F64. */
tdm_status scan_real(source *s, double *value, tdm_dtype type);
tdm_status scan_real_into(source *s, list *values, tdm_dtype type);

/* Refuses what comes next, where `what` should. */
tdm_status refuse_next(source *s, const char *what);

tdm_status scan_line_end(source *s);

#endif
