#include "tests/core/fixture.h"

#include <math.h>
#include <stdlib.h>

static tdm_context *current;

tdm_context *fresh_context(const char *backend, const char *plugins)
{
    tdm_close(current);
    assert_ok(tdm_open(&current, backend, plugins));
    return current;
}

tdm_context *metered_context(void)
{
    return fresh_context("reference", "meter");
}

meter *meter_of(tdm_context *ctx)
{
    return tdm_outermost_layer(ctx)->state;
}

tdm_tensor counting(tdm_context *ctx, int rank, const int64_t *shape)
{
    tdm_tensor t = tdm_zeros(ctx, TDM_F64, rank, shape);
    size_t count = (size_t)tdm_count(t);
    double *values = calloc(count + 1, sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = (double)i;
    tdm_status status = tdm_write(t, values, count * sizeof *values);
    free(values);
    assert_ok(status);
    return t;
}

void assert_values_at(tdm_tensor t, int count, const double *expected, int line)
{
    double seen[64];
    ck_assert_int_le(count, LENGTH_OF(seen));
    tdm_context *host = NULL;
    assert_ok(tdm_open(&host, "reference", ""));
    tdm_tensor wide = tdm_zeros(host, TDM_F64, t.rank, t.shape);
    tdm_status status = tdm_copy(wide, t);
    if (status == TDM_OK)
        status = tdm_read(seen, count * sizeof *seen, wide);
    tdm_close(host);
    ck_assert_msg(status == TDM_OK, "line %d: %s", line, tdm_last_error());

    for (int i = 0; status == TDM_OK && i < count; i++)
        if (seen[i] != expected[i] && !(isnan(seen[i]) && isnan(expected[i])))
            ck_abort_msg("line %d: element %d is %.17g, not %.17g", line, i, seen[i], expected[i]);
}

tdm_status status_of(tdm_tensor t)
{
    return tdm_fill(t, 0);
}

int64_t draw_below(uint64_t *seed, int64_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(*seed >> 33) % limit;
}

int main(void)
{
    begin_group("core");
    loader_tests();
    error_tests();
    pool_tests();
    view_tests();
    overlap_tests();
    formula_tests();
    graph_tests();
    layout_tests();
    argument_tests();
    runtime_tests();
    tdm_close(current);
    return finish_tests();
}
