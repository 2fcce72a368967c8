/* How failures travel: invalid and stale tensors, handlers and threads. */
#include "tests/core/fixture.h"

#include <pthread.h>
#include <string.h>

START_TEST(a_failure_keeps_its_cause_down_a_chain_of_views)
{
    tdm_context *ctx = metered_context();
    tdm_tensor bad = tdm_matrix(ctx, TDM_F32, -2, 3);
    for (int i = 0; i < 1000; i++)
        bad = tdm_transpose(tdm_slice(bad, 0, 0, 1));
    ck_assert(!tdm_valid(bad));
    ck_assert_int_eq(tdm_count(bad), 0);

    tdm_tensor good = tdm_vector(ctx, TDM_F32, 3);
    assert_fails(tdm_add(good, good, bad), TDM_ERR_SHAPE,
                 "tdm_add: b is invalid: tdm_matrix: the shape [-2, 3] has a negative extent");
}
END_TEST

START_TEST(a_forgotten_cause_keeps_its_status)
{
    tdm_context *ctx = metered_context();
    tdm_tensor bad = tdm_vector(ctx, (tdm_dtype)99, 1);
    for (int i = 1; i < 1000; i++)
        tdm_vector(ctx, TDM_F32, -i);
    assert_fails(status_of(bad), TDM_ERR_TYPE, "out is invalid: the call that made it failed");
}
END_TEST

START_TEST(a_freed_tensor_is_detected_after_its_slot_is_reused)
{
    tdm_context *ctx = metered_context();
    tdm_tensor old = tdm_matrix(ctx, TDM_F32, 2, 2);
    tdm_tensor view = tdm_transpose(old);
    assert_fails(tdm_free(view), TDM_ERR_TENSOR, "t is a view");
    assert_ok(tdm_free(old));

    tdm_tensor heir = tdm_matrix(ctx, TDM_F32, 2, 2);
    ck_assert_uint_eq(heir.slot, old.slot);
    ck_assert(tdm_valid(heir) && !tdm_valid(old) && !tdm_valid(view));
    assert_fails(tdm_free(old), TDM_ERR_TENSOR, "t was freed");
    assert_fails(tdm_copy(heir, view), TDM_ERR_TENSOR, "in is a view of a tensor that was freed");
}
END_TEST

START_TEST(a_tensor_of_a_closed_context_is_detected)
{
    tdm_tensor orphan = tdm_vector(metered_context(), TDM_F32, 2);
    tdm_vector(metered_context(), TDM_F32, 2);
    assert_fails(status_of(orphan), TDM_ERR_TENSOR, "its context is closed");
}
END_TEST

START_TEST(operands_share_a_context)
{
    tdm_context *other = NULL;
    assert_ok(tdm_open(&other, "idle", ""));
    tdm_tensor x = tdm_vector(metered_context(), TDM_F32, 2);
    tdm_status status = tdm_add(x, x, tdm_vector(other, TDM_F32, 2));
    tdm_close(other);
    assert_fails(status, TDM_ERR_TENSOR, "b belongs to another context (idle, not reference)");
}
END_TEST

START_TEST(an_edited_tensor_cannot_leave_its_storage)
{
    tdm_tensor t = tdm_matrix(metered_context(), TDM_F32, 2, 3);
    tdm_tensor edited[] = {t, t, t, t, t, t, t};
    edited[0].shape[0] = 3;
    edited[1].strides[1] = -1;
    edited[2].offset = 1;
    edited[3].type = TDM_F64;
    edited[4].rank = 9;
    edited[5].strides[1] = INT64_MAX;
    edited[6].shape[1] = -3;
    for (int i = 0; i < LENGTH_OF(edited); i++)
        assert_fails(status_of(edited[i]), TDM_ERR_TENSOR, "does not fit its storage");

    t.slot = UINT32_MAX;
    ck_assert(!tdm_valid(t));
}
END_TEST

START_TEST(null_zero_and_immediates_are_refused_where_they_cannot_serve)
{
    assert_fails(tdm_open(NULL, "reference", ""), TDM_ERR_ARGUMENT, "tdm_open: ctx is NULL");
    assert_fails(tdm_sync(NULL), TDM_ERR_ARGUMENT, "tdm_sync: ctx is NULL");
    assert_fails(status_of(tdm_rng(NULL, 1)), TDM_ERR_ARGUMENT, "tdm_rng: ctx is NULL");
    assert_fails(status_of((tdm_tensor){0}), TDM_ERR_TENSOR, "it was never created");
    assert_fails(status_of(tdm_scalar(2.5)), TDM_ERR_TENSOR, "out is the immediate 2.5");
    ck_assert(tdm_valid(tdm_scalar(1)) && !tdm_valid((tdm_tensor){0}));
    tdm_close(NULL);
}
END_TEST

START_TEST(a_handler_hears_of_every_failure_once)
{
    static int heard;
    tdm_context *ctx = metered_context();
    tdm_tensor x = tdm_vector(ctx, TDM_F32, 2);
    tdm_tensor freed = tdm_vector(ctx, TDM_F32, 2);
    assert_ok(tdm_set_error_handler(ctx, count_failure, &heard));
    assert_ok(tdm_free(freed));
    ck_assert_int_eq(heard, 0);

    tdm_tensor bad = tdm_slice(x, 0, 0, 3);
    tdm_fill(bad, 1);
    tdm_fill(freed, 1);
    tdm_add((tdm_tensor){0}, x, x);
    tdm_copy((tdm_tensor){0}, x);
    tdm_eval(x, NULL, 0, NULL);
    tdm_vector(ctx, TDM_F32, -1);
    ck_assert_int_eq(heard, 7);

    assert_ok(tdm_set_error_handler(ctx, NULL, NULL));
    tdm_fill(bad, 1);
    ck_assert_int_eq(heard, 7);
}
END_TEST

/* Returns its argument if all went as it should. */
static void *work_alone(void *token)
{
    tdm_context *ctx = NULL;
    bool good = !*tdm_last_error() && tdm_open(&ctx, "reference", "") == TDM_OK;
    for (int i = 0; good && i < 2000; i++) {
        tdm_tensor t = tdm_vector(ctx, TDM_I32, 1);
        int32_t value = -1;
        good = tdm_add(t, t, tdm_scalar(i)) == TDM_OK && tdm_read(&value, 4, t) == TDM_OK &&
               value == i && tdm_free(t) == TDM_OK && tdm_free(t) == TDM_ERR_TENSOR;
    }
    tdm_close(ctx);
    return good ? token : NULL;
}

START_TEST(threads_have_their_own_contexts_and_errors)
{
    tdm_sync(NULL);
    pthread_t threads[4];
    for (int i = 0; i < LENGTH_OF(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work_alone, threads), 0);
    for (int i = 0; i < LENGTH_OF(threads); i++) {
        void *token = NULL;
        pthread_join(threads[i], &token);
        ck_assert_ptr_nonnull(token);
    }
    ck_assert_str_eq(tdm_last_error(), "tdm_sync: ctx is NULL");
}
END_TEST

START_TEST(labels_nest_and_show_in_messages)
{
    tdm_context *ctx = metered_context();
    tdm_tensor freed = tdm_vector(ctx, TDM_F32, 1);
    assert_ok(tdm_free(freed));
    assert_ok(tdm_push_label(ctx, "train"));
    assert_ok(tdm_push_label(ctx, "a/b %s"));
    assert_fails(tdm_fill(freed, 1), TDM_ERR_TENSOR, "tdm_fill in train/a/b %s: out was freed");
    assert_ok(tdm_pop_label(ctx));
    assert_fails(tdm_push_label(ctx, "x\033"), TDM_ERR_ARGUMENT,
                 "tdm_push_label in train: label has the control character 27 at byte 1");
    assert_ok(tdm_pop_label(ctx));
    assert_fails(tdm_pop_label(ctx), TDM_ERR_ARGUMENT, "tdm_pop_label: there is no label to end");
}
END_TEST

START_TEST(labels_are_taken_up_to_their_limit)
{
    tdm_context *ctx = metered_context();
    const tdm_origin *origin = tdm_outermost_layer(ctx)->origin;
    int depth = 0;
    while (tdm_push_label(ctx, "x") == TDM_OK)
        depth++;
    ck_assert(strstr(tdm_last_error(), "more than 255 bytes"));
    ck_assert_uint_eq(strlen(origin->label), TDM_MAX_LABEL_LENGTH);
    while (depth-- > 0)
        assert_ok(tdm_pop_label(ctx));
    ck_assert_str_eq(origin->label, "");
}
END_TEST

void error_tests(void)
{
    run_test(labels_nest_and_show_in_messages);
    run_test(labels_are_taken_up_to_their_limit);
    run_test(a_failure_keeps_its_cause_down_a_chain_of_views);
    run_test(a_forgotten_cause_keeps_its_status);
    run_test(a_freed_tensor_is_detected_after_its_slot_is_reused);
    run_test(a_tensor_of_a_closed_context_is_detected);
    run_test(operands_share_a_context);
    run_test(an_edited_tensor_cannot_leave_its_storage);
    run_test(null_zero_and_immediates_are_refused_where_they_cannot_serve);
    run_test(a_handler_hears_of_every_failure_once);
    run_test(threads_have_their_own_contexts_and_errors);
}
