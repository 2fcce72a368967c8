#include "tests/common/tensors.h"

#include <float.h>
#include <stdlib.h>

#include "backends/common/element.h"

tdm_tensor tensor_from(tdm_context *ctx, const char *text)
{
    array a = parse_array(text, TDM_F32);
    tdm_tensor t = tdm_zeros(ctx, a.type, a.rank, a.shape);
    tdm_status status = tdm_write(t, a.data, bytes_in(&a));
    free(a.data);
    assert_ok(status);
    return t;
}

double *read_doubles(tdm_tensor t)
{
    array a = new_array(t.type, t.rank, t.shape);
    assert_ok(tdm_read(a.data, bytes_in(&a), t));

    double *values = checked(calloc(a.count + 1, sizeof *values));
    for (int64_t i = 0; i < a.count; i++)
        values[i] = load_real(a.data, a.type, i);
    free(a.data);
    return values;
}

void assert_elements(tdm_tensor t, const char *text, const char *file, int line)
{
    array wanted = parse_array(text, TDM_F64);
    ck_assert_int_eq(tdm_count(t), wanted.count);

    double *seen = read_doubles(t);
    const double *expected = wanted.data;
    for (int i = 0; i < wanted.count; i++)
        ck_assert_msg(seen[i] == expected[i], "%s:%d: element %d is %.17g, not %.17g", file, line,
                      i, seen[i], expected[i]);
    free(seen);
    free(wanted.data);
}

tdm_memory_stats memory_stats(void)
{
    tdm_memory_stats stats = {.size = sizeof stats};
    assert_ok(tdm_measure_memory(&stats, tested));
    return stats;
}

double epsilon_of(tdm_dtype type)
{
    return type == TDM_F32 ? FLT_EPSILON : DBL_EPSILON;
}
