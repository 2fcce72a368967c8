/* Bad handles and arguments. */
#include <string.h>

#include "tests/sparse/calls.h"

#define assert_invalid(s, status, words) assert_fails(tdm_sparse_free(s), status, words)

static call_operands begin_with_operands(void)
{
    begin_case("errors");
    return make_operands(TDM_CSR, 6, 8);
}

static void assert_every_call_refuses(const call_operands *o, tdm_sparse bad, tdm_status status,
                                      const char *words)
{
    snapshot before = take_snapshot(o);
    call_operands spoilt = {bad, o->b, o->x, o->out};
    for (int which = 0; which < CALLS; which++)
        require(run_call(which, &spoilt) == status && strstr(tdm_last_error(), words),
                "call %d says \"%s\", not \"%s\"", which, tdm_last_error(), words);
    ck_assert(still_holds(o, before));

    tdm_tensor indices = own(tdm_vector(tested, TDM_I64, o->a.entries));
    assert_fails(tdm_sparse_indices(indices, bad), status, words);
    assert_fails(tdm_sparse_offsets(indices, bad), status, words);
    assert_fails(tdm_sparse_coordinates(indices, own(tdm_clone(indices)), bad), status, words);
    assert_fails(tdm_fill(tdm_sparse_values(bad), 0), status, words);
    assert_invalid(bad, status, words);
    ck_assert(!tdm_sparse_valid(bad) && !tdm_sparse_valid(tdm_sparse_transpose(bad)));
}

START_TEST(a_freed_matrix_is_detected_after_its_slot_is_reused)
{
    call_operands o = begin_with_operands();
    tdm_sparse old = tdm_sparse_clone(o.a);
    tdm_sparse view = tdm_sparse_transpose(old);
    tdm_tensor values = tdm_sparse_values(old);
    assert_invalid(view, TDM_ERR_TENSOR, "s is a view");
    assert_invalid(tdm_sparse_transpose(view), TDM_ERR_TENSOR, "s is a view");
    assert_fails(tdm_free(values), TDM_ERR_TENSOR, "view");
    assert_ok(tdm_sparse_free(old));

    ck_assert(tdm_sparse_valid(own_sparse(tdm_sparse_clone(o.a))));
    assert_fails(tdm_fill(values, 1), TDM_ERR_TENSOR, "freed");
    assert_every_call_refuses(&o, old, TDM_ERR_TENSOR, "freed");
    assert_every_call_refuses(&o, view, TDM_ERR_TENSOR, "freed");
    end_case();
}
END_TEST

START_TEST(a_failed_handle_carries_its_cause_and_a_zeroed_one_has_none)
{
    call_operands o = begin_with_operands();
    tdm_sparse failed = tdm_sparse_one_hot(TDM_F32, 3, own(tensor_from(tested, "i32: 0 9")));
    for (int i = 0; i < 100; i++)
        failed = tdm_sparse_transpose(tdm_sparse_prune(failed));
    assert_every_call_refuses(&o, failed, TDM_ERR_DATA, "tdm_sparse_one_hot: indices[1] is 9");
    assert_every_call_refuses(&o, (tdm_sparse){0}, TDM_ERR_TENSOR, "never created");
    assert_invalid(tdm_sparse_from_dense(TDM_CSR, tdm_slice(o.x, 0, 0, 99)), TDM_ERR_ARGUMENT,
                   "tdm_slice");
    end_case();
}
END_TEST

START_TEST(an_edited_handle_is_detected)
{
    call_operands o = begin_with_operands();
    tdm_sparse edited[] = {o.a, o.a, o.a, o.a, o.a, o.a};
    edited[0].shape[0]++;
    edited[1].shape[1]--;
    edited[2].entries++;
    edited[3].type = TDM_F64;
    edited[4].format = TDM_STORED_ROWS;
    edited[5].format = (tdm_sparse_format)99;
    for (int i = 0; i < LENGTH_OF(edited); i++)
        assert_every_call_refuses(&o, edited[i], TDM_ERR_TENSOR, "edited");

    /* Tensors and matrices must not be taken for one another. */
    tdm_sparse forged = o.a;
    tdm_tensor plain = own(tdm_vector(tested, TDM_F32, o.a.entries));
    forged.slot = plain.slot;
    forged.generation = plain.generation;
    ck_assert(!tdm_sparse_valid(forged));
    forged.slot = UINT32_MAX;
    ck_assert(!tdm_sparse_valid(forged));
    end_case();
}
END_TEST

START_TEST(operands_share_a_context_and_end_with_it)
{
    call_operands o = begin_with_operands();
    tdm_context *other = NULL;
    assert_ok(tdm_open(&other, "reference", ""));
    tdm_sparse foreign = tdm_sparse_clone_to(other, TDM_F32, o.a);
    tdm_tensor indices = own(tensor_from(tested, "i32: 1"));

    assert_fails(tdm_sparse_gemm(o.out, 1, foreign, o.x, 0), TDM_ERR_TENSOR, "another context");
    assert_fails(tdm_sparse_copy(o.b, foreign), TDM_ERR_TENSOR, "another context");
    assert_invalid(tdm_sparse_add(1, o.a, 1, foreign), TDM_ERR_TENSOR, "another context");
    assert_invalid(tdm_sparse_concatenate(2, (tdm_sparse[]){o.a, foreign}, 0), TDM_ERR_TENSOR,
                   "another context");
    assert_invalid(tdm_sparse_from_rows(other, 2, 4, indices, tdm_select(o.x, 0, 0)),
                   TDM_ERR_TENSOR, "another context");
    tdm_close(other);
    assert_every_call_refuses(&o, foreign, TDM_ERR_TENSOR, "its context is closed");
    end_case();
}
END_TEST

START_TEST(a_handler_hears_of_every_failure_once)
{
    static int heard;
    call_operands o = begin_with_operands();
    tdm_sparse freed = tdm_sparse_clone(o.a);
    assert_ok(tdm_sparse_free(freed));
    tdm_tensor indices = own(tensor_from(tested, "i32: 9"));
    assert_ok(tdm_set_error_handler(tested, count_failure, &heard));

    tdm_sparse failed = tdm_sparse_one_hot(TDM_F32, 3, indices);
    tdm_sparse_transpose(failed);
    tdm_sparse_values(freed);
    tdm_sparse_free(freed);
    tdm_sparse_zeros(tested, TDM_F32, TDM_CSR, -1, 1);
    tdm_sparse_gemm(o.out, 1, o.a, tdm_transpose(o.x), 0);
    tdm_sparse_eval(o.a, "a +", 0, NULL);
    tdm_sparse_clone_to(tested, TDM_I32, o.a);
    bool valid = tdm_sparse_valid(freed);

    assert_ok(tdm_set_error_handler(tested, NULL, NULL));
    ck_assert(!valid);
    ck_assert_int_eq(heard, 8);
    end_case();
}
END_TEST

START_TEST(a_host_array_serves_imports_alone)
{
    call_operands o = begin_with_operands();
    const float data[6] = {0};
    tdm_tensor host = tdm_host_array(TDM_F32, 6, data);
    tdm_tensor vector = tdm_select(o.out, 1, 0);
    assert_fails(tdm_fill(host, 1), TDM_ERR_TENSOR, "host array");
    assert_fails(tdm_copy(vector, host), TDM_ERR_TENSOR, "host array");
    assert_fails(tdm_add(vector, vector, tdm_reverse(host, 0)), TDM_ERR_TENSOR, "host array");
    assert_fails(tdm_sparse_gemv(vector, 1, o.a, host, 0), TDM_ERR_TENSOR, "host array");
    assert_fails(tdm_sparse_apply_mask(o.a, host), TDM_ERR_TENSOR, "host array");
    assert_fails(tdm_free(host), TDM_ERR_TENSOR, "host array");

    tdm_tensor first = tdm_host_array(TDM_I32, 1, (int32_t[]){0});
    assert_invalid(tdm_sparse_from_rows(tested, 1, 6, first, tdm_host_array(TDM_F32, 6, NULL)),
                   TDM_ERR_ARGUMENT, "NULL");
    assert_invalid(tdm_sparse_from_rows(tested, 1, 6, first, tdm_host_array(TDM_F32, -6, data)),
                   TDM_ERR_SHAPE, "-6");
    assert_invalid(tdm_sparse_from_rows(tested, 1, 6, first, tdm_host_array(99, 6, data)),
                   TDM_ERR_TYPE, "99");
    end_case();
}
END_TEST

START_TEST(constructors_check_their_arguments)
{
    call_operands o = begin_with_operands();
    tdm_tensor two = own(tensor_from(tested, "i32: 0 1"));
    tdm_tensor three = own(tensor_from(tested, "i32: 0 1 2"));
    tdm_tensor reals = own(tensor_from(tested, "1 2"));
    tdm_context *ctx = tested;

    assert_invalid(tdm_sparse_zeros(NULL, TDM_F32, TDM_CSR, 1, 1), TDM_ERR_ARGUMENT, "ctx");
    assert_invalid(tdm_sparse_zeros(ctx, TDM_F16, TDM_CSR, 1, 1), TDM_ERR_TYPE, "f16");
    assert_invalid(tdm_sparse_zeros(ctx, TDM_F32, 0, 1, 1), TDM_ERR_ARGUMENT, "format");
    assert_invalid(tdm_sparse_zeros(ctx, TDM_F32, TDM_CSC, 1, -7), TDM_ERR_SHAPE, "-7");
    assert_invalid(tdm_sparse_from_coo(ctx, TDM_CSR, 3, 3, two, three, reals), TDM_ERR_SHAPE,
                   "col_indices");
    assert_invalid(tdm_sparse_from_coo(ctx, TDM_CSR, 3, 3, reals, two, reals), TDM_ERR_TYPE,
                   "row_indices");
    assert_invalid(tdm_sparse_from_coo(ctx, TDM_CSR, 3, 3, two, two, two), TDM_ERR_TYPE, "values");
    assert_invalid(tdm_sparse_from_csr(ctx, 3, 2, three, two, reals), TDM_ERR_SHAPE, "offsets");
    assert_invalid(tdm_sparse_from_csc(ctx, 2, 3, three, two, reals), TDM_ERR_SHAPE, "offsets");
    assert_invalid(tdm_sparse_from_rows(ctx, 3, 4, two, o.x), TDM_ERR_SHAPE, "values");
    assert_invalid(tdm_sparse_from_columns(ctx, 2, 3, two, reals), TDM_ERR_SHAPE, "values");
    assert_invalid(tdm_sparse_from_dense(TDM_CSR, reals), TDM_ERR_SHAPE, "rank");
    assert_invalid(tdm_sparse_from_diagonal(o.x), TDM_ERR_SHAPE, "rank");
    assert_invalid(tdm_sparse_one_hot(TDM_I32, 3, two), TDM_ERR_TYPE, "i32");
    assert_invalid(tdm_sparse_selection(3, three, reals), TDM_ERR_SHAPE, "weights");
    assert_invalid(tdm_sparse_clone_to(NULL, TDM_F32, o.a), TDM_ERR_ARGUMENT, "ctx");
    end_case();
}
END_TEST

START_TEST(new_patterns_check_their_arguments)
{
    call_operands o = begin_with_operands();
    tdm_sparse small = sparse_from(TDM_CSC, "1 0; 2 3");
    tdm_sparse wide = own_sparse(tdm_sparse_clone_to(tested, TDM_F64, o.a));

    assert_invalid(tdm_sparse_convert(5, o.a), TDM_ERR_ARGUMENT, "format");
    assert_invalid(tdm_sparse_slice(o.a, 2, 0, 1), TDM_ERR_ARGUMENT, "axis");
    assert_invalid(tdm_sparse_slice(o.a, 0, 0, 7), TDM_ERR_ARGUMENT, "0 to 7");
    assert_invalid(tdm_sparse_slice(o.a, 1, 3, 2), TDM_ERR_ARGUMENT, "3 to 2");
    assert_invalid(tdm_sparse_slice(o.a, 1, -1, 2), TDM_ERR_ARGUMENT, "-1 to 2");
    assert_invalid(tdm_sparse_concatenate(0, &o.a, 0), TDM_ERR_ARGUMENT, "count");
    assert_invalid(tdm_sparse_concatenate(1, NULL, 0), TDM_ERR_ARGUMENT, "NULL");
    assert_invalid(tdm_sparse_concatenate(2, (tdm_sparse[]){o.a, small}, 0), TDM_ERR_SHAPE,
                   "parts[1]");
    assert_invalid(tdm_sparse_concatenate(2, (tdm_sparse[]){o.a, wide}, 1), TDM_ERR_TYPE, "f64");
    assert_invalid(tdm_sparse_reshape(o.a, 5, 7), TDM_ERR_SHAPE, "[5, 7]");
    assert_invalid(tdm_sparse_reshape(o.a, -6, -6), TDM_ERR_SHAPE, "-6");
    assert_invalid(tdm_sparse_add(1, o.a, 1, small), TDM_ERR_SHAPE, "[2, 2]");
    assert_invalid(tdm_sparse_multiply(o.a, wide), TDM_ERR_TYPE, "f64");
    assert_invalid(tdm_sparse_product(o.a, small), TDM_ERR_SHAPE, "[2, 2]");
    assert_invalid(tdm_sparse_product(wide, o.a), TDM_ERR_TYPE, "f64");
    assert_invalid(tdm_sparse_gemm_rows(1, small, o.x), TDM_ERR_SHAPE, "[6, 4]");
    assert_invalid(tdm_gemm_sparse_columns(1, o.x, o.a), TDM_ERR_SHAPE, "[6, 4]");
    end_case();
}
END_TEST

START_TEST(a_refused_call_changes_nothing)
{
    call_operands o = begin_with_operands();
    tdm_sparse small = sparse_from(TDM_STORED_ROWS, "1 0; 2 3");
    tdm_sparse wide = own_sparse(tdm_sparse_clone_to(tested, TDM_F64, o.a));
    tdm_tensor vector = tdm_select(o.out, 1, 0);
    tdm_tensor repeated = tdm_broadcast(tdm_slice(o.out, 0, 0, 1), 2, o.out.shape);
    tdm_tensor at = own(tdm_vector(tested, TDM_I32, o.a.entries));
    snapshot before = take_snapshot(&o);

    assert_fails(tdm_sparse_gemm(o.out, 1, small, o.x, 0), TDM_ERR_SHAPE, "[2, 2]");
    assert_fails(tdm_sparse_gemm(o.out, 0, wide, o.x, 0), TDM_ERR_TYPE, "f64");
    assert_fails(tdm_sparse_gemm(repeated, 1, o.a, o.x, 0), TDM_ERR_SHAPE, "overlaps itself");
    assert_fails(tdm_gemm_sparse(o.out, 1, o.x, o.a, 0), TDM_ERR_SHAPE, "[6, 4]");
    assert_fails(tdm_sparse_gemv(vector, 1, o.a, o.x, 0), TDM_ERR_SHAPE, "[6, 4]");
    assert_fails(tdm_sparse_axpby(o.out, 1, o.a, 0), TDM_ERR_SHAPE, "[6, 4]");
    assert_fails(tdm_sparse_to_dense(o.out, o.a), TDM_ERR_SHAPE, "[6, 4]");
    assert_fails(tdm_sparse_diagonal(vector, small), TDM_ERR_SHAPE, "[6]");
    assert_fails(tdm_sparse_sum(o.out, o.a), TDM_ERR_SHAPE, "[6, 4]");
    assert_fails(tdm_sparse_dot(tdm_slice(o.out, 1, 0, 1), o.a, o.x), TDM_ERR_SHAPE, "[6, 4]");
    assert_fails(tdm_sparse_norm(tdm_slice(vector, 0, 0, 1), o.a, -1), TDM_ERR_ARGUMENT, "-1");
    assert_fails(tdm_sparse_argmax(tdm_slice(o.out, 1, 0, 1), o.a, 1), TDM_ERR_TYPE, "f32");
    assert_fails(tdm_sparse_argmax(at, o.a, 1), TDM_ERR_SHAPE, "out");
    assert_fails(tdm_sparse_all_close(vector, o.a, o.b, 0, 0), TDM_ERR_SHAPE, "[6]");
    assert_fails(tdm_sparse_copy(o.a, small), TDM_ERR_SHAPE, "[2, 2]");
    assert_fails(tdm_sparse_eval(o.a, "a * b", 1, &o.x), TDM_ERR_SHAPE, "[6, 4]");
    assert_fails(tdm_sparse_eval(o.a, "a * c", 1, &vector), TDM_ERR_FORMULA,
                 "reads c, but has only 2 input(s)");
    assert_fails(tdm_sparse_apply_mask(o.a, o.x), TDM_ERR_SHAPE, "[6, 4]");
    assert_fails(tdm_sampled_gemm(o.a, 1, o.x, o.x, 0), TDM_ERR_SHAPE, "[6, 4]");
    assert_fails(tdm_sparse_offsets(at, small), TDM_ERR_ARGUMENT, "offsets");
    assert_fails(tdm_sparse_offsets(at, o.a), TDM_ERR_SHAPE, "out");
    assert_fails(tdm_sparse_indices(tdm_sparse_values(o.a), o.a), TDM_ERR_TYPE, "f32");
    assert_fails(tdm_sparse_coordinates(at, at, o.a), TDM_ERR_SHAPE, "overlaps");
    ck_assert(still_holds(&o, before));
    end_case();
}
END_TEST

static tdm_tensor repeated(const char *text, int64_t length)
{
    return tdm_broadcast(own(tensor_from(tested, text)), 1, &length);
}

START_TEST(too_many_entries_are_refused_before_memory_is_taken)
{
    begin_case("limits");
    size_t peak = memory_stats().peak;
    const char *limit = "2000000000";
    tdm_tensor zeros = repeated("i32: 0", TDM_MAX_ENTRIES + 1);
    tdm_tensor ones = repeated("1", TDM_MAX_ENTRIES + 1);
    assert_invalid(tdm_sparse_from_coo(tested, TDM_CSR, 1, 1, zeros, zeros, ones), TDM_ERR_SHAPE,
                   limit);
    assert_invalid(tdm_sparse_from_rows(tested, 1, ones.shape[0], repeated("i32: 0", 1), ones),
                   TDM_ERR_SHAPE, limit);
    assert_invalid(tdm_sparse_from_diagonal(ones), TDM_ERR_SHAPE, limit);
    assert_invalid(tdm_sparse_one_hot(TDM_F32, 1, zeros), TDM_ERR_SHAPE, limit);

    tdm_sparse column = own_sparse(tdm_sparse_one_hot(TDM_F32, 1, tdm_slice(zeros, 0, 0, 50000)));
    tdm_tensor row = tdm_broadcast(tdm_slice(ones, 0, 0, 50000), 2, (int64_t[]){1, 50000});
    assert_invalid(tdm_sparse_product(column, tdm_sparse_transpose(column)), TDM_ERR_SHAPE, limit);
    assert_invalid(tdm_sparse_gemm_rows(1, column, row), TDM_ERR_SHAPE, limit);

    tdm_sparse vast = own_sparse(tdm_sparse_one_hot(TDM_F32, INT64_MAX, repeated("i32: 0", 1)));
    assert_invalid(tdm_sparse_convert(TDM_STORED_ROWS, vast), TDM_ERR_SHAPE, limit);
    assert_invalid(tdm_sparse_product(vast, tdm_sparse_transpose(vast)), TDM_ERR_SHAPE, limit);
    assert_invalid(tdm_sparse_concatenate(2, (tdm_sparse[]){vast, vast}, 1), TDM_ERR_SHAPE,
                   "overflow");
    assert_fails(tdm_sparse_indices(repeated("i32: 0", 1), vast), TDM_ERR_TYPE, "too narrow");
    ck_assert_uint_le(memory_stats().peak, peak + (16 << 20));
    end_case();
}
END_TEST

void run_error_tests(void)
{
    run_test(a_freed_matrix_is_detected_after_its_slot_is_reused);
    run_test(a_failed_handle_carries_its_cause_and_a_zeroed_one_has_none);
    run_test(an_edited_handle_is_detected);
    run_test(operands_share_a_context_and_end_with_it);
    run_test(a_handler_hears_of_every_failure_once);
    run_test(a_host_array_serves_imports_alone);
    run_test(constructors_check_their_arguments);
    run_test(new_patterns_check_their_arguments);
    run_test(a_refused_call_changes_nothing);
    run_test(too_many_entries_are_refused_before_memory_is_taken);
}
