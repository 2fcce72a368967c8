#include "tests/sparse/calls.h"

#include <string.h>

call_operands make_operands(tdm_sparse_format format, int64_t n, int64_t entries)
{
    use_every_digit();
    model scattered = random_model(TDM_F32, n, n, entries);
    model a = empty_model(n, n, scattered.count + entries);
    for (int64_t e = 0; e < scattered.count; e++)
        a.entries[a.count++] = scattered.entries[e];
    for (int64_t i = 0; i < n / 2 && i < entries / 2; i++) {
        append(&a, 1, 2 * i, pick_value(TDM_F32));
        append(&a, 2 * i, 1, pick_value(TDM_F32));
    }

    call_operands o = {.a = upload(TDM_F32, format, a)};
    o.b = upload(TDM_F32, TDM_CSR, random_model(TDM_F32, n, n, entries));
    o.x = input(TDM_F32, n, 4).view;
    o.out = output(TDM_F32, n, 4, 1).view;
    return o;
}

/* An invalid matrix gives the status of the call that made it. */
static tdm_status mark(const call_operands *o, tdm_sparse made)
{
    tdm_status status = tdm_sparse_norm(tdm_slice(tdm_select(o->out, 0, 0), 0, 0, 1), made, 1);
    if (tdm_sparse_valid(made))
        tdm_sparse_free(made);
    return status;
}

/* Sets `out` from a block of `a`, in one call that needs the block to be n x 4. */
static tdm_status with_block(const call_operands *o, bool adds)
{
    tdm_sparse block = tdm_sparse_slice(o->a, 1, 0, 4);
    tdm_status status =
        adds ? tdm_sparse_axpby(o->out, 3, block, 0.5) : tdm_sparse_to_dense(o->out, block);
    if (tdm_sparse_valid(block))
        tdm_sparse_free(block);
    return status;
}

static tdm_status with_positions(const call_operands *o, int axis)
{
    int64_t n = o->out.shape[0];
    tdm_tensor at = tdm_matrix(tested, TDM_I32, axis ? n : 1, axis ? 1 : n);
    tdm_status status = tdm_sparse_argmax(at, o->a, axis);
    if (status == TDM_OK)
        status = tdm_copy(o->out, axis ? at : tdm_transpose(at));
    if (tdm_valid(at))
        tdm_free(at);
    return status;
}

tdm_status run_call(int which, const call_operands *o)
{
    tdm_sparse a = o->a;
    int64_t n = o->out.shape[0];
    tdm_tensor x_turned = tdm_transpose(o->x);
    tdm_tensor x_column = tdm_slice(o->x, 1, 0, 1);
    tdm_tensor column = tdm_slice(o->out, 1, 0, 1);
    tdm_tensor vector = tdm_select(o->out, 1, 0);

    switch (which) {
    case 0: return tdm_sparse_gemm(o->out, 2, a, o->x, 0.5);
    case 1: return tdm_sparse_gemm(o->out, 1, tdm_sparse_transpose(a), o->x, 0);
    case 2: return tdm_gemm_sparse(tdm_transpose(o->out), 2, x_turned, a, 1);
    case 3: return tdm_sparse_gemv(vector, 2, a, tdm_select(o->x, 1, 1), 0.5);
    case 4: return tdm_sparse_gemv(vector, 1, tdm_sparse_transpose(a), tdm_select(o->x, 1, 1), 0);
    case 5: return tdm_sparse_diagonal(vector, a);
    case 6: return tdm_sparse_sum(column, a);
    case 7: return tdm_sparse_sum(tdm_transpose(column), a);
    case 8: return tdm_sparse_dot(column, a, tdm_transpose(x_column));
    case 9: return tdm_sparse_norm(tdm_transpose(column), a, 2);
    case 10: return tdm_sparse_all_close(tdm_slice(vector, 0, 0, 1), a, o->b, 0, 0);
    case 11: return with_positions(o, 0);
    case 12: return with_positions(o, 1);
    case 13: return with_block(o, false);
    case 14: return with_block(o, true);
    case 15: return tdm_sparse_copy(o->b, a);
    case 16: return mark(o, tdm_sparse_clone(a));
    case 17: return mark(o, tdm_sparse_zeros_like(a));
    case 18: return mark(o, tdm_sparse_clone_to(tested, TDM_F64, a));
    case 19: return mark(o, tdm_sparse_convert(TDM_CSR, a));
    case 20: return mark(o, tdm_sparse_convert(TDM_CSC, a));
    case 21: return mark(o, tdm_sparse_prune(a));
    case 22: return mark(o, tdm_sparse_slice(a, 0, 1, n));
    case 23: return mark(o, tdm_sparse_concatenate(2, (tdm_sparse[]){o->b, a}, 1));
    case 24: return mark(o, tdm_sparse_reshape(a, n / 2, 2 * n));
    case 25: return mark(o, tdm_sparse_add(2, a, 3, o->b));
    case 26: return mark(o, tdm_sparse_multiply(o->b, a));
    case 27: return mark(o, tdm_sparse_product(a, o->b));
    case 28: return mark(o, tdm_sparse_gemm_rows(2, a, o->x));
    case 29: return mark(o, tdm_gemm_sparse_columns(2, x_turned, a));
    case 30: return tdm_sparse_eval(a, "a * b", 1, &x_column);
    case 31: return tdm_sparse_apply_mask(a, tdm_select(o->x, 1, 0));
    default: return tdm_sampled_gemm(a, 2, o->x, x_turned, 0.5);
    }
}

static size_t transfer(const call_operands *o, char *host, bool writes)
{
    tdm_tensor parts[] = {o->out, tdm_sparse_values(o->a), tdm_sparse_values(o->b)};
    size_t done = 0;
    for (int i = 0; i < LENGTH_OF(parts); i++) {
        size_t bytes = tdm_count(parts[i]) * sizeof(float);
        require_ok(writes ? tdm_write(parts[i], host + done, bytes)
                          : tdm_read(host + done, bytes, parts[i]));
        done += bytes;
    }
    return done;
}

snapshot take_snapshot(const call_operands *o)
{
    char *data = borrow(tdm_count(o->out) + o->a.entries + o->b.entries, sizeof(float));
    return (snapshot){transfer(o, data, false), data};
}

bool still_holds(const call_operands *o, snapshot s)
{
    return memcmp(take_snapshot(o).data, s.data, s.bytes) == 0;
}

void restore(const call_operands *o, snapshot s)
{
    transfer(o, s.data, true);
}
