/* What calls cost in memory and waits, as the plug-in `meter` sees it, and that they repeat. */
#include "tests/common/metered.h"
#include "tests/sparse/calls.h"

static const tdm_sparse_format formats[] = {TDM_CSR, TDM_CSC, TDM_STORED_ROWS, TDM_STORED_COLUMNS};

START_TEST(every_call_gives_the_same_bits_again)
{
    begin_case("repeats");
    call_operands o = make_operands(formats[_i], 3000, 9000);
    snapshot before = take_snapshot(&o);
    for (int which = 0; which < CALLS; which++) {
        require_ok(run_call(which, &o));
        snapshot first = take_snapshot(&o);
        restore(&o, before);
        require_ok(run_call(which, &o));
        require(still_holds(&o, first), "call %d gives other bits", which);
        restore(&o, before);
    }
    end_case();
}
END_TEST

START_TEST(a_repeated_product_neither_allocates_nor_waits)
{
    meter *m = open_metered("meter");
    for (int i = 0; i < LENGTH_OF(formats) * PRODUCT_CALLS; i++) {
        tdm_sparse_format format = formats[i / PRODUCT_CALLS];
        begin_case("call %d in format %d", i % PRODUCT_CALLS, format);
        call_operands o = make_operands(format, stores_whole_lines(format) ? 20 : 5000, 5000);
        require_ok(tdm_trim(tested));
        require_ok(run_call(i % PRODUCT_CALLS, &o));

        tdm_memory_stats before = memory_stats();
        m->waits = 0;
        for (int round = 0; round < 3; round++)
            require_ok(run_call(i % PRODUCT_CALLS, &o));
        require(m->waits == 0, "it waits");
        require(memory_stats().allocations == before.allocations, "it allocates");
        require(memory_stats().used == before.used, "it keeps more memory");
        end_case();
    }
}
END_TEST

START_TEST(a_clone_does_not_wait)
{
    meter *m = open_metered("meter");
    begin_case("clones");
    tdm_sparse s = sparse_from(TDM_CSR, "1 0; 2 3");
    m->waits = 0;
    ck_assert(tdm_sparse_valid(own_sparse(tdm_sparse_clone(s))));
    ck_assert(tdm_sparse_valid(own_sparse(tdm_sparse_zeros_like(tdm_sparse_transpose(s)))));
    ck_assert_int_eq(m->waits, 0);
    end_case();
}
END_TEST

START_TEST(no_call_makes_a_dense_copy)
{
    const int64_t n = 20000;
    open_metered("meter");
    for (int i = 0; i < 2; i++) {
        begin_case("format %d", formats[i]);
        call_operands o = make_operands(formats[i], n, 100);
        for (int which = 0; which < CALLS; which++) {
            require_ok(run_call(which, &o));
            size_t peak = memory_stats().peak;
            require(peak < (size_t)(n * n / 16), "call %d needs %zu bytes", which, peak);
        }
        end_case();
    }
}
END_TEST

/* Returns whether the call made do with that many allocations. */
static bool try_with(meter *m, int allocations, int which, tdm_sparse_format format)
{
    begin_case("call %d in format %d", which, format);
    call_operands o = make_operands(format, 8, 12);
    snapshot before = take_snapshot(&o);
    limit_allocations(m, allocations);
    tdm_status status = run_call(which, &o);
    lift_limit(m);

    if (status != TDM_OK) {
        require(status == TDM_ERR_MEMORY, "with %d allocations: %s", allocations, tdm_last_error());
        require(still_holds(&o, before), "with %d allocations, it changes data", allocations);

        /* What the call left half done on a pattern must not pass for done. */
        require_ok(run_call(which, &o));
        snapshot retried = take_snapshot(&o);
        o.a = own_sparse(tdm_sparse_clone_to(reference, TDM_F32, o.a));
        o.a = own_sparse(tdm_sparse_clone_to(tested, TDM_F32, o.a));
        restore(&o, before);
        require_ok(run_call(which, &o));
        require(still_holds(&o, retried), "with %d allocations, a retry is wrong", allocations);
    }
    end_case();
    return status == TDM_OK;
}

START_TEST(a_call_that_lacks_memory_changes_nothing_and_leaks_nothing)
{
    meter *m = open_metered("meter");

    /* Past the products, the back end makes no difference to what a format needs. */
    bool every_format = tested_spec == backends[0].spec;
    int refusals = 0;
    for (int which = 0; which < CALLS; which++)
        for (int i = 0; i < (every_format ? 4 : which < PRODUCT_CALLS ? 2 : 1); i++)
            for (int allocations = 0; !try_with(m, allocations, which, formats[i]); allocations++)
                refusals++;
    ck_assert_int_gt(refusals, CALLS);
}
END_TEST

static tdm_sparse construct(int which, tdm_tensor indices, tdm_tensor values, tdm_tensor square)
{
    tdm_tensor offsets = tdm_host_array(TDM_I64, 4, (int64_t[]){0, 2, 2, 3});
    switch (which) {
    case 0: return tdm_sparse_from_csr(tested, 3, 3, offsets, indices, values);
    case 1: return tdm_sparse_from_columns(tested, 3, 3, indices, square);
    case 2: return tdm_sparse_from_diagonal(values);
    case 3: return tdm_sparse_selection(3, indices, values);
    case 4: return tdm_sparse_from_dense(TDM_CSC, square);
    case 5: return tdm_sparse_from_dense(TDM_STORED_ROWS, square);
    default: return tdm_sparse_from_coo(tested, formats[which - 6], 3, 3, indices, indices, values);
    }
}

START_TEST(a_constructor_that_lacks_memory_leaks_nothing)
{
    meter *m = open_metered("meter");
    for (int which = 0; which < 6 + LENGTH_OF(formats); which++) {
        tdm_status status = TDM_ERR_MEMORY;
        for (int allocations = 0; status != TDM_OK; allocations++) {
            begin_case("constructor %d with %d allocations", which, allocations);
            tdm_tensor indices = own(tensor_from(tested, "i32: 2 0 2"));
            tdm_tensor square = own(tensor_from(tested, "1 2 3; 0 0 0; 0 4 0"));
            limit_allocations(m, allocations);
            status = tdm_sparse_free(construct(which, indices, tdm_select(square, 0, 0), square));
            lift_limit(m);
            require(status == TDM_ERR_MEMORY || (status == TDM_OK && allocations > 0), "%s",
                    tdm_last_error());
            end_case();
        }
    }
}
END_TEST

static int releases_of(const meter *m, uint64_t pattern)
{
    ck_assert_int_le(m->releases, METER_PATTERNS);
    int count = 0;
    for (int i = 0; i < m->releases; i++)
        count += m->released[i] == pattern;
    return count;
}

static uint64_t pattern_in_product(meter *m, tdm_sparse s)
{
    m->last_pattern = 0;
    tdm_tensor x = own(tdm_vector(tested, TDM_F32, 2));
    assert_ok(tdm_sparse_gemv(x, 1, s, x, 0));
    ck_assert_uint_ne(m->last_pattern, 0);
    return m->last_pattern;
}

START_TEST(each_layer_hears_once_of_a_release_and_no_id_comes_again)
{
    uint64_t ids[8];
    meter *m = NULL;
    for (int i = 0; i < LENGTH_OF(ids); i += 2) {
        m = i % 4 == 0 ? open_metered("meter+meter") : m;
        const meter *below = tdm_outermost_layer(tested)->next->state;
        begin_case("releases");
        tdm_sparse s = sparse_from(TDM_CSR, "1 0; 2 3");
        tdm_sparse clone = own_sparse(tdm_sparse_clone(s));
        ids[i] = pattern_in_product(m, s);
        ids[i + 1] = pattern_in_product(m, tdm_sparse_transpose(s));

        assert_ok(tdm_sparse_free(s));
        ck_assert_int_eq(releases_of(m, ids[i]) + releases_of(m, ids[i + 1]), 0);
        ck_assert_uint_eq(pattern_in_product(m, clone), ids[i]);
        assert_ok(tdm_sparse_free(clone));
        for (int j = i; j < i + 2; j++) {
            ck_assert(releases_of(m, ids[j]) == 1 && releases_of(below, ids[j]) == 1);
            for (int k = 0; k < j; k++)
                ck_assert_uint_ne(ids[k], ids[j]);
        }
        end_case();
    }
}
END_TEST

void run_resource_tests(void)
{
    run_rows(every_call_gives_the_same_bits_again, 2);
    run_test(a_repeated_product_neither_allocates_nor_waits);
    run_test(a_clone_does_not_wait);
    run_test(no_call_makes_a_dense_copy);
    run_test(a_call_that_lacks_memory_changes_nothing_and_leaks_nothing);
    run_test(a_constructor_that_lacks_memory_leaks_nothing);
    run_test(each_layer_hears_once_of_a_release_and_no_id_comes_again);
    close_metered();
}
