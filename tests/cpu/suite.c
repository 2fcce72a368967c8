#include "tests/cpu/suite.h"

tdm_context *open_backend(const char *spec)
{
    tdm_context *ctx = NULL;
    assert_ok(tdm_open(&ctx, spec, ""));
    return ctx;
}

tdm_tensor small_integers(tdm_context *ctx, tdm_dtype type, int64_t rows, int64_t cols,
                          uint64_t seed)
{
    tdm_tensor t = tdm_matrix(ctx, type, rows, cols), reals = tdm_matrix(ctx, TDM_F32, rows, cols);
    assert_ok(tdm_uniform(reals, tdm_rng(ctx, seed), -8, 8));
    assert_ok(tdm_eval(t, "floor(a)", 1, &reals));
    assert_ok(tdm_free(reals));
    return t;
}

void assert_equal_tensors(tdm_tensor seen, tdm_tensor expected, const char *what)
{
    tdm_context *ctx = open_backend("reference");
    tdm_tensor both[] = {tdm_zeros(ctx, seen.type, seen.rank, seen.shape),
                         tdm_zeros(ctx, seen.type, seen.rank, seen.shape)};
    tdm_tensor count = tdm_vector(ctx, TDM_F64, 1);
    double differing = -1;

    assert_ok(tdm_copy(both[0], seen));
    assert_ok(tdm_copy(both[1], expected));
    assert_ok(tdm_eval(count, "sum(a != b)", 2, both));
    assert_ok(tdm_read(&differing, sizeof differing, count));
    tdm_close(ctx);
    ck_assert_msg(differing == 0, "%s: %.0f elements differ", what, differing);
}
