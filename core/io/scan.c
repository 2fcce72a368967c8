#include "core/io/scan.h"

#include "core/io/decimal.h"
#include "core/text.h"

#include <inttypes.h>

tdm_status begin_file(source *s)
{
    static const struct {
        const char *start, *cause;
    } foreign[] = {
        {"\xFF\xFE", "the text is UTF-16; save it as UTF-8"},
        {"\xFE\xFF", "the text is UTF-16; save it as UTF-8"},
        {"\x1F\x8B", "the data is gzip's; unpack it, or give it a name that ends in .gz"},
        {"PK\3\4", "the data is a zip archive, as an .npz is; unpack it"},
    };
    for (size_t i = 0; i < sizeof foreign / sizeof *foreign; i++)
        if (sees_bytes(s, 0, foreign[i].start, strlen(foreign[i].start)))
            return refuse_source(s, "%s", foreign[i].cause);
    take_text(s, "\xEF\xBB\xBF");
    return TDM_OK;
}

/* ---- Space ---- */

bool take_line_end(source *s)
{
    int c = peek(s);
    if (c != '\n' && c != '\r')
        return false;
    s->next++;
    if (c == '\r' && peek(s) == '\n')
        s->next++;
    s->line += s->line > 0;
    return true;
}

void skip_rest_of_line(source *s)
{
    for (int c = peek(s); !ends_line(c) && c != '\0'; c = peek(s))
        s->next++;
}

int skip_space(source *s)
{
    do
        skip_blanks(s);
    while (take_line_end(s));
    return peek(s);
}

int skip_white_space(source *s)
{
    do
        while (is_blank(peek(s)))
            s->next++;
    while (take_line_end(s));
    return peek(s);
}

/* ---- Words ---- */

static bool continues_word(int c)
{
    return c > ' ' && c != ';' && c != '[' && c != ']';
}

bool sees_word(source *s, size_t distance, const char *text)
{
    size_t end = distance + strlen(text);
    return sees_bytes(s, distance, text, strlen(text)) &&
           (is_blank(peek_at(s, end)) || ends_line(peek_at(s, end)));
}

/* As much as fits. */
static void take_word(source *s, word *w)
{
    size_t length = 0;
    while (length + 1 < sizeof w->text && continues_word(peek(s))) {
        const unsigned char *next = s->next, *end = s->end;
        while (next < end && length + 1 < sizeof w->text && continues_word(*next))
            w->text[length++] = (char)*next++;
        s->next += next - s->next;
    }
    w->text[length] = '\0';
    w->length = length;
}

static tdm_status refuse_word(const source *s, const word *w, const char *what)
{
    return refuse_source(s, "found %s where %s should be", quoted(w->text).text, what);
}

tdm_status refuse_next(source *s, const char *what)
{
    int c = peek(s);
    if (ends_line(c))
        return refuse_source(s, "the %s ends where %s should be", c == EOF ? "file" : "line", what);
    if (c < ' ')
        return refuse_source(s, "found the byte 0x%02X where %s should be", (unsigned)c, what);

    word w = {{(char)c}, 1};
    if (continues_word(c))
        take_word(s, &w);
    return refuse_word(s, &w, what);
}

tdm_status scan_word(source *s, word *w, const char *what)
{
    skip_blanks(s);
    take_word(s, w);
    if (w->length + 1 == sizeof w->text)
        return refuse_source(s, "found a word of %zu bytes or more where %s should be", w->length,
                             what);
    return w->length > 0 ? TDM_OK : refuse_next(s, what);
}

tdm_status scan_keyword(source *s, const char *keyword)
{
    word w;
    TRY(scan_word(s, &w, keyword));
    return same_name(w.text, keyword) ? TDM_OK : refuse_word(s, &w, keyword);
}

tdm_status scan_line_end(source *s)
{
    if (!ends_line(skip_blanks(s)))
        return refuse_next(s, "the end of the line");
    take_line_end(s);
    return TDM_OK;
}

/* ---- Numbers ---- */

/* Passes a number that was converted in the buffer, if it is surely a whole word. */
static bool pass_number(source *s, const unsigned char *end)
{
    if (!end || end == s->end || continues_word(*end))
        return false;
    s->next += end - s->next;
    return true;
}

tdm_status scan_integer(source *s, int64_t *value, int64_t least, int64_t most, const char *what)
{
    skip_blanks(s);
    const unsigned char *end = take_short_integer(value, s->next);
    if (end && *value >= least && *value <= most && pass_number(s, end))
        return TDM_OK;

    word w;
    TRY(scan_word(s, &w, what));
    if (parse_integer(value, w.text, w.length) && *value >= least && *value <= most)
        return TDM_OK;
    return refuse_source(s, "%s is %s; it must be a whole number from %" PRId64 " to %" PRId64,
                         what, quoted(w.text).text, least, most);
}

static double parse_as(tdm_dtype type, const char *text, const char **end)
{
    return type == TDM_F32 ? parse_float(text, end) : parse_real(text, end);
}

tdm_status scan_real(source *s, double *value, tdm_dtype type)
{
    skip_blanks(s);
    if (pass_number(s, take_short_real(value, s->next, type)))
        return TDM_OK;

    word w;
    const char *end = NULL;
    TRY(scan_word(s, &w, "a number"));
    *value = parse_as(type, w.text, &end);

    /* Fortran's exponent. */
    if (*end == 'D' || *end == 'd') {
        char *letter = w.text + (end - w.text), written = *letter;
        *letter = 'e';
        *value = parse_as(type, w.text, &end);
        *letter = written;
    }
    if (*end == ',')
        return refuse_word(s, &w, "a number without commas");
    return *end ? refuse_word(s, &w, "a number") : TDM_OK;
}

tdm_status scan_real_into(source *s, list *values, tdm_dtype type)
{
    double value = 0;
    TRY(scan_real(s, &value, type));
    return append_real(values, type, value);
}
