/* Kaldi's objects: telling text from binary, and the checks of both. */
#include "core/io/kaldi.h"

#include <inttypes.h>
#include <math.h>

bool sees_kaldi(source *s, size_t distance)
{
    static const char *const starts[] = {"[", "rows=", BLOCKS_START};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (sees_bytes(s, distance, starts[i], strlen(starts[i])))
            return true;
    return sees_bytes(s, distance, KALDI_MARKER, MARKER_BYTES) || sees_word(s, distance, "FP") ||
           sees_word(s, distance, "DP");
}

tdm_status read_kaldi(parcel *p, source *s, const tdm_load_options *options, kaldi_place place)
{
    p->text = !take_bytes(s, KALDI_MARKER, MARKER_BYTES) && place != KALDI_AFTER_BINARY;
    if (p->text && peek(s) != '\0')
        return read_kaldi_text(p, s, options);
    s->line = 0;
    if (p->text)
        return refuse_source(s, "a NUL is not followed by the B that marks a binary object");
    return read_kaldi_binary(p, s, options);
}

int64_t packed_order(int64_t count)
{
    int64_t order = (int64_t)sqrt(2 * (double)count);
    return order <= INT32_MAX && order * (order + 1) / 2 == count ? order : -1;
}

tdm_status add_row(parcel *p, source *s, int64_t cols)
{
    if (p->shape[0] > 0 && cols != p->shape[1])
        return refuse_source(s, "row %" PRId64 " has %" PRId64 " columns, and the first %" PRId64,
                             p->shape[0], cols, p->shape[1]);
    p->shape[0]++;
    p->shape[1] = cols;
    return TDM_OK;
}

tdm_status add_rising_entry(parcel *p, source *s, int64_t col, double value, tdm_dtype type)
{
    int64_t row = p->shape[0] - 1, last = (int64_t)(p->host_at[0].bytes / sizeof(int64_t)) - 1;
    if (last >= 0 && integer_at(&p->host_at[0], last) == row &&
        integer_at(&p->host_at[1], last) >= col)
        return refuse_source(
            s, "column %" PRId64 " follows %" PRId64 " in row %" PRId64 "; they must rise", col,
            integer_at(&p->host_at[1], last), row);
    return add_entry(p, row, col, value, type);
}
