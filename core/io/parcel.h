/* An object on its way between a file and a context. Its operands are temporaries of one request,
 * or the user's, so after a failure only close_parcel() is left to do. */
#ifndef CORE_IO_PARCEL_H
#define CORE_IO_PARCEL_H

#include "core/io/codes.h"
#include "core/io/location.h"
#include "core/io/sink.h"
#include "core/io/source.h"
#include "core/sparse/lists.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values lie in memory as in the files");

typedef struct parcel {
    request *r;
    size_t most_bytes;

    tdm_object_kind kind;
    tdm_file_format format;
    bool text;
    tdm_operand values; /* dense or packed, or of the entries */
    codes codes;
    list blocks; /* of tdm_operand */

    /* Of a sparse matrix. Entries come in any order. */
    int64_t shape[2];
    tdm_operand at[2];
    tdm_sparse_format sparse_format;
    bool may_repeat; /* and then repeats add up */

    /* The host's side of `values` and `at`. The last two hold int64_t. */
    list host, host_at[2];
} parcel;

/* ---- parcel.c: between the host and the back end ---- */

parcel open_parcel(request *r, size_t most_bytes);
void close_parcel(parcel *p);

static inline size_t count_blocks(const parcel *p)
{
    return p->blocks.bytes / sizeof(tdm_operand);
}

static inline tdm_operand *block_of(const parcel *p, size_t i)
{
    return (tdm_operand *)p->blocks.data + i;
}

/* Outlines: operands that have a type and a shape, and no more. */
static inline tdm_operand vector_of(tdm_dtype type, int64_t length)
{
    return (tdm_operand){.type = type, .rank = 1, .shape = {length}};
}

static inline tdm_operand matrix_of(tdm_dtype type, int64_t rows, int64_t cols)
{
    return (tdm_operand){.type = type, .rank = 2, .shape = {rows, cols}};
}

/* Returns whether an outline's bytes can be counted. */
bool measure_outline(size_t *bytes, const tdm_operand *outline);

/* Each makes a packed temporary: not filled, from the host, and from a file's raw values. */
tdm_status make_array(parcel *p, tdm_operand *made, tdm_operand outline);
tdm_status send_array(parcel *p, tdm_operand *made, tdm_operand outline, const void *host);
tdm_status read_array(parcel *p, source *s, tdm_operand outline, bool is_big_endian);

/* Reads an outline's raw values into a list. */
tdm_status read_raw(source *s, list *to, tdm_operand outline, bool is_big_endian);

tdm_status add_entry(parcel *p, int64_t row, int64_t col, double value, tdm_dtype type);

/* Makes the parcel a sparse matrix of the entries on the host. */
tdm_status send_entries(parcel *p, tdm_dtype type);

/* Packed, and converted to `type`. */
tdm_status fetch_array(parcel *p, list *to, const tdm_operand *x, tdm_dtype type);

/* In row-major order, of the matrix or its transpose. A key is an entry's place in that order. */
tdm_status fetch_entries(parcel *p, list *keys, list *values, bool transposes);

/* x is packed. */
tdm_status write_array(parcel *p, sink *s, const tdm_operand *x);

/* ---- convert.c: between kinds and types ---- */

/* A packed matrix becomes its vector. */
tdm_status make_dense(parcel *p);

/* These two take the parcel as dense first. */
tdm_status make_codes(parcel *p, tdm_compression method);
tdm_status crop(parcel *p, const file_location *where);

/* Makes blocks the entries of a sparse matrix. */
tdm_status list_block_entries(parcel *p);

/* Of a dense one, a vector becomes a column. `format` is for the message. */
tdm_status make_matrix(parcel *p, const char *format);

tdm_status convert_values(parcel *p, tdm_dtype type);

/* These refuse to change a value. The second gives TDM_F32 or TDM_F64. */
tdm_status convert_exactly(parcel *p, tdm_operand *x, tdm_dtype type);
tdm_status make_real(parcel *p, tdm_operand *x);

/* ---- deliver.c and collect.c: to and from the user's object ---- */

tdm_status deliver(tdm_object *object, parcel *p, const tdm_load_options *options);
tdm_status collect(parcel *p, const tdm_object *object);

#endif
