/* CNTK's records between BMAT and EMAT. Text has the fields of the binary form, in the same order,
 * and a binary string is UTF-16 with a terminator. */
#include "core/io/formats.h"

#include <inttypes.h>

enum { BY_COLUMNS = 0, BY_ROWS = 1, BMAT_CSC = 6, BMAT_CSR = 7 };

static const char binary_start[] = "B\0M\0A\0T\0\0", binary_end[] = "E\0M\0A\0T\0\0";

/* CNTK's general matrix class begins with a letter for dense or sparse. */
static bool has_letter(source *s)
{
    return peek(s) == 'd' || peek(s) == 's';
}

bool sees_bmat(source *s)
{
    size_t start = has_letter(s);
    if (sees_bytes(s, start, binary_start, sizeof binary_start))
        return true;
    while (start > 0 && start < sizeof(word) && is_blank(peek_at(s, start)))
        start++;
    return start != 1 && sees_word(s, start, "BMAT");
}

/* ---- Reading ---- */

static tdm_status read_count(const parcel *p, source *s, int64_t *value, size_t size, int64_t most,
                             const char *what)
{
    if (p->text) {
        skip_space(s);
        return scan_integer(s, value, 0, most, what);
    }
    uint64_t stored = 0;
    TRY(read_bytes(s, &stored, size, what));
    if (most < 0 || stored > (uint64_t)most)
        return refuse_source(s, "%s is %" PRIu64 "; it must be 0 to %" PRId64, what, stored, most);
    *value = (int64_t)stored;
    return TDM_OK;
}

static tdm_status skip_name(const parcel *p, source *s)
{
    if (p->text) {
        word w;
        skip_space(s);
        return scan_word(s, &w, "the name");
    }
    for (uint16_t unit = 1; unit != 0;)
        TRY(read_bytes(s, &unit, sizeof unit, "the name"));
    return TDM_OK;
}

static tdm_status read_extents(parcel *p, source *s, int first_axis)
{
    static const char *const names[] = {"the number of rows", "the number of columns"};
    for (int i = 0; i < 2; i++)
        TRY(read_count(p, s, &p->shape[i != first_axis], 8, INT64_MAX, names[i != first_axis]));
    if (!countable(2, p->shape))
        return refuse_source(s, "the shape %s overflows 64 bits", numbers_text(2, p->shape).text);
    return TDM_OK;
}

static tdm_status read_values(parcel *p, source *s, tdm_operand outline)
{
    if (!p->text)
        return read_raw(s, &p->host, outline, false);
    for (int64_t i = 0; i < count_of(&outline); i++) {
        skip_space(s);
        TRY(scan_real_into(s, &p->host, outline.type));
    }
    return TDM_OK;
}

static tdm_status read_dense(parcel *p, source *s, tdm_dtype type, bool by_columns)
{
    TRY(read_extents(p, s, 0));
    const tdm_operand outline = matrix_of(type, p->shape[by_columns], p->shape[!by_columns]);
    if (p->text) {
        TRY(read_values(p, s, outline));
        TRY(send_array(p, &p->values, outline, p->host.data));
    } else {
        TRY(read_array(p, s, outline, false));
    }
    p->kind = TDM_OBJECT_DENSE;
    p->values = by_columns ? transposed(p->values) : p->values;
    return TDM_OK;
}

/* Gives each entry its place on the major axis. */
static tdm_status read_offsets(parcel *p, source *s, int major, int64_t entries)
{
    int64_t done = 0, end = 0;
    TRY(read_count(p, s, &end, 8, 0, "the first offset"));
    for (int64_t line = 0; line < p->shape[major]; line++) {
        TRY(read_count(p, s, &end, 8, entries, "an offset"));
        if (end < done)
            return refuse_source(s, "an offset is %" PRId64 ", below the %" PRId64 " before it",
                                 end, done);
        for (; done < end; done++)
            TRY(append_integer(&p->host_at[major], line));
    }
    if (done < entries)
        return refuse_source(s, "the last offset is %" PRId64 ", but there are %" PRId64 " entries",
                             done, entries);
    return TDM_OK;
}

static tdm_status read_sparse(parcel *p, source *s, tdm_dtype type, int major)
{
    int64_t entries = 0, index = 0;
    TRY(read_count(p, s, &entries, 8, TDM_MAX_ENTRIES, "the number of entries"));
    TRY(read_extents(p, s, 1));
    TRY(read_values(p, s, vector_of(type, entries)));
    for (int64_t e = 0; e < entries; e++) {
        TRY(read_count(p, s, &index, 8, p->shape[!major] - 1, "an index"));
        TRY(append_integer(&p->host_at[!major], index));
    }
    if (entries > 0)
        TRY(read_offsets(p, s, major, entries));
    p->sparse_format = major ? TDM_CSC : TDM_CSR;
    p->may_repeat = true;
    return send_entries(p, type);
}

tdm_status read_bmat(parcel *p, source *s, const tdm_load_options *options)
{
    (void)options;
    s->next += has_letter(s);
    p->text = !take_bytes(s, binary_start, sizeof binary_start);
    if (p->text)
        TRY(scan_keyword(s, "BMAT"));
    else
        s->line = 0;

    int64_t size = 0, format = 0;
    TRY(read_count(p, s, &size, 8, INT64_MAX, "the size of a value"));
    if (size != sizeof(float) && size != sizeof(double))
        return refuse_source(s, "the size of a value is %" PRId64 "; it must be 4 or 8", size);
    TRY(skip_name(p, s));
    TRY(read_count(p, s, &format, 4, INT32_MAX, "the format"));

    tdm_dtype type = size == sizeof(float) ? TDM_F32 : TDM_F64;
    if (format == BY_COLUMNS || format == BY_ROWS)
        TRY(read_dense(p, s, type, format == BY_COLUMNS));
    else if (format == BMAT_CSC || format == BMAT_CSR)
        TRY(read_sparse(p, s, type, format == BMAT_CSC));
    else
        return refuse_source(
            s, "the format is %" PRId64 "; it must be 0 or 1 (dense), 6 (CSC) or 7 (CSR)", format);

    if (p->text) {
        skip_space(s);
        return scan_keyword(s, "EMAT");
    }
    return take_bytes(s, binary_end, sizeof binary_end) ? TDM_OK
                                                        : refuse_source(s, "EMAT is missing");
}

/* ---- Writing ---- */

static void put_string(sink *s, const parcel *p, const char *text)
{
    if (p->text)
        put_format(s, " %s", text);
    for (size_t i = 0; !p->text && i <= strlen(text); i++)
        put_bytes(s, &(uint16_t){(uint16_t)text[i]}, 2);
}

static void put_count(sink *s, const parcel *p, int64_t value, size_t size)
{
    if (p->text)
        put_format(s, " %" PRId64, value);
    else
        put_bytes(s, &value, size);
}

static void put_start(sink *s, const parcel *p, const char *name, int format)
{
    put_string(s, p, "BMAT");
    put_count(s, p, (int64_t)tdm_dtype_size(p->values.type), 8);
    put_string(s, p, name);
    put_count(s, p, format, 4);
}

/* Those on the host. */
static void put_values(sink *s, const parcel *p)
{
    if (!p->text)
        put_bytes(s, p->host.data, p->host.bytes);
    for (int64_t i = 0; p->text && i < count_of(&p->values); i++) {
        put_text(s, " ");
        put_real(s, real_at(&p->host, p->values.type, i), p->values.type);
    }
}

static tdm_status write_dense(sink *s, parcel *p)
{
    TRY(make_matrix(p, "BMAT"));
    TRY(make_real(p, &p->values));
    const tdm_operand columns = transposed(p->values);
    TRY(fetch_array(p, &p->host, &columns, columns.type));

    put_start(s, p, "unnamed", BY_COLUMNS);
    put_count(s, p, p->values.shape[0], 8);
    put_count(s, p, p->values.shape[1], 8);
    put_values(s, p);
    return TDM_OK;
}

static tdm_status write_sparse(sink *s, parcel *p)
{
    int major = p->sparse_format == TDM_CSC || p->sparse_format == TDM_STORED_COLUMNS;
    int64_t entries = p->values.shape[0], width = p->shape[!major];
    const list *keys = &p->host_at[0];

    /* A few stored rows of a vast matrix would fill the disk with the offsets of all the others. */
    if (entries > 0 && p->shape[major] > INT32_MAX)
        return tdm_fail(TDM_ERR_SHAPE,
                        "there are %" PRId64 " %s, and BMAT has an offset for each of at most %d",
                        p->shape[major], major ? "columns" : "rows", INT32_MAX);
    TRY(make_real(p, &p->values));
    TRY(fetch_entries(p, &p->host_at[0], &p->host, major));

    put_start(s, p, "nnmatrix", major ? BMAT_CSC : BMAT_CSR);
    put_count(s, p, entries, 8);
    put_count(s, p, p->shape[1], 8);
    put_count(s, p, p->shape[0], 8);
    put_values(s, p);
    for (int64_t e = 0; e < entries; e++)
        put_count(s, p, integer_at(keys, e) % width, 8);
    for (int64_t line = 0, e = 0; entries > 0 && line <= p->shape[major]; line++) {
        while (e < entries && integer_at(keys, e) / width < line)
            e++;
        put_count(s, p, e, 8);
        TRY(check_sink(s));
    }
    return TDM_OK;
}

tdm_status write_bmat(sink *s, parcel *p, const tdm_save_options *options)
{
    p->text = options->text;
    TRY(p->kind == TDM_OBJECT_SPARSE ? write_sparse(s, p) : write_dense(s, p));
    put_string(s, p, "EMAT");
    return TDM_OK;
}
