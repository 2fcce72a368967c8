/* Into and out of each format. */
#include <string.h>

#include "backends/common/element.h"
#include "tests/conformance/layout.h"
#include "tests/sparse/sample.h"

/* A vector of the context, in any layout. */
static tdm_tensor in_context(array a)
{
    layout how = (layout)pick(REVERSED + 1);
    tdm_tensor view = view_in(own(tdm_vector(tested, a.type, room_for(&a, how))), &a, how);
    require_ok(tdm_write(view, a.data, bytes_in(&a)));
    return view;
}

static tdm_tensor anywhere(array a)
{
    return pick(3) == 0 ? tdm_host_array(a.type, a.count, a.data) : in_context(a);
}

/* The same integers, in any type that holds them. */
static array narrowed(array wide)
{
    const int64_t *values = wide.data;
    int types = 3;
    for (int64_t i = 0; i < wide.count; i++)
        if (values[i] < 0 || values[i] > UINT8_MAX)
            types = types == 1 || is_vast(values[i]) ? 1 : 2;

    array a = wide;
    a.type = (tdm_dtype[]){TDM_I64, TDM_I32, TDM_U8}[pick(types)];
    a.data = borrow(a.count, tdm_dtype_size(a.type));
    for (int64_t i = 0; i < a.count; i++)
        store_integer(a.data, a.type, i, values[i]);
    return a;
}

/* The same matrix in any order, with some entries split in three. */
static model scrambled(model m)
{
    model s = empty_model(m.shape[0], m.shape[1], 3 * m.count);
    for (const entry *e = m.entries; e < m.entries + m.count; e++) {
        int extra = pick(8) == 0 ? 2 : 0;
        for (int i = 0; i <= extra; i++)
            append(&s, e->at[0], e->at[1], i == 0 ? e->value - extra : 1);
    }
    for (int64_t e = s.count - 1; e > 0; e--) {
        entry *other = &s.entries[pick(e + 1)];
        entry swapped = *other;
        *other = s.entries[e];
        s.entries[e] = swapped;
    }
    return s;
}

static array offsets_of(model m, int axis)
{
    int64_t length = m.shape[axis] + 1;
    int64_t *offsets = borrow(length, sizeof *offsets);
    for (int64_t e = 0; e < m.count; e++)
        offsets[m.entries[e].at[axis] + 1]++;
    for (int64_t i = 1; i < length; i++)
        offsets[i] += offsets[i - 1];
    return (array){TDM_I64, 1, {length}, length, .data = offsets};
}

/* Line by line, and otherwise in the same order. */
static model grouped(model m, int axis)
{
    model g = empty_model(m.shape[0], m.shape[1], m.count);
    int64_t *next = offsets_of(m, axis).data;
    for (; g.count < m.count; g.count++)
        g.entries[next[m.entries[g.count].at[axis]]++] = m.entries[g.count];
    return g;
}

START_TEST(coordinates_come_in_any_order_and_add_up)
{
    for (sample t = {.up_to = LARGE}; next_sample(&t);) {
        expect_sparse(t.s, t.s.format, t.m);

        model given = scrambled(t.m);
        tdm_tensor rows = anywhere(narrowed(positions_of(given, 0)));
        tdm_tensor cols = anywhere(narrowed(positions_of(given, 1)));
        tdm_tensor values = anywhere(values_of(given, t.s.type));
        expect_new(
            tdm_sparse_from_coo(tested, t.s.format, t.m.shape[0], t.m.shape[1], rows, cols, values),
            t.s.format, t.m);
        expect_new(tdm_sparse_zeros(tested, t.s.type, t.s.format, t.m.shape[0], t.m.shape[1]),
                   t.s.format, empty_model(t.m.shape[0], t.m.shape[1], 0));
    }
}
END_TEST

/* Keys of one byte, of more, and crowded into the first rows, are each sorted in another way. */
START_TEST(a_long_list_comes_in_any_order)
{
    enum { COUNT = 140000, ROWS = 16 };
    static const int64_t shapes[][2] = {{16, ROWS}, {4000, ROWS}, {900000, ROWS}, {900000, 1}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        int64_t cols = shapes[i][0], usual_rows = shapes[i][1];
        begin_case("a long list, case %zu", i);
        model given = empty_model(ROWS, cols, COUNT);
        for (int e = 0; e < COUNT; e++)
            append(&given, pick(e % 100 ? usual_rows : ROWS), pick(cols), (double)pick(9) + 1);
        tdm_tensor row = anywhere(positions_of(given, 0)), col = anywhere(positions_of(given, 1));
        tdm_tensor values = anywhere(values_of(given, TDM_F32));
        expect_new(tdm_sparse_from_coo(tested, TDM_CSR, ROWS, cols, row, col, values), TDM_CSR,
                   settled(given));
        end_case();
    }
}
END_TEST

START_TEST(compressed_lines_come_in_any_order_and_add_up)
{
    for (sample t = {.up_to = LARGE}; next_sample(&t);) {
        if (stores_whole_lines(t.s.format))
            continue;
        int axis = line_axis(t.s.format);
        model given = grouped(pick(3) ? scrambled(t.m) : t.m, axis);
        tdm_tensor offsets = anywhere(narrowed(offsets_of(given, axis)));
        tdm_tensor indices = anywhere(narrowed(positions_of(given, !axis)));
        tdm_tensor values = anywhere(values_of(given, t.s.type));
        expect_new((axis ? tdm_sparse_from_csc : tdm_sparse_from_csr)(
                       tested, t.m.shape[0], t.m.shape[1], offsets, indices, values),
                   t.s.format, t.m);
    }
}
END_TEST

START_TEST(whole_lines_come_in_any_order_and_add_up)
{
    for (sample t = {.up_to = MEDIUM}; next_sample(&t);) {
        if (!stores_whole_lines(t.s.format))
            continue;
        int axis = line_axis(t.s.format);
        int64_t length = t.m.shape[!axis];
        model lines = scrambled(random_model(t.s.type, t.m.shape[axis], 1, pick(30)));
        dense block = input(t.s.type, lines.count, length);
        model m = empty_model(t.m.shape[axis], length, lines.count * length);
        for (int64_t i = 0; i < lines.count; i++)
            for (int64_t j = 0; j < length; j++)
                append(&m, lines.entries[i].at[0], j, *cell(&block, i, j));

        tdm_tensor indices = anywhere(narrowed(positions_of(lines, 0)));
        tdm_tensor values = axis ? tdm_transpose(block.view) : block.view;
        values = pick(2) ? values : anywhere(values_of(m, t.s.type));
        expect_new((axis ? tdm_sparse_from_columns : tdm_sparse_from_rows)(
                       tested, t.m.shape[0], t.m.shape[1], indices, values),
                   t.s.format, axis ? transposed(m) : settled(m));
    }
}
END_TEST

START_TEST(each_row_may_select_one_column)
{
    for (sample t = {.up_to = MEDIUM}; next_sample(&t);) {
        int64_t rows = t.m.shape[0];
        int64_t cols = t.m.shape[1];
        if (is_vast(rows))
            continue;

        dense weights = input(t.s.type, 1, rows);
        model choices = empty_model(rows, cols, rows);
        model ones = empty_model(rows, cols, rows);
        model weighted = empty_model(rows, cols, rows);
        model diagonal = empty_model(rows, rows, rows);
        for (int64_t i = 0; i < rows; i++) {
            int64_t col = cols == 0 || pick(4) == 0 ? -1 : pick(cols);
            append(&choices, i, col, 0);
            append(&diagonal, i, i, *cell(&weights, 0, i));
            if (col >= 0) {
                append(&ones, i, col, 1);
                append(&weighted, i, col, *cell(&weights, 0, i));
            }
        }
        tdm_tensor indices = in_context(narrowed(positions_of(choices, 1)));
        expect_new(tdm_sparse_one_hot(t.s.type, cols, indices), TDM_CSR, ones);
        expect_new(tdm_sparse_selection(cols, indices, row_of(&weights)), TDM_CSR, weighted);
        expect_new(tdm_sparse_from_diagonal(row_of(&weights)), TDM_CSR, diagonal);
    }
}
END_TEST

static void expect_export(tdm_status export(tdm_tensor, tdm_sparse), tdm_sparse s, array expected)
{
    bool narrow = pick(2) && !is_vast(s.shape[0]) && !is_vast(s.shape[1]);
    tdm_tensor out = own(tdm_vector(tested, narrow ? TDM_I32 : TDM_I64, expected.count));
    out = pick(2) ? out : tdm_reverse(out, 0);
    require_ok(export(out, s));
    require(memcmp(read_integers(out), expected.data, bytes_in(&expected)) == 0, "the %s are wrong",
            export == tdm_sparse_offsets ? "offsets" : "indices");
}

START_TEST(a_matrix_exports_the_arrays_of_its_format)
{
    for (sample t = {.up_to = LARGE}; next_sample(&t);) {
        int axis = line_axis(t.s.format);
        model by_lines = axis ? transposed(t.m) : t.m;
        if (stores_whole_lines(t.s.format)) {
            model firsts = empty_model(t.m.shape[axis], 1, t.m.count);
            for (int64_t e = 0; e < t.m.count; e += by_lines.shape[1])
                append(&firsts, by_lines.entries[e].at[0], 0, 0);
            expect_export(tdm_sparse_indices, t.s, positions_of(firsts, 0));
        } else {
            expect_export(tdm_sparse_offsets, t.s, offsets_of(by_lines, 0));
            expect_export(tdm_sparse_indices, t.s, positions_of(by_lines, 1));
        }
    }
}
END_TEST

START_TEST(a_matrix_goes_to_dense_and_back)
{
    for (sample t = {.up_to = MEDIUM}; next_sample(&t);) {
        const int64_t *shape = t.m.shape;
        tdm_dtype type = pick(4) ? t.s.type : TDM_I32;
        dense diagonal = output(type, 1, shape[shape[1] < shape[0]], 0);
        for (int64_t i = 0; i < diagonal.twin.count; i++)
            *cell(&diagonal, 0, i) = value_at(t.m, i, i);
        expect_dense(tdm_sparse_diagonal(row_of(&diagonal), t.s), &diagonal);
        if (!fits_densely(shape))
            continue;

        dense whole = output(type, shape[0], shape[1], 0);
        for (const entry *e = t.m.entries; e < t.m.entries + t.m.count; e++)
            *cell(&whole, e->at[0], e->at[1]) = e->value;
        expect_dense(tdm_sparse_to_dense(whole.view, t.s), &whole);
        if (type == t.s.type)
            expect_new(tdm_sparse_from_dense(t.s.format, whole.view), t.s.format, pruned(t.m));
    }
}
END_TEST

/* ---- Bad data ---- */

enum { COO, COMPRESSED, WHOLE_LINES, ONE_HOT };

/* Of 3 lines that are 4 long, and of 4 entries. */
static const struct {
    int kind;
    const char *lines;
    const char *places;
    const char *words;
} bad_imports[] = {
    {COO, "i32: 0 1 2 2", "i32: 0 1 2 9", "col_indices[3] is 9"},
    {COO, "i32: 0 1 2 2", "i64: 0 7 4 9", "col_indices[1] is 7"},
    {COO, "u8: 0 3 2 2", "i32: 0 1 2 3", "row_indices[1] is 3"},
    {COO, "i32: 0 1 -1 2", "i32: 0 1 2 3", "row_indices[2] is -1"},
    {COO, "i64: 0x100000000 1 2 2", "i32: 0 1 2 3", "row_indices[0] is 4294967296"},
    {COO, "i64: 0 1 2 2", "i64: 0 1 -0x8000000000000000 3", "[2] is -9223372036854775808"},
    {COMPRESSED, "i32: 0 2 1 4", "i32: 0 1 2 3", "offsets[2] is 1"},
    {COMPRESSED, "i32: 1 2 3 4", "i32: 0 1 2 3", "offsets[0] is 1"},
    {COMPRESSED, "i32: 0 1 2 3", "i32: 0 1 2 3", "offsets[3] is 3"},
    {COMPRESSED, "i64: 0 1 2 0x100000004", "i32: 0 1 2 3", "offsets[3] is 4294967300"},
    {COMPRESSED, "i32: 0 -1 -2 4", "i32: 0 1 2 3", "offsets[1] is -1"},
    {COMPRESSED, "i32: 0 1 2 4", "i32: 0 4 2 5", "indices[1] is 4"},
    {COMPRESSED, "i32: 0 1 2 4", "i64: 0 1 2 -1", "indices[3] is -1"},
    {WHOLE_LINES, "i32: 3", "0:", "indices[0] is 3"},
    {WHOLE_LINES, "i64: -1", "0:", "indices[0] is -1"},
    {ONE_HOT, "i32: -1 3 4 5", "0:", "indices[2] is 4"},
    {ONE_HOT, "i64: -1 -2 0 0", "0:", "indices[1] is -2"},
};

static tdm_sparse import(int kind, bool other_form, tdm_tensor lines, tdm_tensor places)
{
    tdm_tensor values = own(tensor_from(tested, "1 2 3 4"));
    switch (kind) {
    case COO:
        return tdm_sparse_from_coo(tested, other_form ? TDM_STORED_COLUMNS : TDM_CSR, 3, 4, lines,
                                   places, values);
    case COMPRESSED:
        return other_form ? tdm_sparse_from_csc(tested, 4, 3, lines, places, values)
                          : tdm_sparse_from_csr(tested, 3, 4, lines, places, values);
    case WHOLE_LINES:
        return other_form ? tdm_sparse_from_columns(tested, 4, 3, lines, values)
                          : tdm_sparse_from_rows(tested, 3, 4, lines, values);
    default:
        return other_form ? tdm_sparse_selection(4, lines, values)
                          : tdm_sparse_one_hot(TDM_F32, 4, lines);
    }
}

START_TEST(an_import_names_its_first_bad_entry)
{
    for (int i = 0; i < 2 * LENGTH_OF(bad_imports); i++) {
        begin_case("%s", bad_imports[i / 2].words);
        tdm_sparse s = import(bad_imports[i / 2].kind, i % 2,
                              own(tensor_from(tested, bad_imports[i / 2].lines)),
                              own(tensor_from(tested, bad_imports[i / 2].places)));
        ck_assert(!tdm_sparse_valid(s));
        assert_fails(tdm_sparse_free(s), TDM_ERR_DATA, bad_imports[i / 2].words);
        end_case();
    }
}
END_TEST

START_TEST(the_first_bad_entry_is_found_among_many)
{
    enum { COUNT = 300000 };
    begin_case("many bad entries");
    int32_t *indices = borrow(COUNT, sizeof *indices);
    for (int e = 123456; e < COUNT; e += 100)
        indices[e] = COUNT - e;
    tdm_tensor zeros = own(tdm_vector(tested, TDM_I32, COUNT));
    tdm_sparse s =
        tdm_sparse_from_coo(tested, TDM_CSC, 5, 5, zeros, tdm_host_array(TDM_I32, COUNT, indices),
                            own(tdm_vector(tested, TDM_F32, COUNT)));
    assert_fails(tdm_sparse_free(s), TDM_ERR_DATA, "col_indices[123456] is 176544");
    end_case();
}
END_TEST

START_TEST(an_import_leaves_an_earlier_fault_to_the_next_sync)
{
    begin_case("an earlier fault");
    tdm_tensor x = own(tensor_from(tested, "1"));
    assert_ok(tdm_gather(x, x, 0, own(tensor_from(tested, "i32: 77"))));
    sparse_from(TDM_CSC, "1 0; 2 3");
    assert_fails(tdm_sync(tested), TDM_ERR_DATA, "77");
    end_case();
}
END_TEST

void run_import_tests(void)
{
    run_test(coordinates_come_in_any_order_and_add_up);
    run_test(a_long_list_comes_in_any_order);
    run_test(compressed_lines_come_in_any_order_and_add_up);
    run_test(whole_lines_come_in_any_order_and_add_up);
    run_test(each_row_may_select_one_column);
    run_test(a_matrix_exports_the_arrays_of_its_format);
    run_test(a_matrix_goes_to_dense_and_back);
    run_test(an_import_names_its_first_bad_entry);
    run_test(the_first_bad_entry_is_found_among_many);
    run_test(an_import_leaves_an_earlier_fault_to_the_next_sync);
}
