/* What calls cost, as the plug-in `meter` sees it, and that they pass `crosscheck`. */
#include <limits.h>

#include "tests/common/metered.h"
#include "tests/crosscheck/fixture.h"
#include "tests/training/subjects.h"

typedef struct cost {
    int calls, waits;
    int64_t bytes;
} cost;

static cost start_counting(const meter *m)
{
    require_ok(tdm_trim(tested));
    return (cost){m->calls, m->waits, m->bytes};
}

static cost cost_since(const meter *m, cost start)
{
    return (cost){m->calls - start.calls, m->waits - start.waits, m->bytes - start.bytes};
}

static cost cost_of(const meter *m, problem *p, const tdm_tensor *x)
{
    const cost start = start_counting(m);
    require_ok(p->subject->call(p, x));
    own_sparse(p->made[0]);
    own_sparse(p->made[1]);
    return cost_since(m, start);
}

START_TEST(a_dense_step_is_one_pass_and_needs_no_memory)
{
    const meter *m = open_metered("meter");
    for (const subject *s = optimizers; s < optimizers + OPTIMIZERS; s++) {
        problem *p = pose(s, (setup){modest, TDM_F32});
        const cost c = cost_of(m, p, p->views);
        require(c.calls == 1 && m->last_call.primitive == TDM_MAP, "it makes %d calls", c.calls);
        require(m->last_call.output_count == count_outputs(s), "that is not the whole step");
        require(c.waits == 0 && c.bytes == 0, "it waits, or takes memory");
        end_case();
    }
}
END_TEST

START_TEST(a_plug_in_sees_a_list_one_parameter_at_a_time)
{
    const meter *m = open_metered("meter");
    begin_case("watched lists");
    const tdm_tensor weights[] = {given("1 2"), given("3")}, state[] = {given("0 0"), given("0")};
    const tdm_tensor gradients[] = {given("4 5"), given("6")};
    const cost start = start_counting(m);
    require_ok(tdm_sgd(tdm_tensor_list(2, weights), tdm_tensor_list(2, state),
                       tdm_tensor_list(2, gradients), tdm_scalar(1), NULL));
    const cost c = cost_since(m, start);
    require(c.calls == 2 && m->last_call.member_count == 0, "it sees %d calls", c.calls);
    require(c.waits == 0 && c.bytes == 0, "it waits, or takes memory");
    expect_values(weights[0], "-3 -3");
    end_case();
}
END_TEST

START_TEST(only_the_gradient_of_nce_waits)
{
    const meter *m = open_metered("meter");
    for (int i = 0; i < SUBJECTS; i++) {
        for (int form = 0; form < count_forms(subject_at(i)); form++) {
            problem *p = pose(subject_at(i), (setup){modest, TDM_F32, form});
            int waits = cost_of(m, p, p->views).waits;
            require((waits > 0) == (p->subject == &nce_gradient), "it waits %d times", waits);
            end_case();
        }
    }
}
END_TEST

/* ---- Tables of two sizes ---- */

static const int64_t table_rows[] = {100, 200000};

static void require_same_cost(cost small, cost large)
{
    require(large.calls == small.calls && large.waits == small.waits,
            "it makes %d calls, not %d, or waits more", large.calls, small.calls);
    require(large.bytes - small.bytes < table_rows[1] / CHAR_BIT,
            "it takes a bit or more for each row: %d bytes", (int)large.bytes);
}

static cost cost_of_step(const meter *m, const subject *s, int form, int64_t rows)
{
    problem *p = pose(s, (setup){modest, TDM_F32, form, .packed = true});
    tdm_tensor *x = p->views;
    for (int i = 0; i < count_outputs(s); i++)
        x[i] = own(tdm_matrix(tested, TDM_F32, rows, modest.n));
    p->entries.shape[0] = rows;
    p->matrix = upload(TDM_F32, p->matrix.format, p->entries);
    return cost_of(m, p, x);
}

START_TEST(a_lazy_step_costs_the_same_for_a_table_of_any_size)
{
    const meter *m = open_metered("meter");
    for (const subject *s = optimizers; s < optimizers + OPTIMIZERS; s++) {
        const int form = LAZY_STEP + TDM_STORED_ROWS;
        const cost small = cost_of_step(m, s, form, table_rows[0]);
        require_same_cost(small, cost_of_step(m, s, form, table_rows[1]));
        require(small.calls == 2 * count_outputs(s) + 1,
                "it is more than a gather and a scatter of each table, and a formula");

        /* Adagrad's other rows rest anyway. */
        int passes = cost_of_step(m, s, SPARSE_STEP + TDM_STORED_ROWS, table_rows[0]).calls;
        require(passes - small.calls == (s != &optimizers[BY_ADAGRAD]),
                "a step that is not lazy makes %d more calls", passes - small.calls);
    }
    for (int format = TDM_CSR; format <= TDM_CSC; format++) {
        const cost small = cost_of_step(m, optimizers, LAZY_STEP + format, table_rows[0]);
        require_same_cost(small, cost_of_step(m, optimizers, LAZY_STEP + format, table_rows[1]));
    }
    end_case();
}
END_TEST

static cost cost_with_table(const meter *m, const subject *s, int64_t rows, bool by_columns)
{
    problem *p = pose(s, (setup){modest, TDM_F32, .packed = true});
    tdm_tensor *x = p->views;
    x[NCE_BIAS] = own(tdm_vector(tested, TDM_F32, rows));
    x[NCE_TABLE] = by_columns ? tdm_transpose(own(tdm_matrix(tested, TDM_F32, modest.k, rows)))
                              : own(tdm_matrix(tested, TDM_F32, rows, modest.k));
    return cost_of(m, p, x);
}

START_TEST(nce_costs_the_same_for_a_table_of_any_size)
{
    const meter *m = open_metered("meter");
    for (int i = 0; i < 4; i++) {
        const subject *s = i < 2 ? &nce : &nce_gradient;
        const cost small = cost_with_table(m, s, table_rows[0], i % 2);
        require_same_cost(small, cost_with_table(m, s, table_rows[1], i % 2));
    }
    end_case();
}
END_TEST

START_TEST(the_crf_keeps_no_matrix_for_each_step)
{
    const extents size = {2, 60, 20};
    const meter *m = open_metered("meter");
    problem *p = pose(&crf_loss, (setup){size, TDM_F32, .packed = true});
    const cost c = cost_of(m, p, p->views);
    int64_t matrices = size.m * size.k * size.n * size.n * (int64_t)sizeof(float);
    require(c.bytes < matrices, "it takes %d bytes", (int)c.bytes);
    require(c.calls < 2 * size.k + 30, "it makes %d calls", c.calls);
    end_case();
}
END_TEST

/* ---- Too little memory ---- */

/* Allows the call one more allocation each time, and returns how often it was refused. */
static int starve(meter *m, problem *p)
{
    for (int allocations = 0;; allocations++) {
        limit_allocations(m, allocations);
        tdm_status status = p->subject->call(p, p->views);
        lift_limit(m);
        if (status == TDM_OK)
            return allocations;

        require(status == TDM_ERR_MEMORY, "with %d allocations: %s", allocations, tdm_last_error());
        require(p->made[0].kind == 0 && p->made[1].kind == 0, "it gives a matrix all the same");
        check_unchanged(p);
    }
}

START_TEST(a_call_that_lacks_memory_changes_nothing_and_leaks_nothing)
{
    meter *m = open_metered("meter");
    for (int i = 0; i < SUBJECTS; i++) {
        const subject *s = subject_at(i);

        /* The optimizers share their handling of forms, and Adam has the most arguments. */
        int forms = i < LOSSES || s == &optimizers[BY_ADAM] ? count_forms(s) : 2;
        int refusals = 0;
        for (int round = 0; round < 2 * forms; round++) {
            int host = round % 2 ? count_outputs(s) + (i >= LOSSES) : 0;
            problem *p = pose(s, (setup){modest, TDM_F32, round / 2, .host = host});
            refusals += starve(m, p);
            check_outcome(p);
            end_case();
        }
        ck_assert_int_gt(refusals, 0);
    }
}
END_TEST

/* ---- Cross-checking ---- */

START_TEST(every_function_is_clean_under_crosscheck)
{
    open_context("crosscheck", "%s", tested_spec);
    tested = ctx;
    for (int i = 0; i < SUBJECTS; i++) {
        for (int form = 0; form < count_forms(subject_at(i)); form++) {
            for (flavour f = PLAIN; f < FLAVOURS; f++) {
                tdm_dtype type = (form + f) % 2 ? TDM_F64 : TDM_F32;
                solve(pose(subject_at(i), (setup){{13, 9, 7, 6}, type, form, f}));
                end_case();
            }
        }
    }
    close_without_mismatches();
}
END_TEST

void run_resource_tests(void)
{
    tdm_context *shared = tested;
    run_test(a_dense_step_is_one_pass_and_needs_no_memory);
    run_test(a_plug_in_sees_a_list_one_parameter_at_a_time);
    run_test(only_the_gradient_of_nce_waits);
    run_test(a_lazy_step_costs_the_same_for_a_table_of_any_size);
    run_test(nce_costs_the_same_for_a_table_of_any_size);
    run_test(the_crf_keeps_no_matrix_for_each_step);
    run_test(a_call_that_lacks_memory_changes_nothing_and_leaks_nothing);
    close_metered();
    run_test(every_function_is_clean_under_crosscheck);
    tested = shared;
}
