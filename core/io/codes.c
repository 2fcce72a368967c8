#include "core/io/codes.h"

#include <math.h>
#include <stdlib.h>

/* The byte codes at a column's knots. */
static const int knot_codes[KNOTS] = {0, 64, 192, 255};

static size_t count_values(const codes *c)
{
    return (size_t)c->header.rows * (size_t)c->header.cols;
}

size_t payload_bytes(const codes *c)
{
    if (c->form == TDM_COMPRESS_QUARTILES)
        return count_values(c) + sizeof(uint16_t[KNOTS]) * c->header.cols;
    return count_values(c) * (c->form == TDM_COMPRESS_16_BITS ? 2 : 1);
}

static uint16_t *header_of_column(const codes *c, int64_t col)
{
    return (uint16_t *)c->payload.data + KNOTS * col;
}

static uint8_t *codes_of_column(const codes *c, int64_t col)
{
    return (uint8_t *)header_of_column(c, c->header.cols) + col * c->header.rows;
}

static void find_knots(float knots[KNOTS], const codes *c, int64_t col)
{
    for (int k = 0; k < KNOTS; k++)
        knots[k] = c->header.low +
                   c->header.range * (float)(1.0 / UINT16_MAX) * (float)header_of_column(c, col)[k];
}

/* ---- Decoding ---- */

static void decode_column(float *values, const codes *c, int64_t col)
{
    float knots[KNOTS];
    find_knots(knots, c, col);
    const uint8_t *column = codes_of_column(c, col);
    for (int64_t row = 0; row < c->header.rows; row++) {
        int k = (column[row] > knot_codes[1]) + (column[row] > knot_codes[2]);
        float rise = (knots[k + 1] - knots[k]) * (float)(column[row] - knot_codes[k]);
        values[row * c->header.cols + col] =
            (float)(knots[k] + rise * (1.0 / (knot_codes[k + 1] - knot_codes[k])));
    }
}

void decode_values(float *values, const codes *c)
{
    if (c->form == TDM_COMPRESS_QUARTILES) {
        for (int64_t col = 0; col < c->header.cols; col++)
            decode_column(values, c, col);
        return;
    }
    bool is_wide = c->form == TDM_COMPRESS_16_BITS;
    float step = (float)(c->header.range * (1.0 / (is_wide ? UINT16_MAX : UINT8_MAX)));
    const void *data = c->payload.data;
    for (size_t i = 0; i < count_values(c); i++) {
        int code = is_wide ? ((const uint16_t *)data)[i] : ((const uint8_t *)data)[i];
        values[i] = c->header.low + (float)code * step;
    }
}

/* ---- Encoding ---- */

static int quantize(const codes_header *h, float value, int steps)
{
    float share = fminf(fmaxf((value - h->low) / h->range, 0), 1);
    return (int)(share * (float)steps + 0.499);
}

static int compare_floats(const void *a, const void *b)
{
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

/* The knots rise strictly, and leave room for those after them. */
static void place_knots(uint16_t *header, const codes_header *h, const float *sorted)
{
    int quarter = h->rows / 4;
    const int ranks[KNOTS] = {0, quarter, 3 * quarter, h->rows - 1};
    for (int k = 0; k < KNOTS; k++) {
        int rank = h->rows > KNOTS ? ranks[k] : k;
        int code = rank < h->rows ? quantize(h, sorted[rank], UINT16_MAX) : 0;
        int least = k > 0 ? header[k - 1] + 1 : 0, most = UINT16_MAX - (KNOTS - 1 - k);
        header[k] = (uint16_t)(code < least ? least : code > most ? most : code);
    }
}

static uint8_t code_between(const float knots[KNOTS], float value)
{
    int k = value < knots[1] ? 0 : value < knots[2] ? 1 : 2;
    int steps = knot_codes[k + 1] - knot_codes[k];
    float share = knots[k + 1] == knots[k] ? 0 : (value - knots[k]) / (knots[k + 1] - knots[k]);
    return (uint8_t)(knot_codes[k] + (int)fmin(fmax(share * (float)steps + 0.5, 0), steps));
}

static tdm_status encode_columns(codes *c, const float *values)
{
    int64_t rows = c->header.rows, cols = c->header.cols;
    list column = {0};
    TRY(resize_list(&column, rows * sizeof(float)));

    float *sorted = column.data, knots[KNOTS];
    for (int64_t col = 0; col < cols; col++) {
        for (int64_t row = 0; row < rows; row++)
            sorted[row] = values[row * cols + col];
        qsort(sorted, rows, sizeof *sorted, compare_floats);
        place_knots(header_of_column(c, col), &c->header, sorted);
        find_knots(knots, c, col);
        for (int64_t row = 0; row < rows; row++)
            codes_of_column(c, col)[row] = code_between(knots, values[row * cols + col]);
    }
    free_list(&column);
    return TDM_OK;
}

static tdm_status choose_range(codes *c, const float *values, tdm_compression method)
{
    float low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count_values(c); i++) {
        if (!isfinite(values[i]))
            return tdm_fail(TDM_ERR_DATA, "element [%zu, %zu] is %g, which cannot be compressed",
                            i / c->header.cols, i % c->header.cols, values[i]);
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }

    switch (method) {
    case TDM_COMPRESS_INT16: low = INT16_MIN, high = INT16_MAX; break;
    case TDM_COMPRESS_UINT8: low = 0, high = UINT8_MAX; break;
    case TDM_COMPRESS_UNIT_RANGE: low = 0, high = 1; break;
    default: high = high > low ? high : (float)(low + (1.0 + fabsf(low)));
    }
    c->header.low = low;
    c->header.range = high - low;
    if (isinf(c->header.range))
        return tdm_fail(TDM_ERR_DATA, "the range from %g to %g is too wide to compress", low, high);
    return TDM_OK;
}

tdm_status encode_values(codes *c, const float *values, tdm_compression method)
{
    if (count_values(c) == 0) {
        c->form = TDM_COMPRESS_QUARTILES;
        c->header = (codes_header){0};
        return resize_list(&c->payload, 0);
    }
    if (method == TDM_COMPRESS_AUTO)
        method = c->header.rows > 8 ? TDM_COMPRESS_QUARTILES : TDM_COMPRESS_16_BITS;
    c->form = method == TDM_COMPRESS_INT16  ? TDM_COMPRESS_16_BITS
              : method > TDM_COMPRESS_INT16 ? TDM_COMPRESS_8_BITS
                                            : method;
    TRY(choose_range(c, values, method));
    TRY(resize_list(&c->payload, payload_bytes(c)));
    if (c->form == TDM_COMPRESS_QUARTILES)
        return encode_columns(c, values);

    for (size_t i = 0; i < count_values(c); i++) {
        if (c->form == TDM_COMPRESS_16_BITS)
            ((uint16_t *)c->payload.data)[i] =
                (uint16_t)quantize(&c->header, values[i], UINT16_MAX);
        else
            ((uint8_t *)c->payload.data)[i] = (uint8_t)quantize(&c->header, values[i], UINT8_MAX);
    }
    return TDM_OK;
}
