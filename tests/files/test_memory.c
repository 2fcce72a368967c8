/* What loading and saving take of the back end's memory, as the plug-in `meter` sees it. */
#include "tests/common/metered.h"
#include "tests/files/samples.h"
#include "tests/files/suite.h"
#include "tests/files/tables.h"

enum { LITTLE = 2 << 20 };

static meter *fresh_meter(void)
{
    require_ok(tdm_trim(tested));
    return tdm_outermost_layer(tested)->state;
}

static const char *const promises[] = {
    NPY(66) HEADER("<f8", "False", "(99999,999999)"),
    NPY(66) HEADER("<i2", "False", "(99999,999999)"),
    "`93`NUMPY`02 00 i-1`",
    MTX "array real general\n999999 999999\n1\n",
    MTX "array real symmetric\n999999 999999\n1\n",
    MTX "coordinate real general\n999999999 999999999 2000000000\n1 1 1\n",
    "`00`BDM `k999999 k999999`",
    "`00`BDV `k2147483647`",
    "`00`BFP `k999999`",
    "`00`B`k2147483647`",
    "`00`BCM `f0 f1 i2147483647 i2147483647`",
    "`00`BSM `k2147483647`SV `k2147483647 k2147483647`",
    "`00`B<CuBlockMatrix> `k2147483647`",
    "DP 2147483647 1",
    "rows=2147483647 dim=1 [ ]",
    "`uBMAT q8 u i0 q999999 q999999`",
    "`uBMAT q8 u i7 q2000000000 q999999 q999999`",
    "BMAT 8 a 0 999999 999999 1 EMAT",
};

/* Room on the host for what is promised would pass `most_bytes`, which is another error. */
START_TEST(a_promise_beyond_the_file_takes_no_memory)
{
    begin_files("promise %d", _i);
    const meter *m = fresh_meter();
    const tdm_load_options *options = TDM_LOADING(.most_bytes = LITTLE);
    require_refusal(put_file("a", promises[_i]), options, TDM_ERR_FORMAT, "a, ");
    require_refusal(put_in_pipe(spelt(promises[_i])), options, TDM_ERR_FORMAT, "/dev/fd");
    require(m->bytes == 0, "the back end is asked for memory");
    end_case();
}
END_TEST

START_TEST(most_bytes_bounds_what_a_small_file_may_ask_for)
{
    begin_files("most_bytes");
    put_file("a", "[ 1 2 3 4 ]");
    require_loads("a", TDM_LOADING(.most_bytes = 32), "f64 4: 1 2 3 4");
    require_refusal("a", TDM_LOADING(.most_bytes = 31), TDM_ERR_MEMORY, "32 bytes...most_bytes");

    put_file("a", MTX "coordinate real general\n1 999999999 1\n1 1 1\n");
    require_loads("a", TDM_LOADING(.most_bytes = LITTLE), "csr f64 1x999999999: 0,0=1");
    for (tdm_sparse_format format = TDM_CSC; format <= TDM_STORED_ROWS; format++)
        require_refusal("a", TDM_LOADING(.sparse_format = format, .most_bytes = LITTLE),
                        TDM_ERR_MEMORY, "most_bytes");
    require_refusal("a", TDM_LOADING(.kind = TDM_OBJECT_DENSE, .most_bytes = LITTLE),
                    TDM_ERR_MEMORY, "most_bytes");
    end_case();
}
END_TEST

START_TEST(memory_follows_one_entry_of_a_table)
{
    enum { ENTRIES = 200, ENTRY_BYTES = 4096 };
    begin_files("a long table");
    const tdm_object entry = {TDM_OBJECT_DENSE, own(tdm_matrix(tested, TDM_F32, 32, 32))};
    const meter *m = fresh_meter();
    tdm_writer *writer = writing("ark,scp:a.ark,a.scp", NULL);
    for (int i = 0; i < ENTRIES; i++)
        require_ok(tdm_writer_put(writer, formatted("%d", i), &entry));
    require_ok(tdm_writer_close(writer));

    tdm_reader *reader = opened(_i ? "a.scp" : "a.ark", TDM_LOADING(.most_bytes = ENTRY_BYTES));
    tdm_object object;
    require_ok(tdm_reader_find(&object, reader, "199"));
    int count = 0;
    for (; object.kind; count++) {
        require_ok(tdm_object_free(&object));
        require_ok(tdm_reader_next(&object, NULL, reader));
    }
    require(count == 1 + ENTRIES, "there are %d objects", count);
    require(m->bytes == 2L * ENTRY_BYTES, "%d bytes are held", (int)m->bytes);
    end_case();
}
END_TEST

/* Returns whether the sample is loaded and saved with that many allocations. */
static bool try_with(int allocations, const sample *s)
{
    begin_files("%s with %d allocations", s->name, allocations);
    meter *m = fresh_meter();
    tdm_object object = {0};
    limit_allocations(m, allocations);
    tdm_status status = tdm_load(&object, tested, put_file(s->name, s->spelling), NULL);
    if (status == TDM_OK)
        status = tdm_save(s->name, own_object(object), NULL);
    lift_limit(m);

    if (status != TDM_OK) {
        require_failure(status, TDM_ERR_MEMORY, "");
        require_content(s->name, spelt(s->spelling));
    }
    require(count_files() == 1, "a temporary file is left");
    end_case();
    return status == TDM_OK;
}

START_TEST(a_lack_of_memory_changes_nothing_and_leaks_nothing)
{
    int refusals = 0;
    for (const sample *s = samples; s < samples + sample_count; s++)
        for (int allocations = 0; !try_with(allocations, s); allocations++)
            refusals++;
    ck_assert_int_gt(refusals, sample_count);
}
END_TEST

void run_memory_limit_tests(tdm_context *metered)
{
    tested = metered;
    run_rows(a_promise_beyond_the_file_takes_no_memory, LENGTH_OF(promises));
    run_test(most_bytes_bounds_what_a_small_file_may_ask_for);
    run_rows(memory_follows_one_entry_of_a_table, 2);
    run_test(a_lack_of_memory_changes_nothing_and_leaks_nothing);
}
