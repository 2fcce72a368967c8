/* Reading Kaldi's binary objects. Most begin with a token, and a number begins with its size. */
#include "core/io/kaldi.h"
#include "core/text.h"

#include <inttypes.h>

static tdm_status read_int(source *s, int64_t *value, int64_t least, int64_t most, const char *what)
{
    uint8_t size = 0;
    int32_t stored = 0;
    TRY(read_bytes(s, &size, 1, what));
    if (size != sizeof stored)
        return refuse_source(s, "%s has the size byte %d, and not 4", what, size);
    TRY(read_bytes(s, &stored, sizeof stored, what));
    if (stored < least || stored > most)
        return refuse_source(s, "%s is %d; it must be %" PRId64 " to %" PRId64, what, stored, least,
                             most);
    *value = stored;
    return TDM_OK;
}

static tdm_status read_count(source *s, int64_t *value, const char *what)
{
    return read_int(s, value, 0, INT32_MAX, what);
}

static tdm_status read_token(source *s, word *token)
{
    token->length = 0;
    do
        TRY(read_bytes(s, &token->text[token->length], 1, "a token"));
    while (token->text[token->length] != ' ' && ++token->length < sizeof BLOCKS_END);
    token->text[token->length] = '\0';
    return TDM_OK;
}

static bool is_token(const word *token, const char *text)
{
    return token->length == strlen(text) && strcmp(token->text, text) == 0;
}

static tdm_status expect_token(source *s, const char *text)
{
    word token;
    TRY(read_token(s, &token));
    if (!is_token(&token, text))
        return refuse_source(s, "found %s where %s should be", quoted(token.text).text, text);
    return TDM_OK;
}

/* ---- Objects ---- */

static tdm_status read_integers(parcel *p, source *s)
{
    int64_t length = 0, value = 0;
    TRY(read_count(s, &length, "the length"));
    TRY(check_promise(s, length * (1 + sizeof(int32_t)), "the integers"));
    for (int64_t i = 0; i < length; i++) {
        TRY(read_int(s, &value, INT32_MIN, INT32_MAX, "an integer"));
        TRY(append(&p->host, &value, sizeof(int32_t)));
    }
    p->kind = TDM_OBJECT_DENSE;
    return send_array(p, &p->values, vector_of(TDM_I32, length), p->host.data);
}

/* `form` is M for a matrix, V for a vector and P for a packed matrix. */
static tdm_status read_reals(parcel *p, source *s, tdm_dtype type, char form)
{
    tdm_operand outline = form == 'M' ? matrix_of(type, 0, 0) : vector_of(type, 0);
    int64_t *shape = outline.shape;
    TRY(read_count(s, &shape[0], form == 'V' ? "the length" : "the number of rows"));
    if (form == 'M')
        TRY(read_count(s, &shape[1], "the number of columns"));
    if (form == 'P')
        shape[0] = shape[0] * (shape[0] + 1) / 2;
    p->kind = form == 'P' ? TDM_OBJECT_PACKED : TDM_OBJECT_DENSE;
    return read_array(p, s, outline, false);
}

static tdm_status read_codes(parcel *p, source *s, tdm_compression form)
{
    codes *c = &p->codes;
    c->form = form;
    TRY(read_bytes(s, &c->header, sizeof c->header, "the header"));
    if (c->header.cols == 0) {
        /* Kaldi writes an empty one with four bytes more than it reads. */
        c->header = (codes_header){0};
        take_bytes(s, "\0\0\0\0", 4);
    }
    if (c->header.rows < 0 || c->header.cols < 0)
        return refuse_source(s, "the shape is [%d, %d]", c->header.rows, c->header.cols);
    p->kind = TDM_OBJECT_CODES;
    return read_list(s, &c->payload, payload_bytes(c), "the codes");
}

/* Widens `type` to that of the value. */
static tdm_status read_real(source *s, double *value, tdm_dtype *type)
{
    uint8_t size = 0;
    float narrow = 0;
    TRY(read_bytes(s, &size, 1, "a value"));
    if (size != sizeof narrow && size != sizeof *value)
        return refuse_source(s, "a value has the size byte %d, and not 4 or 8", size);
    TRY(read_bytes(s, size == sizeof narrow ? (void *)&narrow : value, size, "a value"));
    if (size == sizeof narrow)
        *value = narrow;
    else
        *type = TDM_F64;
    return TDM_OK;
}

static tdm_status read_sparse(parcel *p, source *s)
{
    int64_t rows = 0, cols = 0, entries = 0, col = 0;
    double value = 0;
    tdm_dtype type = TDM_F32;
    TRY(read_count(s, &rows, "the number of rows"));
    while (p->shape[0] < rows) {
        TRY(expect_token(s, "SV"));
        TRY(read_count(s, &cols, "the number of columns"));
        TRY(add_row(p, s, cols));
        TRY(read_int(s, &entries, 0, cols, "the number of entries"));
        for (int64_t e = 0; e < entries; e++) {
            TRY(read_int(s, &col, 0, cols - 1, "a column"));
            TRY(read_real(s, &value, &type));
            TRY(add_rising_entry(p, s, col, value, TDM_F64));
        }
    }
    TRY(send_entries(p, TDM_F64));
    return convert_values(p, type);
}

/* Any but a sparse or a block-diagonal matrix. */
static tdm_status read_plain(parcel *p, source *s, const word *token)
{
    const char *text = token->text;
    if (token->length == 2 && strlen(text) == 2 && strchr("FD", text[0]) && strchr("MVP", text[1]))
        return read_reals(p, s, text[0] == 'F' ? TDM_F32 : TDM_F64, text[1]);
    if (is_token(token, "CM"))
        return read_codes(p, s, TDM_COMPRESS_QUARTILES);
    if (is_token(token, "CM2"))
        return read_codes(p, s, TDM_COMPRESS_16_BITS);
    if (is_token(token, "CM3"))
        return read_codes(p, s, TDM_COMPRESS_8_BITS);
    return refuse_source(s, "the token %s is not that of a matrix or a vector", quoted(text).text);
}

static tdm_status read_blocks(parcel *p, source *s)
{
    int64_t count = 0;
    word token;
    TRY(read_count(s, &count, "the number of blocks"));
    for (int64_t i = 0; i < count; i++) {
        TRY(read_token(s, &token));
        TRY(read_plain(p, s, &token));
        TRY(make_dense(p));
        if (p->values.rank != 2)
            return refuse_source(s, "block %" PRId64 " is no matrix", i);
        TRY(append(&p->blocks, &p->values, sizeof p->values));
    }
    p->kind = TDM_OBJECT_BLOCKS;
    return TDM_OK;
}

/* The older form of blocks has no tokens, so only the caller can tell it from integers. */
tdm_status read_kaldi_binary(parcel *p, source *s, const tdm_load_options *options)
{
    if (peek(s) == sizeof(int32_t))
        return options->kind == TDM_OBJECT_BLOCKS ? read_blocks(p, s) : read_integers(p, s);

    word token;
    TRY(read_token(s, &token));
    if (is_token(&token, "SM"))
        return read_sparse(p, s);
    if (!is_token(&token, BLOCKS_START))
        return read_plain(p, s, &token);
    TRY(read_blocks(p, s));
    return expect_token(s, BLOCKS_END);
}
