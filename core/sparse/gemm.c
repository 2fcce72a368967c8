/* Products with one sparse matrix. Each is turned until that is on the left, and stored by rows. */
#include "core/sparse/gemm.h"

#include "core/dense/gemm.h"
#include "core/sparse/entries.h"

static const char *const names[PRODUCT_OPERANDS] = {"out", "a", "b"};

static bool has_plain_rows(const tdm_operand *matrix)
{
    return matrix->shape[1] == 1 || matrix->strides[1] == 1;
}

/* Makes the rows that `indices` name fit for a primitive that writes to `out`. If that takes a
 * copy, and they are few, then only they are copied, and `indices` is replaced. */
static tdm_status prepare_rows(request *r, tdm_operand *matrix, tdm_operand *indices,
                               const tdm_operand *out)
{
    if (has_plain_rows(matrix))
        return keep_apart(r, matrix, out);
    if (indices->shape[0] >= matrix->shape[0])
        return replace_by_copy(r, matrix, matrix->type);
    TRY(pick(r, matrix, matrix, indices));
    return make_counting(r, indices, indices->shape[0]);
}

static tdm_status issue_product(request *r, tdm_primitive primitive, const tdm_operand x[5],
                                double alpha, double beta, uint64_t id)
{
    return issue(r, &(tdm_call){.primitive = primitive,
                                .output_count = 1,
                                .operand_count = 5,
                                .operands = x,
                                .attributes = {alpha, beta},
                                .patterns = {id}});
}

tdm_status multiply_compressed(request *r, const tdm_operand *out, double alpha, compressed a,
                               tdm_operand b, double beta)
{
    if (alpha == 0 || count_of(out) == 0 || count_of(&a.values) == 0)
        return scale_output(r, out, beta);

    tdm_operand plain = *out;
    if (!has_plain_rows(out))
        TRY(beta == 0 ? make_temporary(r, &plain, out, out->type)
                      : replace_by_copy(r, &plain, out->type));

    tdm_operand x[] = {plain, a.offsets, a.indices, a.values, b};
    TRY(keep_apart(r, &x[3], &plain));
    TRY(prepare_rows(r, &x[4], &x[2], &plain));
    TRY(issue_product(r, TDM_SPARSE_GEMM, x, alpha, beta, x[2].data == a.indices.data ? a.id : 0));
    return has_plain_rows(out) ? TDM_OK : copy_operand(r, out, &plain);
}

tdm_status sum_rows(request *r, tdm_operand *made, const compressed *rows, int64_t cols)
{
    tdm_operand ones;
    TRY(make_ones(r, &ones, rows->values.type, cols));
    TRY(make_vector(r, made, rows->values.type, rows->offsets.shape[0] - 1));
    *made = laid_along(*made, 2, 0);
    return multiply_compressed(r, made, 1, *rows, laid_along(ones, 2, 0), 0);
}

/* Whole rows are a dense factor, which meets only some rows of `out`, or of `b` if transposed. */
static tdm_status multiply_whole(request *r, const tdm_operand *out, double alpha, const sparse *a,
                                 const tdm_operand *b, double beta)
{
    const tdm_operand *indices = &a->pattern->row_indices;
    tdm_operand x[] = {*out, stored_rows_of(a), *b};
    if (a->transposed) {
        x[A] = transposed(x[A]);
        TRY(pick(r, &x[B], b, indices));
        return run_product(r, x, alpha, beta);
    }
    x[OUT].shape[0] = indices->shape[0];
    TRY(make_temporary(r, &x[OUT], &x[OUT], out->type));
    TRY(run_product(r, x, alpha, 0));
    TRY(scale_output(r, out, beta));
    return scatter_distinct(r, TDM_SCATTER_ADD, out, 1, &x[OUT], indices);
}

static tdm_status multiply(request *r, tdm_operand out, double alpha, sparse a, tdm_operand b,
                           double beta)
{
    if (alpha == 0 || count_of(&out) == 0 || entries_of(&a) == 0)
        return scale_output(r, &out, beta);
    if (a.pattern->whole_rows)
        return multiply_whole(r, &out, alpha, &a, &b, beta);

    compressed rows;
    TRY(compress(r, &rows, &a));
    return multiply_compressed(r, &out, alpha, rows, b, beta);
}

tdm_status check_factors(tdm_operand a, tdm_operand b)
{
    TRY(check_rank("a", &a, 2));
    TRY(check_rank("b", &b, 2));
    TRY(check_same_type("b", &b, "a", &a));
    if (a.shape[1] != b.shape[0])
        return tdm_fail(TDM_ERR_SHAPE, "a of shape %s cannot multiply b of shape %s",
                        shape_of(&a).text, shape_of(&b).text);
    return check_shape(2, (int64_t[]){a.shape[0], b.shape[1]});
}

static tdm_status check_matrices(tdm_operand out, tdm_operand a, tdm_operand b)
{
    const tdm_operand x[] = {out, a, b};
    for (int i = 0; i < PRODUCT_OPERANDS; i++)
        TRY(check_rank(names[i], &x[i], 2));
    return check_real_product(x, names);
}

tdm_status tdm_sparse_gemm(tdm_tensor out, double alpha, tdm_sparse a, tdm_tensor b, double beta)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const sparse left = take_sparse(&r, "a", &a);
    const tdm_operand right = take_input(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = check_matrices(result, outline_of(&left), right);
    if (r.status == TDM_OK)
        r.status = multiply(&r, result, alpha, left, right, beta);
    return finish(&r);
}

tdm_status tdm_gemm_sparse(tdm_tensor out, double alpha, tdm_tensor a, tdm_sparse b, double beta)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const tdm_operand left = take_input(&r, "a", &a);
    const sparse right = take_sparse(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = check_matrices(result, left, outline_of(&right));
    if (r.status == TDM_OK)
        r.status = multiply(&r, transposed(result), alpha, flipped(right), transposed(left), beta);
    return finish(&r);
}

static tdm_status multiply_vector(request *r, const tdm_operand *out, double alpha, const sparse *a,
                                  const tdm_operand *x, double beta)
{
    const tdm_operand outline = outline_of(a);
    TRY(check_same_type("out", out, "a", &outline));
    TRY(check_same_type("x", x, "a", &outline));
    TRY(check_rank("out", out, 1));
    TRY(check_rank("x", x, 1));
    if (out->shape[0] != outline.shape[0] || x->shape[0] != outline.shape[1])
        return tdm_fail(TDM_ERR_SHAPE, "a of shape %s times x of shape %s does not give out's %s",
                        shape_of(&outline).text, shape_of(x).text, shape_of(out).text);
    return multiply(r, laid_along(*out, 2, 0), alpha, *a, laid_along(*x, 2, 0), beta);
}

tdm_status tdm_sparse_gemv(tdm_tensor out, double alpha, tdm_sparse a, tdm_tensor x, double beta)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const sparse matrix = take_sparse(&r, "a", &a);
    const tdm_operand vector = take_input(&r, "x", &x);
    if (r.status == TDM_OK)
        r.status = multiply_vector(&r, &result, alpha, &matrix, &vector, beta);
    return finish(&r);
}

/* ---- Into whole rows ---- */

/* The cost follows the entries, and not the number of a's rows. */
static tdm_status multiply_into_rows(request *r, tdm_sparse *made, bool by_columns, double alpha,
                                     sparse a, tdm_operand b)
{
    tdm_operand at[2];
    grouping rows;
    TRY(find_coordinates(r, at, &a));
    TRY(group_keys(r, &rows, &at[0], extent_of(&a, 0)));

    tdm_operand values = {.rank = 2, .shape = {rows.keys.shape[0], b.shape[1]}};
    compressed filled = {.offsets = rows.offsets};
    TRY(check_entries(count_of(&values)));
    TRY(make_temporary(r, &values, &values, b.type));
    TRY(pick(r, &filled.indices, &at[1], &rows.order));
    TRY(pick(r, &filled.values, &a.values, &rows.order));
    TRY(multiply_compressed(r, &values, alpha, filled, b, 0));
    return store_rows(r, made, by_columns, extent_of(&a, 0), rows.keys, &values);
}

tdm_sparse tdm_sparse_gemm_rows(double alpha, tdm_sparse a, tdm_tensor b)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    const sparse left = take_sparse(&r, "a", &a);
    const tdm_operand right = take_input(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = check_factors(outline_of(&left), right);
    if (r.status == TDM_OK)
        r.status = multiply_into_rows(&r, &made, false, alpha, left, right);
    return finish_sparse(&r, &made);
}

tdm_sparse tdm_gemm_sparse_columns(double alpha, tdm_tensor a, tdm_sparse b)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    const tdm_operand left = take_input(&r, "a", &a);
    const sparse right = take_sparse(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = check_factors(left, outline_of(&right));
    if (r.status == TDM_OK)
        r.status = multiply_into_rows(&r, &made, true, alpha, flipped(right), transposed(left));
    return finish_sparse(&r, &made);
}

/* ---- At a pattern ---- */

tdm_status multiply_at(request *r, const tdm_operand *out, double alpha, const tdm_operand at[2],
                       tdm_operand a, tdm_operand b, double beta)
{
    tdm_operand x[] = {*out, at[0], at[1], a, b};
    TRY(prepare_rows(r, &x[3], &x[1], out));
    TRY(prepare_rows(r, &x[4], &x[2], out));
    return issue_product(r, TDM_SAMPLED_GEMM, x, alpha, beta, 0);
}

static tdm_status sample(request *r, const sparse *out, double alpha, tdm_operand a, tdm_operand b,
                         double beta)
{
    if (alpha == 0 || entries_of(out) == 0 || a.shape[1] == 0)
        return scale_output(r, &out->values, beta);
    if (out->pattern->whole_rows) {
        tdm_operand x[] = {stored_rows_of(out), out->transposed ? transposed(b) : a,
                           out->transposed ? transposed(a) : b};
        TRY(pick(r, &x[A], &x[A], &out->pattern->row_indices));
        return run_product(r, x, alpha, beta);
    }

    tdm_operand at[2];
    TRY(find_coordinates(r, at, out));
    return multiply_at(r, &out->values, alpha, at, a, transposed(b), beta);
}

tdm_status tdm_sampled_gemm(tdm_sparse out, double alpha, tdm_tensor a, tdm_tensor b, double beta)
{
    request r = {.function = __func__};
    const sparse result = take_sparse(&r, "out", &out);
    const tdm_operand left = take_input(&r, "a", &a);
    const tdm_operand right = take_input(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = check_matrices(outline_of(&result), left, right);
    if (r.status == TDM_OK)
        r.status = sample(&r, &result, alpha, left, right, beta);
    return finish(&r);
}
