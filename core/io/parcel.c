/* Carrying a parcel's arrays between files, the host and the back end. */
#include "core/io/parcel.h"

#include "core/sparse/entries.h"
#include "core/tensor/transfer.h"

/* Raw values pass in pieces that stay in a cache. */
enum { PIECE_BYTES = 512 << 10 };

parcel open_parcel(request *r, size_t most_bytes)
{
    const list empty = {.most_bytes = most_bytes};
    return (parcel){r,
                    most_bytes,
                    .codes.payload = empty,
                    .blocks = empty,
                    .host = empty,
                    .host_at = {empty, empty}};
}

void close_parcel(parcel *p)
{
    list *lists[] = {&p->codes.payload, &p->blocks, &p->host, &p->host_at[0], &p->host_at[1]};
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++)
        free_list(lists[i]);
}

/* ---- To the back end ---- */

bool measure_outline(size_t *bytes, const tdm_operand *outline)
{
    int64_t size = 0;
    bool fits = countable(outline->rank, outline->shape) &&
                !__builtin_mul_overflow(count_of(outline), tdm_dtype_size(outline->type), &size);
    *bytes = (size_t)size;
    return fits;
}

static tdm_status measure(size_t *bytes, const tdm_operand *outline, tdm_status failure)
{
    if (measure_outline(bytes, outline))
        return TDM_OK;
    return tdm_fail(failure, "the bytes of shape %s in %s overflow 64 bits", shape_of(outline).text,
                    tdm_dtype_name(outline->type));
}

tdm_status make_array(parcel *p, tdm_operand *made, tdm_operand outline)
{
    size_t bytes = 0;
    TRY(measure(&bytes, &outline, TDM_ERR_MEMORY));
    TRY(check_limit(bytes, p->most_bytes));
    return make_temporary(p->r, made, &outline, outline.type);
}

tdm_status send_array(parcel *p, tdm_operand *made, tdm_operand outline, const void *host)
{
    TRY(make_array(p, made, outline));
    size_t bytes = count_of(made) * tdm_dtype_size(made->type);
    return bytes > 0 ? tdm_layer_upload(p->r->context->top, made->data, host, bytes) : TDM_OK;
}

static void swap_bytes(const list *l, size_t size)
{
    for (char *value = l->data; value < (char *)l->data + l->bytes; value += size) {
        for (size_t i = 0; i < size / 2; i++) {
            char held = value[i];
            value[i] = value[size - 1 - i];
            value[size - 1 - i] = held;
        }
    }
}

static tdm_status measure_promise(size_t *bytes, const source *s, const tdm_operand *outline)
{
    if (measure(bytes, outline, TDM_ERR_FORMAT) != TDM_OK)
        return blame_source(s, TDM_ERR_FORMAT);
    return check_promise(s, *bytes, "the values");
}

tdm_status read_raw(source *s, list *to, tdm_operand outline, bool is_big_endian)
{
    size_t bytes = 0;
    TRY(measure_promise(&bytes, s, &outline));
    TRY(read_list(s, to, bytes, "the values"));
    if (is_big_endian)
        swap_bytes(to, tdm_dtype_size(outline.type));
    return TDM_OK;
}

static tdm_operand piece_at(const tdm_operand *x, int64_t start)
{
    int64_t most = PIECE_BYTES / (int64_t)tdm_dtype_size(x->type), left = count_of(x) - start;
    return part_of(as_vector(*x), 0, start, left < most ? left : most);
}

/* Where the file's size cannot vouch for the values, they have to arrive before they get room. */
tdm_status read_array(parcel *p, source *s, tdm_operand outline, bool is_big_endian)
{
    if (s->size < 0) {
        TRY(read_raw(s, &p->host, outline, is_big_endian));
        return send_array(p, &p->values, outline, p->host.data);
    }

    size_t bytes = 0;
    TRY(measure_promise(&bytes, s, &outline));
    TRY(make_array(p, &p->values, outline));
    for (int64_t done = 0; done < count_of(&outline);) {
        const tdm_operand piece = piece_at(&p->values, done);
        TRY(read_raw(s, &p->host, piece, is_big_endian));
        TRY(tdm_layer_upload(p->r->context->top, piece.data, p->host.data, p->host.bytes));
        done += piece.shape[0];
    }
    return TDM_OK;
}

tdm_status add_entry(parcel *p, int64_t row, int64_t col, double value, tdm_dtype type)
{
    TRY(append_integer(&p->host_at[0], row));
    TRY(append_integer(&p->host_at[1], col));
    return append_real(&p->host, type, value);
}

static tdm_status send_list(parcel *p, tdm_operand *made, list *l, tdm_dtype type)
{
    TRY(send_array(p, made, vector_of(type, (int64_t)(l->bytes / tdm_dtype_size(type))), l->data));
    free_list(l);
    return TDM_OK;
}

tdm_status send_entries(parcel *p, tdm_dtype type)
{
    p->kind = TDM_OBJECT_SPARSE;
    TRY(check_entries((int64_t)(p->host_at[0].bytes / sizeof(int64_t))));
    TRY(send_list(p, &p->at[0], &p->host_at[0], TDM_I64));
    TRY(send_list(p, &p->at[1], &p->host_at[1], TDM_I64));
    return send_list(p, &p->values, &p->host, type);
}

/* ---- From it ---- */

tdm_status fetch_array(parcel *p, list *to, const tdm_operand *x, tdm_dtype type)
{
    size_t bytes = 0;
    tdm_operand outline = *x;
    outline.type = type;
    TRY(measure(&bytes, &outline, TDM_ERR_MEMORY));
    TRY(resize_list(to, bytes));
    return read_operand(p->r, to->data, x, type);
}

tdm_status fetch_entries(parcel *p, list *keys, list *values, bool transposes)
{
    tdm_operand places, order, sorted;
    const tdm_operand at[] = {p->at[transposes], p->at[!transposes]};
    TRY(make_keys(p->r, &places, at, p->shape[!transposes], 0));
    TRY(sort_keys(p->r, &places, &order, product(2, p->shape)));
    TRY(pick(p->r, &sorted, &p->values, &order));
    TRY(fetch_array(p, keys, &places, TDM_I64));
    return fetch_array(p, values, &sorted, sorted.type);
}

tdm_status write_array(parcel *p, sink *s, const tdm_operand *x)
{
    for (int64_t done = 0; done < count_of(x);) {
        const tdm_operand piece = piece_at(x, done);
        TRY(fetch_array(p, &p->host, &piece, piece.type));
        put_bytes(s, p->host.data, p->host.bytes);
        TRY(check_sink(s));
        done += piece.shape[0];
    }
    return TDM_OK;
}
