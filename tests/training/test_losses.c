/* The losses against finite differences, worked values and one another. */
#include "tests/training/subjects.h"

START_TEST(a_cross_entropy_agrees_with_finite_differences)
{
    const subject *const kinds[] = {&cross_entropy, &cross_entropy_sparse,
                                    &softmax_cross_entropy_sparse};
    problem *p = pose(kinds[_i], (setup){modest, TDM_F64, .packed = true});
    solve(p);
    check_slopes(p, SCORED, p->views[GRADIENT]);
    end_case();
}
END_TEST

static tdm_tensor densely(tdm_sparse s)
{
    tdm_tensor full = own(tdm_matrix(tested, s.type, s.shape[0], s.shape[1]));
    require_ok(tdm_sparse_to_dense(full, own_sparse(s)));
    return full;
}

START_TEST(the_gradients_of_nce_agree_with_finite_differences)
{
    problem *p = pose(&nce, (setup){modest, TDM_F64, .packed = true});
    const tdm_tensor *x = p->views;
    tdm_tensor at_hidden = own(tdm_zeros_like(x[NCE_HIDDEN]));
    tdm_sparse at_table, at_bias;
    solve(p);
    require_ok(tdm_nce_gradient(at_hidden, &at_table, &at_bias, x[NCE_HIDDEN], x[NCE_TABLE],
                                x[NCE_WORDS], x[NCE_SLOPES]));

    check_slopes(p, NCE_HIDDEN, at_hidden);
    check_slopes(p, NCE_TABLE, densely(at_table));
    check_slopes(p, NCE_BIAS, densely(at_bias));
    end_case();
}
END_TEST

START_TEST(cross_entropy_has_its_worked_values)
{
    begin_case("cross-entropy");
    allow_roundings(4);
    tdm_tensor loss = given("9 9 9 9"), x = given("0.25 0.75; nan nan; nan 1; 0 1");
    require_ok(tdm_cross_entropy(loss, x, x, given("i32: 0 -1 1 0"), 2));
    expect_values(loss, "1.3862943611 0 0 inf");
    expect_values(x, "-8 0; 0 0; 0 -2; -inf 0");

    x = given("0.25 0.5; nan 0; 0 1; nan 0");
    require_ok(
        tdm_cross_entropy_sparse(loss, x, x, sparse_from(TDM_CSR, "1 3; -0 -0; 0 2; 0 0"), 1));
    expect_values(loss, "3.4657359028 0 0 0");
    expect_values(x, "-4 -6; 0 0; 0 -2; 0 0");
    end_case();
}
END_TEST

START_TEST(weighted_labels_take_logits_of_any_size)
{
    begin_case("weighted logits");
    allow_roundings(8);
    tdm_tensor loss = given("9 9 9 9 9");
    tdm_tensor x = given("1000 1000; 3000 -3000; -inf -inf; nan 1; -inf 5");
    tdm_sparse labels = sparse_from(TDM_CSR, "4 0; 1 -1; 0 0; -0 0; -0 2");
    require_ok(tdm_softmax_cross_entropy_sparse(loss, x, x, labels, 0.5));
    expect_values(loss, "2.7725887222 -6000 0 0 0");
    expect_values(x, "-1 1; -0.5 0.5; 0 0; 0 0; 0 0");
    end_case();
}
END_TEST

START_TEST(a_gradient_may_replace_the_weights_of_its_labels)
{
    begin_case("overwritten labels");
    allow_roundings(8);
    tdm_tensor loss = given("9 9");
    tdm_sparse labels = sparse_from(TDM_STORED_ROWS, "1 3; 2 0");
    tdm_tensor x = tdm_sparse_values(labels), halves = given("0.5 0.5; 0.5 0.5");
    require_ok(tdm_softmax_cross_entropy_sparse(loss, x, halves, labels, 1));
    expect_values(loss, "2.7725887222 1.3862943611");
    expect_values(x, "1 -1; -1 1");

    require_ok(tdm_copy(x, given("1 3; 2 0")));
    require_ok(tdm_cross_entropy_sparse(loss, x, halves, labels, 1));
    expect_values(loss, "2.7725887222 1.3862943611");
    expect_values(x, "-2 -6; -4 0");
    end_case();
}
END_TEST

START_TEST(the_sequence_error_has_its_worked_values)
{
    begin_case("sequence error");
    tdm_tensor out = given("1 1; 2 2"), network = given("0.5 0.5; nan nan");
    tdm_tensor lattice = given("1 0; nan nan");
    require_ok(tdm_sequence_error(out, 2, network, lattice, given("i32: 1 -1"), 0.25, 1));
    expect_values(out, "2.25 -0.25; 2 2");

    /* Not even a bad label is read. */
    require_ok(tdm_sequence_error(out, 0, network, lattice, given("i32: 7 0"), 0.25, 2));
    expect_values(out, "4.5 -0.5; 4 4");
    end_case();
}
END_TEST

START_TEST(a_frame_is_dropped_only_below_the_threshold)
{
    begin_case("dropped frames");
    tdm_tensor out = given("nan inf; 3 4; 5 6; 7 8");
    require_ok(tdm_drop_frames(out, given("1 0.25; 0.5 0; nan 0; 0 1"), given("u8: 1 0 0 1"), 0.5));
    expect_values(out, "0 0; 3 4; 5 6; 7 8");
    end_case();
}
END_TEST

START_TEST(nce_keeps_its_digits_at_any_score)
{
    begin_case("extreme scores");
    allow_roundings(8);
    tdm_tensor loss = given("9 9 9"), slopes = given("9 9; 9 9; 9 9");
    require_ok(tdm_nce(loss, slopes, given("30; -500; 0"), given("1; -1"), given("0 0"),
                       given("i32: 0 1; 0 1; 1 1"), tdm_scalar(0), 2));
    expect_values(loss, "1.8715245938e-13 1000 1.3862943611");
    expect_values(slopes, "-1.8715245938e-13 1.8715245938e-13; -2 2; -1 1");
    end_case();
}
END_TEST

/* With two words of noise, log 1/2 cancels log k. */
START_TEST(the_noise_of_nce_broadcasts)
{
    begin_case("broadcast noise");
    allow_roundings(8);
    tdm_tensor loss = given("9 9"), slopes = given("9 9 9; 9 9 9");
    require_ok(tdm_nce(loss, slopes, given("0; 0"), given("1;"), given("0"),
                       given("i32: 0 0 0; 0 -1 0"), given("-0.69314718056 -0.69314718056 inf"), 1));
    expect_values(loss, "1.3862943611 0.69314718056");
    expect_values(slopes, "-0.5 0.5 0; -0.5 0 0");
    end_case();
}
END_TEST

/* Work on each row of the table would not end. Neighbouring words are one number in float. */
START_TEST(nce_takes_a_table_of_a_million_million_rows)
{
    const int64_t rows = 1000000000000;
    begin_case("vast table");
    allow_roundings(4);
    tdm_tensor table = tdm_broadcast(given("1 -2"), 2, (int64_t[]){rows, 2});
    tdm_tensor words = given("i64: 999999999999 5; 999999999998 999999999999");
    tdm_tensor loss = given("9 9"), slopes = given("9 9; 9 9"), hidden = given("2 1; 6 3");
    require_ok(tdm_nce(loss, slopes, hidden, table, tdm_broadcast(given("0"), 1, &rows), words,
                       tdm_scalar(0), 2));
    expect_values(slopes, "-1 1; -1 1");

    tdm_sparse gradient;
    require_ok(
        tdm_nce_gradient(hidden, &gradient, NULL, hidden, table, words, given("-1 2; -3 1")));
    tdm_tensor stored = given("i64: 0 0 0");
    require_ok(tdm_sparse_indices(stored, own_sparse(gradient)));
    expect_values(stored, "5 999999999998 999999999999");
    expect_values(tdm_sparse_values(gradient), "4 2; -18 -9; 4 2");
    expect_values(hidden, "1 -2; -2 4");
    end_case();
}
END_TEST

START_TEST(a_common_word_gets_the_sum_of_all_its_samples)
{
    solve(pose(&nce_gradient, (setup){{1500, 4, 3, 4}, TDM_F32, .packed = true}));
    end_case();
}
END_TEST

void run_loss_tests(void)
{
    run_rows(a_cross_entropy_agrees_with_finite_differences, 3);
    run_test(the_gradients_of_nce_agree_with_finite_differences);
    run_test(cross_entropy_has_its_worked_values);
    run_test(weighted_labels_take_logits_of_any_size);
    run_test(a_gradient_may_replace_the_weights_of_its_labels);
    run_test(the_sequence_error_has_its_worked_values);
    run_test(a_frame_is_dropped_only_below_the_threshold);
    run_test(nce_keeps_its_digits_at_any_score);
    run_test(the_noise_of_nce_broadcasts);
    run_test(nce_takes_a_table_of_a_million_million_rows);
    run_test(a_common_word_gets_the_sum_of_all_its_samples);
}
