/* Reading Kaldi's text. Brackets hold a vector, a matrix or a packed matrix, which only the breaks
 * between their rows tell apart. */
#include "core/io/kaldi.h"

#include <inttypes.h>

/* What is known of the values between brackets. */
typedef struct rows_seen {
    int64_t count;           /* of values */
    int64_t rows;            /* that have ended, with a value or more */
    int64_t width;           /* of the first of those */
    int64_t start;           /* of the row that has not ended */
    bool has_break;          /* between the brackets */
    bool is_even, is_rising; /* the rows are all as long, or each one longer */
} rows_seen;

static tdm_status expect(source *s, const char *text)
{
    skip_space(s);
    return take_text(s, text) ? TDM_OK : refuse_next(s, text);
}

static tdm_status read_count(source *s, int64_t *value, const char *what)
{
    skip_space(s);
    return scan_integer(s, value, 0, INT32_MAX, what);
}

/* ---- Dense and packed ---- */

static tdm_status end_row(source *s, rows_seen *seen, const tdm_load_options *options)
{
    int64_t length = seen->count - seen->start;
    if (length == 0)
        return TDM_OK;
    seen->start = seen->count;
    seen->width = seen->rows++ == 0 ? length : seen->width;
    seen->is_even &= length == seen->width;
    seen->is_rising &= length == seen->rows;

    if (options->kind == TDM_OBJECT_PACKED || seen->is_even ||
        (seen->is_rising && !options->kind && !options->rank))
        return TDM_OK;
    return refuse_source(s, "row %" PRId64 " has %" PRId64 " values, and the first %" PRId64 "%s",
                         seen->rows - 1, length, seen->width,
                         seen->is_rising ? ", as in a packed matrix" : "");
}

static tdm_status read_rows(parcel *p, source *s, rows_seen *seen, const tdm_load_options *options)
{
    *seen = (rows_seen){.is_even = true, .is_rising = true};
    p->host.bytes = 0;
    TRY(expect(s, "["));
    for (int c = skip_blanks(s); c != ']'; c = skip_blanks(s)) {
        if (c == EOF)
            return refuse_next(s, "]");
        if (c == ';' || ends_line(c)) {
            if (options->rank == 1 && options->kind != TDM_OBJECT_PACKED)
                return refuse_source(s, "a vector was asked for, and those have no rows to end");
            TRY(end_row(s, seen, options));
            seen->has_break = true;
            s->next += !take_line_end(s);
        } else {
            TRY(scan_real_into(s, &p->host, text_type(options)));
            seen->count++;
        }
    }
    s->next++;
    return end_row(s, seen, options);
}

static tdm_status read_brackets(parcel *p, source *s, const tdm_load_options *options)
{
    rows_seen seen;
    TRY(read_rows(p, s, &seen, options));
    p->kind =
        options->kind == TDM_OBJECT_PACKED || !seen.is_even ? TDM_OBJECT_PACKED : TDM_OBJECT_DENSE;
    if (p->kind == TDM_OBJECT_PACKED && packed_order(seen.count) < 0)
        return refuse_source(s, "no packed matrix has %" PRId64 " values", seen.count);

    bool wants_matrix = options->rank == 2 || options->kind == TDM_OBJECT_SPARSE ||
                        options->kind == TDM_OBJECT_CODES;
    bool is_vector = p->kind == TDM_OBJECT_PACKED || options->rank == 1 ||
                     (!wants_matrix && !seen.has_break && seen.count > 0);
    tdm_dtype type = text_type(options);
    return send_array(p, &p->values,
                      is_vector ? vector_of(type, seen.count)
                                : matrix_of(type, seen.rows, seen.width),
                      p->host.data);
}

/* The older form, after its token. */
static tdm_status read_packed(parcel *p, source *s, tdm_dtype type)
{
    int64_t order = 0;
    TRY(read_count(s, &order, "the number of rows"));
    const tdm_operand outline = vector_of(type, order * (order + 1) / 2);
    for (int64_t i = 0; i < outline.shape[0]; i++) {
        skip_space(s);
        TRY(scan_real_into(s, &p->host, type));
    }
    p->kind = TDM_OBJECT_PACKED;
    return send_array(p, &p->values, outline, p->host.data);
}

static tdm_status read_blocks(parcel *p, source *s, const tdm_load_options *options)
{
    int64_t count = 0;
    TRY(read_count(s, &count, "the number of blocks"));
    for (int64_t i = 0; i < count; i++) {
        TRY(read_brackets(p, s, TDM_LOADING(.rank = 2, .type = options->type)));
        TRY(append(&p->blocks, &p->values, sizeof p->values));
    }
    p->kind = TDM_OBJECT_BLOCKS;
    return TDM_OK;
}

/* ---- Others ---- */

static tdm_status read_sparse_row(parcel *p, source *s, tdm_dtype type)
{
    int64_t cols = 0, col = 0;
    double value = 0;
    TRY(expect(s, "dim="));
    TRY(read_count(s, &cols, "the number of columns"));
    TRY(add_row(p, s, cols));
    TRY(expect(s, "["));
    while (skip_space(s) != ']') {
        TRY(scan_integer(s, &col, 0, cols - 1, "a column"));
        skip_space(s);
        TRY(scan_real(s, &value, type));
        TRY(add_rising_entry(p, s, col, value, type));
    }
    s->next++;
    return TDM_OK;
}

static tdm_status read_sparse(parcel *p, source *s, tdm_dtype type)
{
    int64_t rows = 0;
    TRY(read_count(s, &rows, "the number of rows"));
    while (p->shape[0] < rows)
        TRY(read_sparse_row(p, s, type));
    return send_entries(p, type);
}

/* The rest of the line, if `has_any`. */
static tdm_status read_integers(parcel *p, source *s, bool has_any)
{
    int64_t length = 0, value = 0;
    for (; has_any && !ends_line(skip_blanks(s)); length++) {
        TRY(scan_integer(s, &value, INT32_MIN, INT32_MAX, "a value outside brackets"));
        TRY(append(&p->host, &value, sizeof(int32_t)));
    }
    p->kind = TDM_OBJECT_DENSE;
    return send_array(p, &p->values, vector_of(TDM_I32, length), p->host.data);
}

/* After a key alone on its line come either brackets or the next key, which may be "[noise]". */
static bool reaches_brackets(source *s)
{
    while (skip_white_space(s) == '#')
        skip_rest_of_line(s);
    return sees_word(s, 0, "[") || sees_word(s, 0, "[]");
}

tdm_status read_kaldi_text(parcel *p, source *s, const tdm_load_options *options)
{
    int first = skip_blanks(s);
    if (first == EOF)
        return refuse_next(s, "an object");
    if (ends_line(first) && !reaches_brackets(s))
        return read_integers(p, s, false);

    if (peek(s) == '[')
        return read_brackets(p, s, options);
    if (take_text(s, "rows="))
        return read_sparse(p, s, text_type(options));
    if (take_text(s, "FP") || take_text(s, "DP"))
        return read_packed(p, s, first == 'F' ? TDM_F32 : TDM_F64);
    if (take_text(s, BLOCKS_START)) {
        TRY(read_blocks(p, s, options));
        return expect(s, BLOCKS_END);
    }
    if (!is_digit(first) && first != '-' && first != '+')
        return refuse_next(s, "a matrix or a vector");
    return options->kind == TDM_OBJECT_BLOCKS ? read_blocks(p, s, options)
                                              : read_integers(p, s, true);
}
