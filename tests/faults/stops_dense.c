/* The tour's stops in <tandem/tandem.h>. */
#include "tests/faults/stops.h"

void walk_tensors(trip *t)
{
    tdm_tensor x = FLOATS(t, 4, 6);
    tdm_tensor square = TENSOR(t, tdm_clone(tdm_slice(tdm_transpose(x), 0, 1, 5)));
    tdm_tensor like = TENSOR(t, tdm_zeros_like(square));
    STEP(t, tdm_fill(tdm_diagonal(like), 2));
    STEP(t, tdm_copy(square, tdm_transpose(square)));
    tdm_tensor positions = TENSOR(t, tdm_vector(t->ctx, TDM_I32, 5));
    STEP(t, tdm_iota(positions, 0));
}

void walk_transfers(trip *t)
{
    tdm_tensor x = FLOATS(t, 2, 3);
    float values[6] = {1, 2, 3, 4, 5, 6};
    double value = 0;
    STEP(t, tdm_write(tdm_transpose(x), values, sizeof values));
    STEP(t, tdm_read(values, sizeof values, tdm_reverse(x, 1)));
    note_bytes(t, values, sizeof values);
    STEP(t, tdm_read_scalar(&value, tdm_select(tdm_select(x, 0, 1), 0, 2)));
    note_bytes(t, &value, sizeof value);

    char text[256] = "";
    FILE *file = fmemopen(text, sizeof text, "w");
    STEP(t, tdm_print(file, tdm_transpose(x)));
    if (file)
        fclose(file);
    note_bytes(t, text, sizeof text);

    STEP(t, tdm_open(&t->peer, "reference", ""));
    tdm_tensor abroad = TENSOR(t, tdm_matrix(t->peer, TDM_F64, 3, 2));
    STEP(t, tdm_copy(abroad, tdm_transpose(x)));
    STEP(t, tdm_copy(x, tdm_reverse(tdm_transpose(abroad), 0)));
    STEP(t, tdm_sync(t->ctx));
}

void walk_host_memory(trip *t)
{
    enum { COUNT = 6, BYTES = COUNT * sizeof(float) };
    tdm_tensor x = FLOATS(t, 2, 3);
    tdm_tensor y = FLOATS(t, 2, 3);
    void *host = NULL, *address = NULL;
    STEP(t, tdm_host_alloc(&host, t->ctx, BYTES));
    STEP(t, tdm_read_async(host, BYTES, tdm_transpose(x)));
    STEP(t, tdm_sync(t->ctx));
    note_bytes(t, host, BYTES);
    STEP(t, tdm_write_async(y, host, BYTES));
    take_step(t, tdm_host_free(t->ctx, host));

    STEP(t, tdm_address(&address, y));
    tdm_tensor lent = TENSOR(t, tdm_wrap(t->ctx, tdm_memory_space(t->ctx), address, TDM_F32, 1,
                                         (int64_t[]){COUNT}, NULL));
    STEP(t, tdm_add(lent, lent, lent));
    STEP(t, tdm_trim(t->ctx));
}

void walk_formulas(trip *t)
{
    tdm_tensor x = FLOATS(t, 4, 4), y = FLOATS(t, 4, 4), row = FLOATS(t, 1, 4);
    STEP(t, tdm_add(y, x, row));
    STEP(t, tdm_axpby(y, 2, tdm_transpose(y), 0.5));
    STEP(t, tdm_eval(x, "sigmoid(a) * b + c", TDM_LIST(y, row, tdm_scalar(1))));
    STEP(t, tdm_eval_many(TDM_LIST(x, y), "s = a + b; s, s * s", TDM_LIST(x, tdm_transpose(y))));
    STEP(t, tdm_map(row, 2, "b + sqrt(sum(a * a))", TDM_LIST(x, row), 1));
    tdm_tensor narrow = TENSOR(t, tdm_matrix(t->ctx, TDM_BF16, 4, 4));
    STEP(t, tdm_copy(narrow, x));
}

void walk_reductions(trip *t)
{
    tdm_tensor x = FLOATS(t, 5, 7), y = FLOATS(t, 5, 7);
    tdm_tensor column = FLOATS(t, 5, 1), results = FLOATS(t, 4);
    STEP(t, tdm_sum(tdm_slice(results, 0, 0, 1), x));
    STEP(t, tdm_logsumexp(tdm_slice(results, 0, 1, 2), x));
    STEP(t, tdm_norm(tdm_slice(results, 0, 2, 3), x, 3));
    STEP(t, tdm_all_close(tdm_slice(results, 0, 3, 4), x, y, 0.5, 0.5));
    STEP(t, tdm_max(column, x));
    STEP(t, tdm_max_gradient(y, x, column, column));
    STEP(t, tdm_mean(tdm_slice(x, 0, 0, 1), x));
}

void walk_ranking(trip *t)
{
    tdm_tensor x = FLOATS(t, 4, 6), y = FLOATS(t, 4, 6), z = FLOATS(t, 4, 6);
    tdm_tensor best = FLOATS(t, 2, 6), positions = INDICES(t, 4, 2, 6);
    STEP(t, tdm_top_k(best, positions, x, 0));
    STEP(t, tdm_argmax(tdm_slice(positions, 0, 0, 1), y, 0));
    STEP(t, tdm_softmax(y, x, 1));
    STEP(t, tdm_softmax_gradient(z, y, z, 1));
    STEP(t, tdm_log_softmax(y, tdm_reverse(y, 0), 0));
    STEP(t, tdm_hardmax(x, x, 1));
}

void walk_products(trip *t)
{
    tdm_tensor a = FLOATS(t, 4, 4), b = FLOATS(t, 4, 4), c = FLOATS(t, 4, 4);
    tdm_tensor tall = FLOATS(t, 16, 4), small = FLOATS(t, 2, 2);
    tdm_tensor wide = FLOATS(t, 16, 8), weights = FLOATS(t, 4, 8), bias = FLOATS(t, 8);
    STEP(t, tdm_gemm(c, 1, a, tdm_transpose(b), 0.5));
    STEP(t, tdm_gemm(c, 0.25, tdm_reverse(a, 1), c, 1));
    STEP(t, tdm_linear(wide, tall, weights, bias, TDM_ACTIVATION_NONE));
    STEP(t, tdm_linear(c, a, b, tdm_select(c, 0, 0), TDM_ACTIVATION_TANH));
    STEP(t, tdm_gemv(tdm_select(b, 1, 0), 1, a, tdm_select(c, 0, 0), 0));
    STEP(t, tdm_syrk(c, TDM_LOWER, 1, a, 1));
    STEP(t, tdm_khatri_rao(tall, a, b));
    STEP(t, tdm_khatri_rao_gradient(a, c, a, b, tall));
    STEP(t, tdm_gemm_list(TDM_LIST(small, c), 0.5, (tdm_tensor[]){small, tdm_reverse(a, 1)},
                          (tdm_tensor[]){small, b}, 1));
    STEP(t, tdm_gemm_block_diagonal(b, 1, a, TDM_LIST(small, tdm_reverse(small, 1)), 1));
}

void walk_factors(trip *t)
{
    tdm_tensor a = FLOATS(t, 2, 4, 4), factor = FLOATS(t, 2, 4, 4), x = FLOATS(t, 2, 4, 3);
    STEP(t, tdm_fill(tdm_diagonal(a), 5));
    STEP(t, tdm_cholesky(factor, a));
    STEP(t, tdm_solve_triangular(x, factor, TDM_LOWER, x));
    STEP(t, tdm_invert_triangular(factor, factor, TDM_LOWER));
    STEP(t, tdm_invert_positive_definite(tdm_select(a, 0, 0), tdm_select(a, 0, 1)));
}

void walk_triangles(trip *t)
{
    tdm_tensor x = FLOATS(t, 4, 4), y = FLOATS(t, 4, 4), z = FLOATS(t, 4, 4);
    tdm_tensor packed = FLOATS(t, 10), block = FLOATS(t, 2, 2);
    STEP(t, tdm_triangular(y, x, TDM_UPPER));
    STEP(t, tdm_symmetrize(x, x, TDM_LOWER));
    STEP(t, tdm_pack(packed, z));
    STEP(t, tdm_unpack_symmetric(z, packed));
    STEP(t, tdm_block_diagonal(x, TDM_LIST(block, tdm_slice(tdm_slice(x, 0, 0, 2), 1, 1, 3))));
}

void walk_indexing(trip *t)
{
    tdm_tensor x = FLOATS(t, 6, 4), y = FLOATS(t, 5, 4), picked = FLOATS(t, 5);
    tdm_tensor rows = INDICES(t, 6, 5), stops = INDICES(t, 7, 5), at = INDICES(t, 4, 5, 2);
    STEP(t, tdm_gather_add(y, 2, x, 0, rows));
    STEP(t, tdm_scatter_add(x, 0.5, y, 0, rows));
    STEP(t, tdm_scatter(x, tdm_slice(x, 0, 1, 6), 0, rows));
    STEP(t, tdm_lookup(picked, y, at));
    STEP(t, tdm_add_at(x, 1, picked, at));
    STEP(t, tdm_sum_ranges(y, x, 0, rows, stops));
    STEP(t, tdm_shift(x, x, 0, 2, TDM_EDGE_WRAP));
}

void walk_random(trip *t)
{
    tdm_tensor rng = TENSOR(t, tdm_rng(t->ctx, 7));
    tdm_tensor x = FLOATS(t, 3, 8), order = INDICES(t, 9, 9);
    tdm_tensor narrow = TENSOR(t, tdm_vector(t->ctx, TDM_F16, 8));
    STEP(t, tdm_uniform(tdm_select(x, 0, 0), rng, -1, 1));
    STEP(t, tdm_normal(tdm_select(x, 0, 1), rng, 0, 1));
    STEP(t, tdm_mask(tdm_select(x, 0, 2), rng, 0.5, 2));
    STEP(t, tdm_mask(narrow, rng, 0.5, 2));
    STEP(t, tdm_permutation(order, rng));
}

/* One step, since a trip may read its tensors after each. */
static tdm_status record_product(tdm_recording *made, tdm_tensor x, tdm_tensor y)
{
    tdm_context *ctx = tdm_context_of(x);
    tdm_status status = tdm_begin_recording(ctx);
    if (status != TDM_OK)
        return status;
    status = tdm_gemm(x, 0.25, x, y, 0);
    tdm_end_recording(status == TDM_OK ? made : NULL, ctx);
    return status;
}

void walk_recording(trip *t)
{
    tdm_tensor x = FLOATS(t, 4, 4), y = FLOATS(t, 4, 4);
    tdm_recording recording = {0};
    STEP(t, record_product(&recording, x, y));
    for (int i = 0; i < 3; i++)
        STEP(t, tdm_replay(recording));
    if (recording.owner)
        take_step(t, tdm_recording_free(recording));
}
