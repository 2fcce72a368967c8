/* Writing Kaldi's objects, as text or binary. */
#include "core/io/kaldi.h"

#include <inttypes.h>

/* Kaldi reads no sparse matrix with so many. */
enum { TOO_MANY_SPARSE_ROWS = 10000000 };

/* ---- Making a parcel fit ---- */

static tdm_status check_extents(int rank, const int64_t *shape)
{
    if (rank > 2 || (rank > 0 && shape[0] > INT32_MAX) || (rank > 1 && shape[1] > INT32_MAX))
        return tdm_fail(TDM_ERR_SHAPE,
                        "the shape is %s, but Kaldi holds no more than two axes, of 32 bits each",
                        numbers_text(rank, shape).text);
    return TDM_OK;
}

/* Kaldi has only one empty matrix. */
static tdm_status fit_reals(parcel *p, tdm_operand *x)
{
    if (x->rank == 2 && count_of(x) == 0)
        x->shape[0] = x->shape[1] = 0;
    TRY(make_real(p, x));
    return is_packed(x) ? TDM_OK : replace_by_copy(p->r, x, x->type);
}

static tdm_status fit_dense(parcel *p, tdm_compression method)
{
    tdm_operand *x = &p->values;
    TRY(check_extents(x->rank, x->shape));
    if (x->rank == 2 && method)
        return make_codes(p, method);
    if (x->rank == 0)
        set_rank(x, 1);
    return x->rank == 1 && is_integer(x->type) ? convert_exactly(p, x, TDM_I32) : fit_reals(p, x);
}

static tdm_status fit_sparse(parcel *p)
{
    TRY(check_extents(2, p->shape));
    if (p->shape[0] >= TOO_MANY_SPARSE_ROWS)
        return tdm_fail(TDM_ERR_SHAPE,
                        "there are %" PRId64
                        " rows, and Kaldi reads fewer than %d of a sparse matrix",
                        p->shape[0], TOO_MANY_SPARSE_ROWS);
    TRY(make_real(p, &p->values));
    return fetch_entries(p, &p->host_at[0], &p->host, false);
}

static tdm_status fit(parcel *p, tdm_compression method)
{
    if (p->kind == TDM_OBJECT_CODES && (p->text || method))
        TRY(make_dense(p));
    for (size_t i = 0; i < count_blocks(p); i++) {
        TRY(check_extents(2, block_of(p, i)->shape));
        TRY(fit_reals(p, block_of(p, i)));
    }
    if (p->kind == TDM_OBJECT_PACKED && packed_order(p->values.shape[0]) < 0)
        return tdm_fail(TDM_ERR_SHAPE, "no packed matrix has %" PRId64 " values",
                        p->values.shape[0]);

    switch (p->kind) {
    case TDM_OBJECT_DENSE: return fit_dense(p, method);
    case TDM_OBJECT_SPARSE: return fit_sparse(p);
    case TDM_OBJECT_PACKED: return fit_reals(p, &p->values);
    default: return TDM_OK;
    }
}

/* ---- Numbers ---- */

static void put_sized(sink *s, const void *value, size_t size)
{
    put_bytes(s, &(uint8_t){(uint8_t)size}, 1);
    put_bytes(s, value, size);
}

static void put_int(sink *s, const parcel *p, int64_t value)
{
    if (p->text)
        put_format(s, "%" PRId64 " ", value);
    else
        put_sized(s, &value, sizeof(int32_t));
}

/* Of those on the host. */
static void put_value(sink *s, const parcel *p, tdm_dtype type, int64_t i)
{
    if (p->text) {
        put_real(s, real_at(&p->host, type, i), type);
        put_text(s, " ");
    } else {
        put_sized(s, (char *)p->host.data + i * tdm_dtype_size(type), tdm_dtype_size(type));
    }
}

/* ---- Objects ---- */

static tdm_status write_raw(sink *s, parcel *p, const tdm_operand *x)
{
    bool is_triangle = p->kind == TDM_OBJECT_PACKED;
    put_format(s, "%c%c ", x->type == TDM_F32 ? 'F' : 'D',
               is_triangle    ? 'P'
               : x->rank == 1 ? 'V'
                              : 'M');
    for (int axis = 0; axis < x->rank; axis++)
        put_int(s, p, is_triangle ? packed_order(x->shape[0]) : x->shape[axis]);
    return write_array(p, s, x);
}

static tdm_status write_reals(sink *s, parcel *p, const tdm_operand *x)
{
    if (!p->text)
        return write_raw(s, p, x);
    TRY(fetch_array(p, &p->host, x, x->type));

    bool is_triangle = p->kind == TDM_OBJECT_PACKED;
    int64_t count = count_of(x);
    put_text(s, is_triangle ? "[" : " [");
    for (int64_t i = 0, row = 0; i < count; row++) {
        put_text(s, is_triangle ? "\n" : x->rank == 2 ? "\n  " : " ");
        for (int64_t end = i + (is_triangle ? row + 1 : cols_of(x)); i < end; i++)
            put_value(s, p, x->type, i);
    }
    put_text(s, count > 0 ? "]\n" : " ]\n");
    return TDM_OK;
}

/* Text outside a table takes brackets, without which nothing would tell it for Kaldi's. */
static tdm_status write_integers(sink *s, parcel *p, kaldi_place place)
{
    bool has_brackets = p->text && place != KALDI_IN_TABLE;
    TRY(fetch_array(p, &p->host, &p->values, TDM_I32));
    if (!p->text)
        put_int(s, p, p->values.shape[0]);
    put_text(s, has_brackets ? "[ " : "");
    for (int64_t i = 0; i < p->values.shape[0]; i++)
        put_int(s, p, ((const int32_t *)p->host.data)[i]);
    put_text(s, has_brackets ? "]\n" : p->text ? "\n" : "");
    return TDM_OK;
}

static void put_codes(sink *s, const codes *c)
{
    put_text(s, c->form == TDM_COMPRESS_QUARTILES ? "CM "
                : c->form == TDM_COMPRESS_16_BITS ? "CM2 "
                                                  : "CM3 ");
    put_bytes(s, &c->header, sizeof c->header);
    put_bytes(s, c->payload.data, c->payload.bytes);
}

static void put_sparse(sink *s, const parcel *p)
{
    const list *keys = &p->host_at[0];
    int64_t cols = p->shape[1];
    put_text(s, p->text ? "rows=" : "SM ");
    put_int(s, p, p->shape[0]);
    for (int64_t row = 0, e = 0, end = 0; row < p->shape[0]; row++) {
        while (end < p->values.shape[0] && integer_at(keys, end) / cols == row)
            end++;
        put_text(s, p->text ? "dim=" : "SV ");
        put_int(s, p, cols);
        if (p->text)
            put_text(s, "[ ");
        else
            put_int(s, p, end - e);
        for (; e < end; e++) {
            put_int(s, p, integer_at(keys, e) % cols);
            put_value(s, p, p->values.type, e);
        }
        put_text(s, p->text ? "] " : "");
    }
    put_text(s, p->text ? "\n" : "");
}

static tdm_status write_blocks(sink *s, parcel *p)
{
    put_text(s, BLOCKS_START " ");
    put_int(s, p, (int64_t)count_blocks(p));
    for (size_t i = 0; i < count_blocks(p); i++)
        TRY(write_reals(s, p, block_of(p, i)));
    put_text(s, BLOCKS_END " ");
    return TDM_OK;
}

tdm_status write_kaldi(sink *s, parcel *p, const tdm_save_options *options, kaldi_place place)
{
    p->text = options->text;
    TRY(fit(p, options->compression));
    if (!p->text && place != KALDI_AFTER_BINARY)
        put_bytes(s, KALDI_MARKER, MARKER_BYTES);

    switch (p->kind) {
    case TDM_OBJECT_CODES: put_codes(s, &p->codes); return TDM_OK;
    case TDM_OBJECT_SPARSE: put_sparse(s, p); return TDM_OK;
    case TDM_OBJECT_BLOCKS: return write_blocks(s, p);
    default:
        return p->values.type == TDM_I32 ? write_integers(s, p, place)
                                         : write_reals(s, p, &p->values);
    }
}
