/* NumPy's .npy: a magic string, a version, a Python dictionary and the raw values. */
#include "core/io/formats.h"
#include "core/text.h"

#include <inttypes.h>

static const char magic[] = "\x93NUMPY";

enum { MAGIC_BYTES = sizeof magic - 1, LONGEST_HEADER = 1 << 20, HEADER_ALIGNMENT = 64 };

/* The first row of each type is what is written. NumPy has no bfloat16 of its own, and saves that
 * of ml_dtypes as two bytes without a type. */
typedef struct npy_type {
    const char *code;
    tdm_dtype type;
} npy_type;

static const npy_type types[] = {
    {"f4", TDM_F32}, {"f8", TDM_F64}, {"f2", TDM_F16}, {"V2", TDM_BF16}, {"i4", TDM_I32},
    {"i8", TDM_I64}, {"u1", TDM_U8},  {"b1", TDM_U8},  {"i1", TDM_I32},  {"i2", TDM_I32},
    {"u2", TDM_I32}, {"u4", TDM_I64}, {"u8", TDM_I64}, {NULL, 0},
};

bool sees_npy(source *s)
{
    return sees_bytes(s, 0, magic, MAGIC_BYTES);
}

/* ---- The header ---- */

typedef struct npy_header {
    const char *next;
    char descr[32];
    bool has_order, has_shape, is_fortran;
    tdm_operand outline;
} npy_header;

static bool accept(npy_header *h, const char *text)
{
    h->next += strspn(h->next, " \t\r\n");
    bool is_there = strncmp(h->next, text, strlen(text)) == 0;
    h->next += is_there ? strlen(text) : 0;
    return is_there;
}

static bool parse_string(npy_header *h, char *text, size_t size)
{
    const char *quote = accept(h, "'") ? "'" : accept(h, "\"") ? "\"" : NULL;
    size_t length = quote ? strcspn(h->next, quote) : size;
    if (length >= size)
        return false;
    tdm_format(text, size, "%.*s", (int)length, h->next);
    h->next += length;
    return accept(h, quote);
}

/* It counts the axes beyond those that it has room for. */
static bool parse_shape(npy_header *h)
{
    tdm_operand *x = &h->outline;
    h->has_shape = accept(h, "(");
    for (x->rank = 0; h->has_shape && !accept(h, ")"); x->rank++) {
        size_t length = strspn(h->next, "0123456789");
        if (!parse_integer(&x->shape[x->rank % TDM_MAX_RANK], h->next, length))
            return false;
        h->next += length;
        accept(h, "L"); /* Python 2's */
        if (!accept(h, ",") && *h->next != ')')
            return false;
    }
    return h->has_shape;
}

static bool parse_item(npy_header *h)
{
    char key[16];
    if (!parse_string(h, key, sizeof key) || !accept(h, ":"))
        return false;
    if (strcmp(key, "descr") == 0)
        return parse_string(h, h->descr, sizeof h->descr);
    if (strcmp(key, "shape") == 0)
        return parse_shape(h);
    h->is_fortran = accept(h, "True");
    h->has_order = strcmp(key, "fortran_order") == 0 && (h->is_fortran || accept(h, "False"));
    return h->has_order;
}

static bool parse_dictionary(npy_header *h)
{
    if (!accept(h, "{"))
        return false;
    while (!accept(h, "}"))
        if (!parse_item(h) || (!accept(h, ",") && *h->next != '}'))
            return false;
    return accept(h, "") && !*h->next;
}

static tdm_status read_header(npy_header *h, source *s, list *text)
{
    uint8_t start[MAGIC_BYTES + 2];
    uint32_t length = 0;
    TRY(read_bytes(s, start, sizeof start, "the header"));
    int major = start[MAGIC_BYTES], minor = start[MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0)
        return refuse_source(s, "the version is %d.%d; those known are 1.0 to 3.0", major, minor);
    TRY(read_bytes(s, &length, major == 1 ? 2 : 4, "the header"));
    if (length > LONGEST_HEADER)
        return refuse_source(s, "the header has %" PRIu32 " bytes, and may have %d", length,
                             LONGEST_HEADER);
    TRY(read_list(s, text, length, "the header"));
    TRY(append(text, "", 1));

    h->next = text->data;
    if (!parse_dictionary(h))
        return *h->next == '['
                   ? refuse_source(s, "the array is structured, which is not supported")
                   : refuse_source(s, "the header is malformed at %s", quoted(h->next).text);
    if (!*h->descr || !h->has_order || !h->has_shape)
        return refuse_source(s, "the header lacks one of descr, fortran_order and shape");
    if (h->outline.rank > TDM_MAX_RANK)
        return refuse_source(s, "the array has %d axes, and a tensor at most %d", h->outline.rank,
                             TDM_MAX_RANK);
    return TDM_OK;
}

/* ---- Reading ---- */

static tdm_status refuse_type(const source *s, const char *descr, char letter)
{
    const char *kind = letter == 'c'                    ? " (complex)"
                       : letter == 'O'                  ? " (pickled objects)"
                       : letter == 'U' || letter == 'S' ? " (strings)"
                                                        : "";
    return refuse_source(s, "the type %s%s is not supported", quoted(descr).text, kind);
}

/* Integers of a type that tensors lack, which `code` names. */
static tdm_status read_widened(parcel *p, source *s, tdm_operand outline, const char *code,
                               bool is_big_endian)
{
    size_t size = code[1] - '0';
    tdm_operand stored = outline;
    stored.type = size == 1 ? TDM_U8 : size == 2 ? TDM_F16 : size == 4 ? TDM_I32 : TDM_I64;
    TRY(read_raw(s, &p->host_at[0], stored, is_big_endian));

    TRY(resize_list(&p->host, 0));
    for (size_t at = 0; at < p->host_at[0].bytes; at += size) {
        int64_t value = 0;
        memcpy(&value, (char *)p->host_at[0].data + at, size);
        if (value < 0)
            return refuse_source(s, "element %zu is %" PRIu64 ", which does not fit i64", at / size,
                                 (uint64_t)value);
        if (code[0] == 'i' && value >> (CHAR_BIT * size - 1))
            value -= (int64_t)1 << CHAR_BIT * size;
        TRY(append(&p->host, &value, tdm_dtype_size(outline.type)));
    }
    return send_array(p, &p->values, outline, p->host.data);
}

static tdm_operand with_axes_reversed(tdm_operand x)
{
    for (int axis = 0; axis < x.rank / 2; axis++)
        x = with_axes_swapped(x, axis, x.rank - 1 - axis);
    return x;
}

tdm_status read_npy(parcel *p, source *s, const tdm_load_options *options)
{
    (void)options;
    npy_header h = {0};
    s->line = 0;
    TRY(read_header(&h, s, &p->host));

    const char *code = h.descr + (strchr("<>|=", *h.descr) != NULL);
    const npy_type *t = types;
    while (t->code && strcmp(t->code, code) != 0)
        t++;
    if (!t->code)
        return refuse_type(s, h.descr, *code);

    h.outline.type = t->type;
    const tdm_operand outline = h.is_fortran ? with_axes_reversed(h.outline) : h.outline;
    bool is_big_endian = *h.descr == '>';
    bool is_native = (size_t)(code[1] - '0') == tdm_dtype_size(t->type) && strcmp(code, "u8") != 0;
    TRY(is_native ? read_array(p, s, outline, is_big_endian)
                  : read_widened(p, s, outline, code, is_big_endian));
    p->kind = TDM_OBJECT_DENSE;
    p->values = h.is_fortran ? with_axes_reversed(p->values) : p->values;
    return TDM_OK;
}

/* ---- Writing ---- */

tdm_status write_npy(sink *s, parcel *p, const tdm_save_options *options)
{
    (void)options;
    TRY(make_dense(p));
    tdm_operand x = p->values;
    if (!is_packed(&x))
        TRY(replace_by_copy(p->r, &x, x.type));
    const npy_type *t = types;
    while (t->type != x.type)
        t++;

    char header[sizeof(shape_text) + 2UL * HEADER_ALIGNMENT];
    const shape_text shape = shape_of(&x);
    int length = tdm_format(header, sizeof header,
                            "{'descr': '%c%s', 'fortran_order': False, 'shape': (%.*s%s), }",
                            x.type == TDM_U8 ? '|' : '<', t->code, (int)strlen(shape.text) - 2,
                            shape.text + 1, x.rank == 1 ? "," : "");
    int padding = HEADER_ALIGNMENT - 1 - (MAGIC_BYTES + 4 + length) % HEADER_ALIGNMENT;

    put_bytes(s, magic, MAGIC_BYTES);
    put_bytes(s, "\1\0", 2);
    put_bytes(s, &(uint16_t){(uint16_t)(length + padding + 1)}, 2);
    put_text(s, header);
    put_format(s, "%*s\n", padding, "");
    return write_array(p, s, &x);
}
