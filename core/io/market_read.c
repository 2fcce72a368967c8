/* Reading Matrix Market: a banner, a line of sizes, and a line for each entry or element. */
#include "core/io/formats.h"
#include "core/text.h"

#include <float.h>
#include <inttypes.h>

enum { COORDINATE, ARRAY };
enum { REAL, INTEGER, PATTERN, DOUBLE };
enum { HERMITIAN = TDM_SKEW_SYMMETRIC + 1 };

typedef struct market {
    parcel *p;
    source *s;
    int layout, field, symmetry;
    tdm_dtype type;
    int64_t count;      /* of lines with a value */
    bool has_corner[2]; /* an entry below the diagonal, and one above */
} market;

/* Some programs write one "%". */
static size_t banner_length(source *s)
{
    static const char name[] = "matrixmarket";
    size_t start = sees_bytes(s, 0, "%%", 2) ? 2 : peek(s) == '%';
    for (size_t i = 0; i < sizeof name - 1; i++)
        if (start == 0 || (peek_at(s, start + i) | ('a' ^ 'A')) != name[i])
            return 0;
    return start + sizeof name - 1;
}

bool sees_market(source *s)
{
    size_t length = banner_length(s);
    return length > 0 && (is_blank(peek_at(s, length)) || ends_line(peek_at(s, length)));
}

/* ---- The header ---- */

static tdm_status scan_choice(source *s, int *choice, const char *const *names, const char *what)
{
    word w;
    name_list choices = {0};
    TRY(scan_word(s, &w, what));
    for (*choice = 0; names[*choice]; ++*choice) {
        if (same_name(w.text, names[*choice]))
            return TDM_OK;
        add_name(&choices, names[*choice]);
    }
    if (same_name(w.text, "complex"))
        return refuse_source(s, "the matrix is complex, which is not supported");
    return refuse_source(s, "%s is %s; it may be %s", what, quoted(w.text).text, choices.text);
}

static tdm_status read_banner(market *m)
{
    static const char *const objects[] = {"matrix", NULL};
    static const char *const layouts[] = {"coordinate", "array", NULL};
    static const char *const fields[] = {"real", "integer", "pattern", "double", NULL};
    static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian",
                                             NULL};

    source *s = m->s;
    s->next += banner_length(s);
    TRY(scan_choice(s, &(int){0}, objects, "the banner's object"));
    TRY(scan_choice(s, &m->layout, layouts, "the banner's format"));
    TRY(scan_choice(s, &m->field, fields, "the banner's field"));
    TRY(scan_choice(s, &m->symmetry, symmetries, "the banner's symmetry"));
    if (m->field == PATTERN && m->layout == ARRAY)
        return refuse_source(s, "an array cannot be a pattern");
    m->symmetry = m->symmetry == HERMITIAN ? TDM_SYMMETRIC : m->symmetry;
    return scan_line_end(s);
}

static tdm_status read_sizes(market *m)
{
    source *s = m->s;
    int64_t *shape = m->p->shape;
    skip_space(s);
    TRY(scan_integer(s, &shape[0], 0, INT64_MAX, "the number of rows"));
    TRY(scan_integer(s, &shape[1], 0, INT64_MAX, "the number of columns"));
    if (!countable(2, shape))
        return refuse_source(s, "the shape %s overflows 64 bits", numbers_text(2, shape).text);
    if (m->symmetry != TDM_GENERAL && shape[0] != shape[1])
        return refuse_source(s, "the shape is %s, but only a square has a symmetry",
                             numbers_text(2, shape).text);

    m->count = shape[0] * shape[1];
    if (m->layout == COORDINATE)
        TRY(scan_integer(s, &m->count, 0, TDM_MAX_ENTRIES, "the number of entries"));
    else if (m->symmetry != TDM_GENERAL)
        m->count = (m->count - shape[0]) / 2 + (m->symmetry == TDM_SYMMETRIC ? shape[0] : 0);
    return scan_line_end(s);
}

/* ---- The lines ---- */

static tdm_status read_value(const market *m, double *value)
{
    const int64_t most_exact = (int64_t)1 << DBL_MANT_DIG;
    int64_t whole = 1;
    if (m->field == REAL || m->field == DOUBLE)
        return scan_real(m->s, value, m->type);
    if (m->field == INTEGER)
        TRY(scan_integer(m->s, &whole, -most_exact, most_exact, "the value"));
    *value = (double)whole;
    return TDM_OK;
}

/* A file that listed both triangles would have every entry counted twice. */
static tdm_status add_mirror_image(market *m, int64_t row, int64_t col, double value)
{
    bool is_skew = m->symmetry == TDM_SKEW_SYMMETRIC;
    if (row == col)
        return is_skew && value != 0
                   ? refuse_source(m->s, "a skew-symmetric matrix has only 0 on its diagonal")
                   : TDM_OK;
    m->has_corner[row < col] = true;
    if (m->has_corner[row > col])
        return refuse_source(m->s, "there are entries on both sides of the diagonal, but a matrix "
                                   "with a symmetry lists one triangle");
    return add_entry(m->p, col, row, is_skew ? -value : value, m->type);
}

static tdm_status read_entry(market *m)
{
    int64_t row = 0, col = 0;
    double value = 0;
    TRY(scan_integer(m->s, &row, 1, m->p->shape[0], "the row"));
    TRY(scan_integer(m->s, &col, 1, m->p->shape[1], "the column"));
    TRY(read_value(m, &value));
    TRY(add_entry(m->p, row - 1, col - 1, value, m->type));
    return m->symmetry == TDM_GENERAL ? TDM_OK : add_mirror_image(m, row - 1, col - 1, value);
}

static tdm_status read_element(market *m)
{
    int64_t value = 0;
    if (m->type != TDM_I64)
        return scan_real_into(m->s, &m->p->host, m->type);
    TRY(scan_integer(m->s, &value, INT64_MIN + (m->symmetry == TDM_SKEW_SYMMETRIC), INT64_MAX,
                     "the value"));
    return append_integer(&m->p->host, value);
}

static tdm_status read_lines(market *m)
{
    for (int64_t i = 0; i < m->count; i++) {
        if (skip_space(m->s) == EOF)
            return refuse_source(m->s, "the file ends after %" PRId64 " of its %" PRId64 " %s", i,
                                 m->count, m->layout == ARRAY ? "values" : "entries");
        TRY(m->layout == ARRAY ? read_element(m) : read_entry(m));
        TRY(scan_line_end(m->s));
    }
    return TDM_OK;
}

/* ---- Arrays, which go column by column ---- */

static void negate(void *value, tdm_dtype type)
{
    if (type == TDM_I64)
        *(int64_t *)value = -*(int64_t *)value;
    else if (type == TDM_F64)
        *(double *)value = -*(double *)value;
    else
        *(float *)value = -*(float *)value;
}

static tdm_status send_triangle(const market *m)
{
    parcel *p = m->p;
    int64_t order = p->shape[0];
    size_t size = tdm_dtype_size(m->type);
    bool is_skew = m->symmetry == TDM_SKEW_SYMMETRIC;
    list *square = &p->host_at[0];
    TRY(resize_list(square, order * order * size));
    memset(square->data, 0, square->bytes);

    const char *value = p->host.data;
    for (int64_t col = 0; col < order; col++) {
        for (int64_t row = col + is_skew; row < order; row++, value += size) {
            memcpy((char *)square->data + (row * order + col) * size, value, size);
            void *image = memcpy((char *)square->data + (col * order + row) * size, value, size);
            if (is_skew)
                negate(image, m->type);
        }
    }
    return send_array(p, &p->values, matrix_of(m->type, order, order), square->data);
}

tdm_status read_market(parcel *p, source *s, const tdm_load_options *options)
{
    market m = {.p = p, .s = s};
    p->text = true;
    TRY(read_banner(&m));
    TRY(read_sizes(&m));
    m.type = m.layout == ARRAY && m.field == INTEGER ? TDM_I64 : text_type(options);
    TRY(read_lines(&m));
    p->may_repeat = m.layout == COORDINATE;
    if (m.layout == COORDINATE)
        return send_entries(p, m.type);

    p->kind = TDM_OBJECT_DENSE;
    if (m.symmetry != TDM_GENERAL)
        return send_triangle(&m);
    TRY(send_array(p, &p->values, matrix_of(m.type, p->shape[1], p->shape[0]), p->host.data));
    p->values = transposed(p->values);
    return TDM_OK;
}
