/* Counts and offsets past 2^31, in bytes and broadcast views to keep them cheap. With TANDEM_SLOW
 * set, also in a float matrix and its transpose, which take 17 GB. */
#include <stdlib.h>

#include "tests/conformance/suite.h"

static const int64_t past_int32 = ((int64_t)1 << 31) + 4;

START_TEST(a_sum_has_more_than_2_to_the_31_terms)
{
    tdm_tensor sum = tdm_vector(tested, TDM_F32, 1);
    const int64_t length = ((int64_t)1 << 31) + (1 << 20);
    assert_ok(tdm_sum(sum, tdm_broadcast(tensor_from(tested, "1"), 1, &length)));
    assert_holds(sum, "2148532224");
}
END_TEST

START_TEST(a_tensor_has_more_than_2_to_the_31_elements)
{
    tdm_tensor bytes = tdm_vector(tested, TDM_U8, past_int32);
    tdm_tensor tail = tdm_slice(bytes, 0, past_int32 - 6, past_int32);
    assert_ok(tdm_fill(tdm_slice(bytes, 0, 0, past_int32 - 1), 7));
    assert_holds(tail, "7 7 7 7 7 0");

    assert_ok(tdm_copy(tail, tensor_from(tested, "u8: 1 2 3 4 5 6")));
    tdm_tensor picked = tdm_vector(tested, TDM_U8, 3);
    assert_ok(tdm_gather(picked, bytes, 0, tensor_from(tested, "i64: 0x80000003 0 0x7FFFFFFF")));
    assert_holds(picked, "6 7 2");

    /* A few elements, a stride of 2^31 apart. */
    tdm_tensor ends = tdm_windows(bytes, 0, 4, past_int32 - 4);
    tdm_tensor sums = tdm_matrix(tested, TDM_I32, 1, 4);
    assert_ok(tdm_add(ends, ends, ends));
    assert_ok(tdm_sum(sums, ends));
    assert_holds(sums, "20 22 24 26");
    assert_ok(tdm_free(bytes));
}
END_TEST

START_TEST(hardmax_marks_one_of_more_positions_than_a_float_counts)
{
    const int64_t length = (1 << 24) + 4;
    tdm_tensor x = tdm_vector(tested, TDM_F32, length);
    assert_ok(tdm_fill(tdm_select(x, 0, length - 3), 5));
    assert_ok(tdm_hardmax(x, x, 0));
    assert_holds(tdm_slice(x, 0, length - 5, length), "0 0 1 0 0");
    assert_ok(tdm_free(x));
}
END_TEST

static double total_of(const char *formula, size_t count, const tdm_tensor *inputs)
{
    double value = -1;
    tdm_tensor total = tdm_vector(tested, TDM_F64, 1);
    assert_ok(tdm_eval(total, formula, count, inputs));
    assert_ok(tdm_read_scalar(&value, total));
    return value;
}

static tdm_tensor positions(int64_t rows, int64_t cols, int axis)
{
    tdm_tensor t = tdm_matrix(tested, TDM_I32, rows, cols);
    assert_ok(tdm_iota(t, axis));
    return t;
}

/* Element (i, j) is 64 i + j % 61. Every value and every sum of them is exact in double. */
START_TEST(a_matrix_past_2_to_the_31_is_filled_reduced_transposed_and_gathered_from)
{
    const int64_t rows = 46345;
    const int64_t cols = 61L * 760;
    tdm_tensor i = positions(rows, 1, 0);
    tdm_tensor j = positions(1, cols, 1);
    tdm_tensor x = tdm_matrix(tested, TDM_F32, rows, cols);
    assert_ok(tdm_fill(x, 3));
    ck_assert_double_eq(total_of("sum(a)", 1, &x), 3.0 * (double)(rows * cols));

    assert_ok(tdm_eval(x, "64 * a + b % 61", TDM_LIST(i, j)));
    ck_assert_double_eq(total_of("sum(a)", 1, &x), (double)(rows * cols * (32 * (rows - 1) + 30)));
    tdm_tensor peaks = tdm_matrix(tested, TDM_F32, 1, cols);
    assert_ok(tdm_max(peaks, x));
    ck_assert_double_eq(total_of("sum(a != 64 * 46344 + b % 61)", TDM_LIST(peaks, j)), 0);

    tdm_tensor y = tdm_matrix(tested, TDM_F32, cols, rows);
    assert_ok(tdm_copy(y, tdm_transpose(x)));
    assert_ok(tdm_free(x));
    tdm_tensor back = tdm_transpose(y);
    assert_holds(tdm_slice(tdm_select(y, 0, cols - 1), 0, rows - 2, rows), "2966012 2966076");
    tdm_tensor residues = tdm_zeros_like(j);
    assert_ok(tdm_eval(residues, "a % 61", 1, &j));
    ck_assert_double_eq(total_of("sum(a != 64 * b + c)", TDM_LIST(back, i, residues)), 0);

    tdm_tensor picked = tdm_matrix(tested, TDM_F32, 2, rows);
    assert_ok(tdm_gather(picked, y, 0, tensor_from(tested, "i32: 46359 7")));
    assert_holds(tdm_slice(picked, 1, rows - 2, rows), "2966012 2966076 2965959 2966023");
    tdm_tensor cells = tdm_vector(tested, TDM_F32, 2);
    assert_ok(tdm_lookup(cells, y, tensor_from(tested, "i32: 46358 46344; 1 2")));
    assert_holds(cells, "2966075 129");
    assert_ok(tdm_free(y));
    assert_ok(tdm_trim(tested));
}
END_TEST

void run_size_tests(void)
{
    run_test(a_sum_has_more_than_2_to_the_31_terms);
    run_test(a_tensor_has_more_than_2_to_the_31_elements);
    run_test(hardmax_marks_one_of_more_positions_than_a_float_counts);
    if (is_asked("TANDEM_SLOW"))
        run_test(a_matrix_past_2_to_the_31_is_filled_reduced_transposed_and_gathered_from);
}
