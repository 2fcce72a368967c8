/* Writing Matrix Market. Its readers take values as double, so a float gets a double's digits. */
#include "core/io/formats.h"

#include <inttypes.h>
#include <math.h>

static const char *const symmetry_names[] = {"general", "symmetric", "skew-symmetric"};

static void put_header(sink *s, const char *layout, const char *field, tdm_symmetry symmetry,
                       const int64_t shape[2])
{
    put_format(s, "%%%%MatrixMarket matrix %s %s %s\n%" PRId64 " %" PRId64, layout, field,
               symmetry_names[symmetry], shape[0], shape[1]);
}

static void put_value(sink *s, const list *values, tdm_dtype type, int64_t i)
{
    if (type == TDM_I64)
        put_format(s, "%" PRId64, integer_at(values, i));
    else
        put_real(s, real_at(values, type, i), TDM_F64);
}

static bool is_listed(tdm_symmetry symmetry, int64_t row, int64_t col)
{
    return symmetry == TDM_GENERAL || row > col || (row == col && symmetry == TDM_SYMMETRIC);
}

static bool mirrors(const list *values, int64_t i, const list *images, int64_t j, tdm_dtype type,
                    tdm_symmetry symmetry)
{
    bool is_skew = symmetry == TDM_SKEW_SYMMETRIC;
    if (type == TDM_I64) {
        int64_t x = integer_at(values, i), y = integer_at(images, j);
        return is_skew ? y != INT64_MIN && x == -y : x == y;
    }
    double x = real_at(values, type, i), y = real_at(images, type, j);
    return x == (is_skew ? -y : y) || (isnan(x) && isnan(y));
}

static tdm_status refuse_asymmetry(tdm_symmetry symmetry, int64_t place, int64_t order)
{
    return tdm_fail(TDM_ERR_DATA, "the matrix is not %s at [%" PRId64 ", %" PRId64 "]",
                    symmetry_names[symmetry], place / order, place % order);
}

static tdm_status check_square_shape(const int64_t shape[2], tdm_symmetry symmetry)
{
    if (symmetry != TDM_GENERAL && shape[0] != shape[1])
        return tdm_fail(TDM_ERR_SHAPE, "the shape is %s, but only a square is %s",
                        numbers_text(2, shape).text, symmetry_names[symmetry]);
    return TDM_OK;
}

/* A NaN is its own image, but is not the 0 that a skew diagonal is read as. */
static bool spoils_diagonal(const list *values, int64_t i, tdm_dtype type, tdm_symmetry symmetry)
{
    return symmetry == TDM_SKEW_SYMMETRIC && type != TDM_I64 && isnan(real_at(values, type, i));
}

static tdm_status write_elements(sink *s, parcel *p, tdm_symmetry symmetry)
{
    TRY(make_matrix(p, "Matrix Market"));
    const tdm_operand *x = &p->values;
    const list *values = &p->host;
    int64_t rows = x->shape[0], cols = x->shape[1], count = count_of(x);
    tdm_dtype type = is_integer(x->type) ? TDM_I64 : computing_type(x->type);
    TRY(check_square_shape(x->shape, symmetry));
    TRY(fetch_array(p, &p->host, x, type));
    for (int64_t i = 0; symmetry != TDM_GENERAL && i < count; i++) {
        int64_t image = i % cols * cols + i / cols;
        if (!mirrors(values, i, values, image, type, symmetry) ||
            (i == image && spoils_diagonal(values, i, type, symmetry)))
            return refuse_asymmetry(symmetry, i, cols);
    }

    put_header(s, "array", type == TDM_I64 ? "integer" : "real", symmetry, x->shape);
    put_text(s, "\n");
    for (int64_t i = 0; i < count; i++) {
        if (is_listed(symmetry, i % rows, i / rows)) {
            put_value(s, values, type, i % rows * cols + i / rows);
            put_text(s, "\n");
        }
    }
    return TDM_OK;
}

/* The matrix's own entries have been fetched. */
static tdm_status check_entry_symmetry(parcel *p, const tdm_save_options *options, list *images)
{
    const list *keys = &p->host_at[0], *values = &p->host;
    tdm_dtype type = p->values.type;
    int64_t order = p->shape[0];
    TRY(fetch_entries(p, &p->host_at[1], images, true));
    for (int64_t e = 0; e < p->values.shape[0]; e++) {
        int64_t key = integer_at(keys, e), image = integer_at(&p->host_at[1], e);
        bool differs =
            !mirrors(values, e, images, e, type, options->symmetry) ||
            (key / order == key % order && spoils_diagonal(values, e, type, options->symmetry));
        if (key != image || (differs && !options->pattern))
            return refuse_asymmetry(options->symmetry, key < image ? key : image, order);
    }
    return TDM_OK;
}

static tdm_status write_entries(sink *s, parcel *p, const tdm_save_options *options)
{
    tdm_symmetry symmetry = options->symmetry;
    const list *keys = &p->host_at[0];
    int64_t cols = p->shape[1], count = p->values.shape[0], listed = 0;
    TRY(check_square_shape(p->shape, symmetry));
    TRY(convert_values(p, is_integer(p->values.type) ? TDM_I64 : computing_type(p->values.type)));
    TRY(fetch_entries(p, &p->host_at[0], &p->host, false));

    list images = {0};
    tdm_status status =
        symmetry == TDM_GENERAL ? TDM_OK : check_entry_symmetry(p, options, &images);
    free_list(&images);
    TRY(status);

    const char *field = options->pattern            ? "pattern"
                        : p->values.type == TDM_I64 ? "integer"
                                                    : "real";
    for (int64_t e = 0; e < count; e++)
        listed += is_listed(symmetry, integer_at(keys, e) / cols, integer_at(keys, e) % cols);
    put_header(s, "coordinate", field, symmetry, p->shape);
    put_format(s, " %" PRId64 "\n", listed);

    for (int64_t e = 0; e < count; e++) {
        int64_t row = integer_at(keys, e) / cols, col = integer_at(keys, e) % cols;
        if (!is_listed(symmetry, row, col))
            continue;
        put_format(s, "%" PRId64 " %" PRId64 "%s", row + 1, col + 1, options->pattern ? "" : " ");
        if (!options->pattern)
            put_value(s, &p->host, p->values.type, e);
        put_text(s, "\n");
    }
    return TDM_OK;
}

tdm_status write_market(sink *s, parcel *p, const tdm_save_options *options)
{
    if (p->kind == TDM_OBJECT_SPARSE)
        return write_entries(s, p, options);
    if (options->pattern)
        return tdm_fail(TDM_ERR_ARGUMENT, "only a sparse matrix is written as a pattern");
    return write_elements(s, p, options->symmetry);
}
