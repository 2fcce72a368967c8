/* Counts and offsets past 2^31, in bytes and broadcast views to keep them cheap. */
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

void run_size_tests(void)
{
    run_test(a_sum_has_more_than_2_to_the_31_terms);
    run_test(a_tensor_has_more_than_2_to_the_31_elements);
}
