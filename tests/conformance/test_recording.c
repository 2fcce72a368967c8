/* Recordings, as a program sees them on any back end. On a GPU, replays from the second on are
 * launches of a graph. */
#include "tests/conformance/suite.h"

static tdm_recording end_recording(void)
{
    tdm_recording recording = {0};
    assert_ok(tdm_end_recording(&recording, tested));
    return recording;
}

static void replay(tdm_recording recording, int times)
{
    for (int i = 0; i < times; i++)
        assert_ok(tdm_replay(recording));
}

static void assert_same(tdm_tensor a, tdm_tensor b)
{
    tdm_tensor verdict = tdm_vector(tested, TDM_U8, 1);
    assert_ok(tdm_all_close(verdict, a, b, 0, 0));
    assert_holds(verdict, "1");
}

START_TEST(calls_run_at_each_replay_and_not_before)
{
    tdm_tensor x = tensor_from(tested, "1 2"), step = tensor_from(tested, "10");
    assert_ok(tdm_begin_recording(tested));
    assert_ok(tdm_eval(x, "a * b + c", TDM_LIST(x, tdm_scalar(2), step)));
    tdm_recording recording = end_recording();
    assert_holds(x, "1 2");

    replay(recording, 2);
    assert_holds(x, "34 38");
    assert_ok(tdm_fill(step, 1));
    replay(recording, 1);
    assert_holds(x, "69 77");
    assert_ok(tdm_recording_free(recording));
}
END_TEST

START_TEST(a_recording_may_be_discarded_whether_or_not_it_began)
{
    tdm_tensor x = tensor_from(tested, "1 2");
    size_t used = memory_stats().used;
    assert_ok(tdm_begin_recording(tested));
    assert_ok(tdm_copy(x, tdm_reverse(x, 0)));
    assert_ok(tdm_end_recording(NULL, tested));
    assert_ok(tdm_end_recording(NULL, tested));
    ck_assert_uint_eq(memory_stats().used, used);
    assert_ok(tdm_add(x, x, x));
    assert_holds(x, "2 4");

    tdm_recording recording = {.owner = 1};
    assert_fails(tdm_end_recording(&recording, tested), TDM_ERR_ARGUMENT, "is not recording");
    assert_fails(tdm_replay(recording), TDM_ERR_ARGUMENT, "never made");
}
END_TEST

typedef struct model {
    tdm_tensor rng, x, y, weights, gradient, mean, variance, rate, step;
} model;

static model make_model(void)
{
    tdm_tensor weights = tdm_matrix(tested, TDM_F32, 300, 20);
    return (model){tdm_rng(tested, 3),
                   tdm_matrix(tested, TDM_F32, 128, 300),
                   tdm_matrix(tested, TDM_F32, 128, 20),
                   weights,
                   tdm_zeros_like(weights),
                   tdm_zeros_like(weights),
                   tdm_zeros_like(weights),
                   tdm_vector(tested, TDM_F32, 1),
                   tdm_vector(tested, TDM_I64, 1)};
}

static void learn(const model *m)
{
    assert_ok(tdm_normal(m->x, m->rng, 0, 1));
    assert_ok(tdm_gemm(m->y, 1, m->x, m->weights, 0));
    assert_ok(tdm_subtract(m->y, m->y, tdm_slice(m->x, 1, 0, 20)));
    assert_ok(tdm_gemm(m->gradient, 1, tdm_transpose(m->x), m->y, 0));
    assert_ok(tdm_add(m->step, m->step, tdm_scalar(1)));
    assert_ok(tdm_adam(m->weights, m->mean, m->variance, m->gradient, m->rate, m->step, NULL));
}

START_TEST(a_replay_draws_afresh_and_reads_its_rate)
{
    const model direct = make_model(), replayed = make_model();
    assert_ok(tdm_begin_recording(tested));
    learn(&replayed);
    tdm_recording recording = end_recording();
    for (int step = 1; step <= 5; step++) {
        assert_ok(tdm_fill(direct.rate, 0.1 / step));
        assert_ok(tdm_copy(replayed.rate, direct.rate));
        learn(&direct);
        replay(recording, 1);
    }
    assert_holds(replayed.rng, "3 5");
    assert_same(replayed.weights, direct.weights);
    assert_ok(tdm_recording_free(recording));
}
END_TEST

/* The shift overlaps its input, so it needs a temporary of the size of the later tensors. */
START_TEST(a_recording_keeps_its_scratch_memory_to_itself)
{
    enum { SIZE = 1 << 14, CALLS = 50, BYTES = SIZE * sizeof(float) };
    tdm_tensor x = tdm_vector(tested, TDM_F32, SIZE + 1), others[4];
    assert_ok(tdm_iota(x, 0));
    size_t used = memory_stats().used;
    assert_ok(tdm_begin_recording(tested));
    ck_assert(!tdm_valid(tdm_vector(tested, TDM_F32, 100L * SIZE)));
    for (int i = 0; i < CALLS; i++)
        assert_ok(tdm_copy(tdm_slice(x, 0, 0, SIZE), tdm_slice(x, 0, 1, SIZE + 1)));
    tdm_recording recording = end_recording();
    ck_assert_uint_le(memory_stats().used, used + 2L * BYTES);

    replay(recording, 2);
    assert_ok(tdm_trim(tested));
    for (int i = 0; i < LENGTH_OF(others); i++)
        others[i] = tdm_vector(tested, TDM_F32, SIZE);
    uint64_t allocations = memory_stats().allocations;
    replay(recording, 2);
    ck_assert_uint_eq(memory_stats().allocations, allocations);
    assert_holds(tdm_slice(x, 0, 0, 2), "200 201");
    for (int i = 0; i < LENGTH_OF(others); i++) {
        assert_holds(tdm_slice(others[i], 0, 0, 2), "0 0");
        assert_ok(tdm_free(others[i]));
    }
    assert_ok(tdm_recording_free(recording));
    ck_assert_uint_eq(memory_stats().used, used);
}
END_TEST

START_TEST(what_cannot_be_replayed_is_refused_and_left_out)
{
    const char *const words = "a context that is recording cannot";
    tdm_tensor x = tensor_from(tested, "1 2"), abroad = tensor_from(reference, "5 6");
    tdm_sparse s = tdm_sparse_from_diagonal(x);
    void *pinned = NULL;
    float host[2] = {0};
    assert_ok(tdm_host_alloc(&pinned, tested, sizeof host));
    assert_ok(tdm_begin_recording(tested));
    tdm_recording other = end_recording();

    assert_ok(tdm_begin_recording(tested));
    assert_ok(tdm_add(x, x, x));
    assert_fails(tdm_write(x, host, sizeof host), TDM_ERR_ARGUMENT, words);
    assert_fails(tdm_write_async(x, pinned, sizeof host), TDM_ERR_ARGUMENT, words);
    assert_fails(tdm_read(host, sizeof host, tdm_reverse(x, 0)), TDM_ERR_ARGUMENT, words);
    assert_fails(tdm_read_async(pinned, sizeof host, x), TDM_ERR_ARGUMENT, words);
    assert_fails(tdm_sync(tested), TDM_ERR_ARGUMENT, words);
    assert_fails(tdm_set_stream(tested, NULL), TDM_ERR_ARGUMENT, words);
    assert_fails(tdm_fill(tdm_clone(x), 0), TDM_ERR_ARGUMENT, words);
    assert_fails(tdm_free(x), TDM_ERR_ARGUMENT, words);
    assert_fails(tdm_sparse_free(s), TDM_ERR_ARGUMENT, words);
    assert_fails(tdm_host_free(tested, pinned), TDM_ERR_ARGUMENT, words);
    assert_fails(tdm_trim(tested), TDM_ERR_ARGUMENT, words);
    assert_fails(tdm_begin_recording(tested), TDM_ERR_ARGUMENT, words);
    assert_fails(tdm_replay(other), TDM_ERR_ARGUMENT, words);
    assert_fails(tdm_recording_free(other), TDM_ERR_ARGUMENT, words);
    if (tested != reference) {
        assert_fails(tdm_copy(x, abroad), TDM_ERR_ARGUMENT, words);
        assert_fails(tdm_copy(abroad, tdm_reverse(x, 0)), TDM_ERR_ARGUMENT, words);
    }
    assert_ok(tdm_add(x, x, tdm_scalar(1)));
    tdm_recording recording = end_recording();

    assert_ok(tdm_sparse_free(s));
    assert_ok(tdm_host_free(tested, pinned));
    replay(other, 3);
    replay(recording, 3);
    assert_holds(x, "15 23");
    assert_ok(tdm_recording_free(other));
    assert_ok(tdm_recording_free(recording));
}
END_TEST

START_TEST(a_replay_is_refused_once_an_operand_is_freed)
{
    tdm_tensor x = tensor_from(tested, "1 2"), y = tensor_from(tested, "3 4");
    tdm_tensor only_viewed = tensor_from(tested, "5 6");
    assert_ok(tdm_begin_recording(tested));
    assert_ok(tdm_add(x, x, x));
    ck_assert(tdm_valid(tdm_reverse(only_viewed, 0)));
    assert_ok(tdm_multiply(x, x, tdm_reverse(y, 0)));
    tdm_recording recording = end_recording();

    assert_ok(tdm_free(only_viewed));
    replay(recording, 2);
    assert_ok(tdm_free(y));
    ck_assert(tdm_valid(tdm_vector(tested, TDM_F32, 2)));
    assert_fails(tdm_replay(recording), TDM_ERR_TENSOR, "recording's tdm_multiply was freed");
    assert_holds(x, "64 72");
    assert_ok(tdm_recording_free(recording));
    assert_fails(tdm_replay(recording), TDM_ERR_ARGUMENT, "recording was freed");
}
END_TEST

START_TEST(a_fault_is_that_of_the_earliest_replay)
{
    tdm_tensor x = tensor_from(tested, "1 2"), y = tensor_from(tested, "0");
    tdm_tensor index = tdm_vector(tested, TDM_I32, 1);
    assert_ok(tdm_begin_recording(tested));
    assert_ok(tdm_gather(y, x, 0, index));
    tdm_recording recording = end_recording();
    replay(recording, 2);
    assert_ok(tdm_sync(tested));

    assert_ok(tdm_fill(index, 50));
    replay(recording, 1);
    assert_ok(tdm_fill(index, 20));
    replay(recording, 1);
    assert_fails(tdm_sync(tested), TDM_ERR_DATA, "tdm_gather met the index 50");
    assert_ok(tdm_sync(tested));
    replay(recording, 1);
    assert_fails(tdm_sync(tested), TDM_ERR_DATA, "tdm_gather met the index 20");
    assert_ok(tdm_recording_free(recording));
}
END_TEST

/* A pattern works out its transpose and its rows on first need, and keeps them. */
START_TEST(a_sparse_matrix_is_whole_before_the_first_replay)
{
    tdm_sparse s = tdm_sparse_from_dense(TDM_CSR, tensor_from(tested, "0 1 2; 3 0 0"));
    tdm_tensor x = tensor_from(tested, "10 100"), y = tensor_from(tested, "0 0 0");
    assert_ok(tdm_begin_recording(tested));
    assert_ok(tdm_copy(x, tdm_reverse(x, 0)));
    assert_ok(tdm_sparse_gemv(y, 1, tdm_sparse_transpose(s), x, 1));
    tdm_recording recording = end_recording();

    assert_ok(tdm_sparse_gemv(y, 1, tdm_sparse_transpose(s), x, 0));
    assert_holds(y, "300 10 20");
    replay(recording, 2);
    assert_ok(tdm_fill(tdm_sparse_values(s), 1));
    replay(recording, 1);
    assert_holds(y, "640 220 340");
    assert_ok(tdm_sparse_free(s));
    assert_fails(tdm_replay(recording), TDM_ERR_TENSOR, "tdm_sparse_gemv was freed");
    assert_ok(tdm_recording_free(recording));
}
END_TEST

/* NULL is the default stream. */
START_TEST(a_recording_follows_the_context_to_another_stream)
{
    void *own = NULL;
    bool has_streams = tdm_stream(&own, tested) == TDM_OK;
    tdm_tensor x = tensor_from(tested, "1 1; 0 1"), y = tensor_from(tested, "1 0; 0 1");
    assert_ok(tdm_begin_recording(tested));
    assert_ok(tdm_gemm(y, 1, y, x, 0));
    tdm_recording recording = end_recording();

    ck_assert(!has_streams || tdm_set_stream(tested, NULL) == TDM_OK);
    replay(recording, 3);
    assert_ok(tdm_gemm(y, 1, y, x, 0));
    ck_assert(!has_streams || tdm_set_stream(tested, own) == TDM_OK);
    replay(recording, 2);
    assert_holds(y, "1 6 0 1");
    assert_ok(tdm_recording_free(recording));
}
END_TEST

void run_recording_tests(void)
{
    run_test(calls_run_at_each_replay_and_not_before);
    run_test(a_recording_may_be_discarded_whether_or_not_it_began);
    run_test(a_replay_draws_afresh_and_reads_its_rate);
    run_test(a_recording_keeps_its_scratch_memory_to_itself);
    run_test(what_cannot_be_replayed_is_refused_and_left_out);
    run_test(a_replay_is_refused_once_an_operand_is_freed);
    run_test(a_fault_is_that_of_the_earliest_replay);
    run_test(a_sparse_matrix_is_whole_before_the_first_replay);
    run_test(a_recording_follows_the_context_to_another_stream);
}
