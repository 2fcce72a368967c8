/* Worked examples. They vouch for the model, and show the rules for special values and overlap. */
#include <math.h>
#include <string.h>

#include "tests/sparse/sample.h"

/* Each test runs once in each format. */
static tdm_sparse_format begin_example(int row)
{
    begin_case("format %d", TDM_CSR + row);
    return (tdm_sparse_format)(TDM_CSR + row);
}

static tdm_tensor tensor(const char *text)
{
    return own(tensor_from(tested, text));
}

static const char example[] = "0 1 0 2; 0 0 0 0; 3 -0 0 0";

START_TEST(each_format_stores_the_example_in_its_own_order)
{
    static const struct {
        const char *values, *indices, *offsets;
    } stored[] = {
        {"1 2 3 0", "1 3 0 1", "0 2 2 4"},
        {"3 1 0 2", "2 0 2 0", "0 1 3 3 4"},
        {"0 1 0 2; 3 0 0 0", "0 2", NULL},
        {"0 1 2; 0 0 0; 3 0 0", "0 1 3", NULL},
    };
    tdm_sparse_format format = begin_example(_i);
    tdm_sparse s = sparse_from(format, example);
    assert_holds(tdm_sparse_values(s), stored[_i].values);
    expect_sparse(s, format, model_from(example));
    expect_sparse(tdm_sparse_transpose(s), (tdm_sparse_format)(TDM_CSR + (_i ^ 1)),
                  model_from("0 0 3; 1 0 -0; 0 0 0; 2 0 0"));

    tdm_tensor out = own(tdm_vector(tested, TDM_I32, tdm_count(tensor(stored[_i].indices))));
    assert_ok(tdm_sparse_indices(out, s));
    assert_holds(out, stored[_i].indices);
    if (stored[_i].offsets) {
        out = own(tdm_vector(tested, TDM_I64, s.shape[_i] + 1));
        assert_ok(tdm_sparse_offsets(out, s));
        assert_holds(out, stored[_i].offsets);
    }
    end_case();
}
END_TEST

START_TEST(the_example_multiplies_as_on_paper)
{
    tdm_sparse_format format = begin_example(_i);
    tdm_sparse s = sparse_from(format, example);
    tdm_tensor b = tensor("1 2; 3 4; 5 6; 7 8");
    tdm_tensor out = tensor("1 1; 1 2; 1 3");
    assert_ok(tdm_sparse_gemm(out, 2, s, b, 10));
    assert_holds(out, "44 50; 10 20; 16 42");

    out = tensor("9 9 9 9;");
    assert_ok(tdm_gemm_sparse(out, 1, tensor("1 10 100;"), s, 0));
    assert_holds(out, "300 1 0 2");
    expect_new(tdm_sparse_gemm_rows(1, sparse_from(TDM_CSR, example), b), TDM_STORED_ROWS,
               model_from("17 20; 0 0; 3 6"));

    s = sparse_from(TDM_CSC, example);
    assert_ok(tdm_sampled_gemm(s, 1, tensor("1 0; 5 5; 0 -1"), tdm_transpose(b), 10));
    expect_sparse(s, TDM_CSC, model_from("0 13 0 27; 0 0 0 0; 28 -4 0 0"));
    end_case();
}
END_TEST

START_TEST(terms_that_cancel_leave_an_entry)
{
    tdm_sparse_format format = begin_example(_i % 2);
    model a = model_from("0 1 2; 0 0 0; 3 0 0");
    model b = model_from("0 5; 4 0; -2 0");
    model product = model_from("-0 0; 0 0; 0 15");
    tdm_sparse s = own_sparse(tdm_sparse_product(upload(TDM_F32, format, a),
                                                 upload(TDM_F32, _i < 2 ? TDM_CSR : TDM_CSC, b)));
    expect_sparse(s, format, product);
    expect_sparse(s, format, product_of(a, b));
    expect_new(tdm_sparse_add(1, s, -1, s), format, model_from("-0 0; 0 0; 0 -0"));
    expect_new(tdm_sparse_prune(s), format, model_from("0 0; 0 0; 0 15"));
    end_case();
}
END_TEST

START_TEST(nan_spreads_from_entries_alone)
{
    static const double products[][3] = {{NAN, 0, 3}, {NAN, 0, 3}, {NAN, 0, NAN}, {NAN, NAN, NAN}};

    /* The first NaN lies opposite a stored zero, and the second opposite no entry. */
    tdm_sparse s = sparse_from(begin_example(_i), "-0 1 0; 0 0 0; 0 3 0");
    tdm_tensor x = tensor("nan; 1; nan");
    dense y = output(TDM_F32, 3, 1, 0);
    memcpy(y.twin.data, products[_i], sizeof products[_i]);
    expect_dense(tdm_sparse_gemm(y.view, 1, s, x, 0), &y);
    expect_dense(tdm_sparse_dot(y.view, s, tdm_transpose(x)), &y);

    tdm_tensor out = tensor("4; 4; 4");
    assert_ok(tdm_fill(tdm_sparse_values(s), NAN));
    assert_ok(tdm_sparse_gemm(out, 0, s, x, 0.5));
    assert_holds(out, "2 2 2");
    out = tensor("2 2 2; 4 4 4; 6 6 6");
    assert_ok(tdm_sparse_axpby(out, 0, s, 0.5));
    assert_holds(out, "1 1 1; 2 2 2; 3 3 3");
    end_case();
}
END_TEST

START_TEST(nan_is_stored_and_can_be_masked_but_minus_zero_is_not_stored)
{
    tdm_sparse_format format = begin_example(_i);
    tdm_sparse s = own_sparse(tdm_sparse_from_dense(format, tensor("-0 0 0; 0 nan -inf")));
    expect_sparse(s, format, model_from("0 0 0; 0 nan -inf"));
    expect_new(tdm_sparse_prune(s), format, model_from("0 0 0; 0 nan -inf"));

    tdm_tensor close = tensor("u8: 7");
    assert_ok(tdm_sparse_all_close(close, s, s, 1, 1));
    assert_holds(close, "0");
    assert_ok(tdm_sparse_apply_mask(s, tensor("u8: 1 0 1")));
    expect_sparse(s, format, model_from("0 0 0; 0 -0 -inf"));
    assert_ok(tdm_sparse_all_close(close, s, s, 0, 0));
    assert_holds(close, "1");
    end_case();
}
END_TEST

START_TEST(a_relative_tolerance_is_a_share_of_the_second_matrix)
{
    tdm_sparse a = sparse_from(begin_example(_i), "0 0; 0 8");
    tdm_sparse b = sparse_from(TDM_CSC, "0 0; 0 16");
    tdm_tensor close = tensor("7 7");
    assert_ok(tdm_sparse_all_close(tdm_slice(close, 0, 0, 1), a, b, 0.5, 0));
    assert_ok(tdm_sparse_all_close(tdm_slice(close, 0, 1, 2), b, a, 0.5, 0));
    assert_holds(close, "1 0");
    end_case();
}
END_TEST

START_TEST(adding_to_a_dense_matrix_touches_only_the_entries)
{
    tdm_sparse s = sparse_from(begin_example(_i), "0 0; 0 8");
    tdm_tensor out = tensor("-0 1; 2 3");
    assert_ok(tdm_sparse_axpby(out, 0.5, s, 1));
    assert_ok(tdm_divide(out, tdm_scalar(14), out));
    assert_holds(out, "-inf 14; 7 2");
    end_case();
}
END_TEST

START_TEST(argmax_passes_over_what_is_not_stored)
{
    tdm_sparse s = sparse_from(begin_example(_i),
                               "0 -3 -2 -2; 0 0 0 0; 0 0 -inf -inf; 9 nan 0 nan; -1 0 -0 0");
    tdm_tensor out = tensor("i32 5x1: 7 7 7 7 7");
    assert_ok(tdm_sparse_argmax(out, s, 1));
    assert_holds(out, "2 -1 2 1 2");
    out = tensor("i64: 7 7 7 7;");
    assert_ok(tdm_sparse_argmax(out, s, 0));
    assert_holds(out, "3 3 4 3");
    end_case();
}
END_TEST

START_TEST(a_norm_neither_overflows_nor_underflows)
{
    tdm_sparse_format format = begin_example(_i);
    allow_roundings(8);
    for (tdm_dtype type = TDM_F32; type <= TDM_F64; type++) {
        double great = type == TDM_F32 ? 0x1p100 : 0x1p1000;
        model m = model_from("3 0 -4; 0 0 0; 5 12 0; 0 inf 1; nan 0 1");
        for (int e = 0; e < 4; e++)
            m.entries[e].value *= e < 2 ? great : 1 / great;

        dense out = output(type, 5, 1, 0);
        const double norms[] = {5 * great, 0, 13 / great, INFINITY, NAN};
        memcpy(out.twin.data, norms, sizeof norms);
        expect_dense(tdm_sparse_norm(out.view, upload(type, format, m), 2), &out);

        out = output(type, 1, 1, 0);
        *cell(&out, 0, 0) = 5 * great;
        m.count = 4;
        expect_dense(tdm_sparse_norm(out.view, upload(type, format, m), 2), &out);
    }
    end_case();
}
END_TEST

START_TEST(an_output_may_overlap_the_dense_factor)
{
    tdm_sparse s = sparse_from(begin_example(_i), "0 1 0; 0 0 2; 3 1 0");
    tdm_tensor x = tensor("1 2; 3 4; 5 6; 7 8");
    tdm_tensor top = tdm_slice(x, 0, 0, 3);
    assert_ok(tdm_sparse_gemm(top, 1, s, top, 1));
    assert_holds(x, "4 6; 13 16; 11 16; 7 8");
    assert_ok(tdm_gemm_sparse(tdm_transpose(tdm_slice(x, 0, 1, 4)), 1, tdm_transpose(top), s, 0));
    assert_holds(x, "4 6; 33 48; 15 22; 26 32");
    end_case();
}
END_TEST

/* A full matrix has the same values in each format, but for their order. */
static tdm_tensor values_as_square(tdm_sparse s)
{
    tdm_tensor values = tdm_sparse_values(s);
    values = values.rank == 2 ? values : tdm_reshape(values, 2, s.shape);
    return s.format == TDM_CSC ? tdm_transpose(values) : values;
}

START_TEST(an_output_may_overlap_the_values)
{
    tdm_sparse s = sparse_from(begin_example(_i), "1 2; 3 4");
    tdm_tensor v = values_as_square(s);
    assert_ok(tdm_sparse_gemm(v, 1, s, tensor("0 1; 2 1"), 1));
    assert_holds(v, "5 5; 11 11");
    assert_ok(tdm_sparse_axpby(tdm_transpose(v), 1, s, -1));
    assert_holds(v, "0 6; -6 0");
    assert_ok(tdm_sampled_gemm(s, 1, v, v, 1));
    assert_holds(v, "-36 6; -6 -36");
    assert_ok(tdm_sparse_copy(s, tdm_sparse_transpose(s)));
    assert_holds(v, "-36 -6; 6 -36");
    assert_ok(tdm_sparse_eval(s, "a - b", TDM_LIST(tdm_reverse(v, 0))));
    assert_holds(v, "-42 30; 42 -30");
    assert_ok(tdm_sparse_to_dense(tdm_reverse(v, 1), s));
    assert_holds(v, "30 -42; -30 42");
    assert_ok(tdm_sparse_sum(tdm_transpose(tdm_slice(v, 0, 1, 2)), s));
    assert_holds(v, "30 -42; -12 12");
    assert_ok(tdm_sparse_diagonal(tdm_reverse(tdm_diagonal(v), 0), s));
    assert_holds(v, "12 -42; -12 30");
    end_case();
}
END_TEST

void run_example_tests(void)
{
    run_rows(each_format_stores_the_example_in_its_own_order, 4);
    run_rows(the_example_multiplies_as_on_paper, 4);
    run_rows(terms_that_cancel_leave_an_entry, 4);
    run_rows(nan_spreads_from_entries_alone, 4);
    run_rows(nan_is_stored_and_can_be_masked_but_minus_zero_is_not_stored, 4);
    run_rows(a_relative_tolerance_is_a_share_of_the_second_matrix, 4);
    run_rows(adding_to_a_dense_matrix_touches_only_the_entries, 4);
    run_rows(argmax_passes_over_what_is_not_stored, 2);
    run_rows(a_norm_neither_overflows_nor_underflows, 4);
    run_rows(an_output_may_overlap_the_dense_factor, 4);
    run_rows(an_output_may_overlap_the_values, 4);
}
