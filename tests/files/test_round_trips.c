/* What is saved is loaded with the same bits, whatever its type, kind and view. */
#include <stdlib.h>

#include "tests/conformance/layout.h"
#include "tests/files/objects.h"
#include "tests/files/suite.h"

typedef struct form {
    const char *path;
    bool text;
} form;

enum { KALDI_FORMS = 2, SPARSE_FORMS = 5, PLAIN_FORMS = 6 };

static const form forms[] = {{"a.mat"}, {"a.mat", true}, {"a.bmat"},   {"a.bmat", true},
                             {"a.mtx"}, {"a.npy"},       {"a.npy.gz"}, {"a.mtx.gz"}};

static const form *begin_form(int which, const char *subject)
{
    const form *f = &forms[which];
    begin_files("%s in %s%s", subject, f->path, f->text ? " as text" : "");
    return f;
}

static tdm_tensor filled(tdm_tensor t, value_kind values)
{
    array a = new_array(t.type, t.rank, t.shape);
    own_until_end(a.data, free);
    generate(&a, (recipe){values, .seed = pick(INT64_MAX)});
    require_ok(tdm_write(t, a.data, bytes_in(&a)));
    return t;
}

static tdm_tensor matrix_of(value_kind values, tdm_dtype type, int64_t rows, int64_t cols)
{
    return filled(own(tdm_matrix(tested, type, rows, cols)), values);
}

static const tdm_object *round_trip(const form *f, tdm_object object,
                                    const tdm_load_options *options)
{
    require_ok(tdm_save(f->path, &object, TDM_SAVING(.text = f->text)));
    return loaded(f->path, options);
}

static void require_round_trip(const form *f, tdm_tensor t)
{
    const tdm_load_options *as_it_was = TDM_LOADING(.type = t.type, .rank = t.rank);
    require_same_bits(round_trip(f, (tdm_object){TDM_OBJECT_DENSE, t}, as_it_was)->tensor, t);
}

/* ---- Dense ---- */

START_TEST(floats_and_doubles_keep_their_bits)
{
    const form *f = begin_form(_i, "reals");
    require_round_trip(f, matrix_of(EXTREME, TDM_F32, 37, 29));
    require_round_trip(f, matrix_of(EXTREME, TDM_F64, 29, 37));
    require_round_trip(f, dense("f32 1x7: 0 -0 1e-45 -1.1754942e-38 inf -inf nan")->tensor);
    require_round_trip(f, dense("f64 4x1: 5e-324 2.225073858507201e-308 -nan 1e23")->tensor);
    require_round_trip(f, dense("f32 0x0:")->tensor);
    end_case();
}
END_TEST

/* A NaN of 16 bits may change its sign on the way through a float, so there is none here. */
START_TEST(other_types_keep_their_values)
{
    const form *f = begin_form(_i, "other types");
    require_round_trip(f, dense("f16 2x3: #0001 #83FF #7BFF -0 -inf 0.1")->tensor);
    require_round_trip(f, dense("bf16 2x3: #0001 #807F #7F7F -0 -inf 0.1")->tensor);
    require_round_trip(f, dense("u8 2x2: 0 1 128 255")->tensor);
    require_round_trip(f, dense("i32 2x2: 0 16777217 -2147483648 2147483647")->tensor);
    require_round_trip(f, dense("i64 2x2: 0 -1 9007199254740991 -9223372036854775808")->tensor);
    end_case();
}
END_TEST

START_TEST(an_npy_keeps_every_type_and_rank)
{
    static const int64_t shape[TDM_MAX_RANK] = {3, 1, 2, 5, 1, 2, 2, 3};
    for (tdm_dtype type = TDM_F32; type <= TDM_U8; type++) {
        begin_files("%s", tdm_dtype_name(type));
        for (int rank = 0; rank <= TDM_MAX_RANK; rank += 4) {
            tdm_tensor t = filled(own(tdm_zeros(tested, type, rank, shape)), EXTREME);
            require_ok(tdm_save_dense("a.npy", t, NULL));
            require_same_bits(own(tdm_load_dense(tested, "a.npy", NULL)), t);
        }
        end_case();
    }
}
END_TEST

START_TEST(kaldi_keeps_vectors)
{
    const form *f = begin_form(_i, "vectors");
    require_round_trip(f, tdm_select(matrix_of(EXTREME, TDM_F32, 1, 100), 0, 0));
    require_round_trip(f, dense("f64 1: 0.1")->tensor);
    require_round_trip(f, dense("f64 0:")->tensor);
    require_round_trip(f, dense("i32 3: 16777217 -2147483648 2147483647")->tensor);
    end_case();
}
END_TEST

static const layout views[] = {TRANSPOSED, SLICED, REVERSED, ONE_ROW, STRIDED, ONE_COLUMN, PADDED};

START_TEST(a_view_is_saved_without_what_lies_between)
{
    for (int which = 0; which < PLAIN_FORMS; which++) {
        const form *f = begin_form(which, layout_name(views[_i]));
        const array outline = {TDM_F32, 2, {5, 7}, 35};
        tdm_tensor storage = own(tdm_vector(tested, TDM_F32, room_for(&outline, views[_i])));
        require_round_trip(f, view_in(filled(storage, ORDINARY), &outline, views[_i]));
        end_case();
    }
}
END_TEST

/* Binary values move in pieces of half a megabyte, and text in buffers of 64 kilobytes. */
START_TEST(a_matrix_may_be_larger_than_any_buffer)
{
    for (int which = 0; which < PLAIN_FORMS; which++) {
        const form *f = begin_form(which, "a large matrix");
        bool is_text = f->text || which == SPARSE_FORMS - 1;
        require_round_trip(f, matrix_of(ORDINARY, TDM_F64, is_text ? 17 : 301, 467));
        end_case();
    }
}
END_TEST

/* ---- Other kinds ---- */

static void require_same_object(const form *f, tdm_object object, const tdm_load_options *options)
{
    require_text(described(round_trip(f, object, options)), described(&object));
}

START_TEST(a_sparse_matrix_keeps_its_pattern_and_its_values)
{
    const tdm_sparse_format format = TDM_CSR + _i;
    for (int which = 0; which < SPARSE_FORMS; which++) {
        const form *f = begin_form(which, "a sparse matrix");
        tdm_dtype type = format % 2 ? TDM_F32 : TDM_F64;
        tdm_sparse s = own_sparse(tdm_sparse_from_dense(format, matrix_of(WHOLE, type, 9, 6)));
        filled(tdm_sparse_values(s), ORDINARY);
        require_same_object(f, (tdm_object){TDM_OBJECT_SPARSE, .sparse = s},
                            TDM_LOADING(.type = type, .sparse_format = format));
        s = tdm_sparse_transpose(s);
        require_same_object(f, (tdm_object){TDM_OBJECT_SPARSE, .sparse = s},
                            TDM_LOADING(.type = type, .sparse_format = s.format));
        end_case();
    }
}
END_TEST

START_TEST(sparse_values_keep_their_bits)
{
    for (int which = 0; which < SPARSE_FORMS; which++) {
        const form *f = begin_form(which, "sparse extremes");
        tdm_tensor values = dense("f64: 0 -0 5e-324 -inf nan 0.1")->tensor;
        tdm_sparse s = own_sparse(tdm_sparse_from_diagonal(values));
        const tdm_object *back = round_trip(f, (tdm_object){TDM_OBJECT_SPARSE, .sparse = s}, NULL);
        require_same_bits(tdm_sparse_values(back->sparse), values);
        end_case();
    }
}
END_TEST

START_TEST(kaldi_keeps_packed_matrices_and_blocks)
{
    const form *f = begin_form(_i, "structures");
    tdm_tensor values = matrix_of(EXTREME, TDM_F32, 4, 10);
    for (int order = 0; order <= 4; order++) {
        tdm_tensor packed = tdm_slice(tdm_select(values, 0, 0), 0, 0, order * (order + 1) / 2);
        require_same_object(f, (tdm_object){TDM_OBJECT_PACKED, packed},
                            TDM_LOADING(.kind = TDM_OBJECT_PACKED, .type = TDM_F32));
    }
    const tdm_tensor blocks[] = {values, tdm_slice(values, 0, 1, 2), tdm_transpose(values)};
    require_same_object(f, (tdm_object){TDM_OBJECT_BLOCKS, .block_count = 3, .blocks = blocks},
                        TDM_LOADING(.type = TDM_F32));
    end_case();
}
END_TEST

void run_round_trip_tests(bool on_gpu)
{
    run_rows(floats_and_doubles_keep_their_bits, LENGTH_OF(forms));
    if (!on_gpu)
        run_rows(other_types_keep_their_values, PLAIN_FORMS);
    run_test(an_npy_keeps_every_type_and_rank);
    run_rows(kaldi_keeps_vectors, KALDI_FORMS);
    run_rows(a_view_is_saved_without_what_lies_between, on_gpu ? 2 : LENGTH_OF(views));
    run_test(a_matrix_may_be_larger_than_any_buffer);
    run_rows(a_sparse_matrix_keeps_its_pattern_and_its_values, on_gpu ? 1 : TDM_STORED_COLUMNS);
    run_test(sparse_values_keep_their_bits);
    run_rows(kaldi_keeps_packed_matrices_and_blocks, KALDI_FORMS);
}
