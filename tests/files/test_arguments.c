/* Each refusal of an argument names its cause, and leaves no file. */
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/files/suite.h"
#include "tests/files/tables.h"

static void require_bad_argument(tdm_status status, const char *words)
{
    require_failure(status, TDM_ERR_ARGUMENT, words);
}

START_TEST(a_load_checks_its_arguments)
{
    static const char *const ranges[] = {"[]",    "[1]",    "[1:]",    "[:1]",
                                         "[2:1]", "[-1:0]", "[0:1:1]", "[:,:,:]"};
    begin_files("loading");
    put_file("a", "[ 1; 2 ]");
    tdm_object object;
    require_bad_argument(tdm_load(NULL, tested, "a", NULL), "tdm_load: object is NULL");
    require_bad_argument(tdm_load(&object, NULL, "a", NULL), "NULL");
    require_refusal(NULL, NULL, TDM_ERR_ARGUMENT, "path is NULL");
    require_refusal("", NULL, TDM_ERR_ARGUMENT, "path is empty");
    require_refusal(formatted("%0*d", PATH_MAX, 0), NULL, TDM_ERR_ARGUMENT, "bytes or more");
    require_refusal("a:9223372036854775808", NULL, TDM_ERR_ARGUMENT, "overflows");
    for (int i = 0; i < LENGTH_OF(ranges); i++)
        require_refusal(formatted("a%s", ranges[i]), NULL, TDM_ERR_ARGUMENT, ranges[i]);

    require_refusal("a", &(tdm_load_options){0}, TDM_ERR_ARGUMENT, "its _DEFAULTS");
    require_refusal("a", TDM_LOADING(.format = 9), TDM_ERR_ARGUMENT, "format is 9");
    require_refusal("a", TDM_LOADING(.kind = 9), TDM_ERR_ARGUMENT, "kind is 9");
    require_refusal("a", TDM_LOADING(.rank = -1), TDM_ERR_ARGUMENT, "rank is -1");
    require_refusal("a", TDM_LOADING(.type = 99), TDM_ERR_TYPE, "99");
    require_refusal("a", TDM_LOADING(.sparse_format = 9), TDM_ERR_ARGUMENT, "9");
    require_refusal("a", TDM_LOADING(.kind = TDM_OBJECT_SPARSE, .type = TDM_I32), TDM_ERR_TYPE,
                    "i32");
    end_case();
}
END_TEST

START_TEST(a_tensor_that_could_not_be_loaded_carries_the_cause)
{
    begin_files("causes");
    require_failure(tdm_fill(tdm_load_dense(tested, "none", NULL), 0), TDM_ERR_IO,
                    "tdm_load_dense: none: No such file");
    require_failure(tdm_save_sparse("a.mtx", tdm_load_sparse(tested, "none", NULL), NULL),
                    TDM_ERR_IO, "tdm_load_sparse: none: No such file");
    end_case();
}
END_TEST

static const struct misuse {
    const char *path, *tensor;
    tdm_save_options options;
    tdm_status status;
    const char *words;
} misuses[] = {
    {NULL, "1", {0}, TDM_ERR_ARGUMENT, "path is NULL"},
    {"a.txt", "1", {0}, TDM_ERR_ARGUMENT, "a.txt does not end in .npy"},
    {"a.ark", "1", {0}, TDM_ERR_ARGUMENT, "tdm_writer_open"},
    {"| cat > a.npy", "1", {0}, TDM_ERR_ARGUMENT, "shell command"},
    {"a", "1", {.format = 9}, TDM_ERR_ARGUMENT, "format is 9"},
    {"a.npy", "1", {.type = 99}, TDM_ERR_TYPE, "99"},
    {"a.npy", "1", {.text = true}, TDM_ERR_ARGUMENT, "no text form"},
    {"a.npy", "1;", {.compression = 1}, TDM_ERR_ARGUMENT, "only for Kaldi's binary"},
    {"a.mat", "1;", {.compression = 1, .text = true}, TDM_ERR_ARGUMENT, "only for Kaldi's binary"},
    {"a.mat", "1;", {.compression = 8}, TDM_ERR_ARGUMENT, "compression is 8"},
    {"a.mat", "1;", {.symmetry = TDM_SYMMETRIC}, TDM_ERR_ARGUMENT, "only for Matrix Market"},
    {"a.mtx", "1;", {.symmetry = 3}, TDM_ERR_ARGUMENT, "symmetry is 3"},
    {"a.mtx", "1;", {.pattern = true}, TDM_ERR_ARGUMENT, "only a sparse matrix"},
    {"a.mtx", "1x1x1: 1", {0}, TDM_ERR_SHAPE, "[1, 1, 1]"},
    {"a.bmat", "1x1x1: 1", {0}, TDM_ERR_SHAPE, "[1, 1, 1]"},
};

START_TEST(a_save_checks_its_path_and_options)
{
    const struct misuse *m = &misuses[_i];
    begin_files("%s", m->words);
    tdm_save_options options = m->options;
    options.size = sizeof options;
    require_failure(tdm_save(m->path, dense(m->tensor), &options), m->status, m->words);
    require(count_files() == 0, "a file is left");
    end_case();
}
END_TEST

static const struct asymmetry {
    const char *matrix;
    tdm_symmetry symmetry;
    tdm_status status;
    const char *words;
} asymmetries[] = {
    {"1 2;", TDM_SYMMETRIC, TDM_ERR_SHAPE, "only a square"},
    {"1 2; 3 1", TDM_SYMMETRIC, TDM_ERR_DATA, "not symmetric at [0, 1]"},
    {"1 0; 3 1", TDM_SYMMETRIC, TDM_ERR_DATA, "not symmetric at [0, 1]"},
    {"0 2; 2 0", TDM_SKEW_SYMMETRIC, TDM_ERR_DATA, "not skew-symmetric at [0, 1]"},
    {"0 2; -2 1", TDM_SKEW_SYMMETRIC, TDM_ERR_DATA, "not skew-symmetric at [1, 1]"},
    {"nan;", TDM_SKEW_SYMMETRIC, TDM_ERR_DATA, "not skew-symmetric at [0, 0]"},
};

START_TEST(no_triangle_is_dropped_that_the_other_does_not_give)
{
    const struct asymmetry *a = &asymmetries[_i];
    begin_files("%s", a->matrix);
    const tdm_save_options *options = TDM_SAVING(.symmetry = a->symmetry);
    tdm_tensor t = dense(a->matrix)->tensor;
    require_failure(tdm_save_dense("a.mtx", t, options), a->status, a->words);
    require_failure(
        tdm_save_sparse("a.mtx", own_sparse(tdm_sparse_from_dense(TDM_CSC, t)), options), a->status,
        a->words);
    end_case();
}
END_TEST

static void refuse_object(tdm_object object, tdm_status status, const char *words)
{
    require_failure(tdm_save("a.mat", &object, NULL), status, words);
}

START_TEST(a_save_checks_its_object)
{
    begin_files("objects");
    tdm_tensor pair = dense("1 2")->tensor;
    tdm_tensor codes = dense("i32: 1 256;")->tensor;
    require_bad_argument(tdm_save("a.mat", NULL, NULL), "object is NULL");
    refuse_object((tdm_object){0}, TDM_ERR_ARGUMENT, "kind is 0");
    refuse_object((tdm_object){TDM_OBJECT_DENSE}, TDM_ERR_TENSOR, "never created");
    refuse_object((tdm_object){TDM_OBJECT_SPARSE}, TDM_ERR_TENSOR, "never created");
    refuse_object((tdm_object){TDM_OBJECT_PACKED, pair}, TDM_ERR_SHAPE, "has 2 values");
    refuse_object((tdm_object){TDM_OBJECT_BLOCKS, .block_count = 1}, TDM_ERR_ARGUMENT, "NULL");
    refuse_object((tdm_object){TDM_OBJECT_BLOCKS, .block_count = 1, .blocks = &pair}, TDM_ERR_SHAPE,
                  "a block");
    refuse_object((tdm_object){TDM_OBJECT_CODES, codes}, TDM_ERR_ARGUMENT, "compression is 0");
    refuse_object((tdm_object){TDM_OBJECT_CODES, codes, .compression = TDM_COMPRESS_8_BITS},
                  TDM_ERR_DATA, "256, which does not fit 8 bits");
    refuse_object((tdm_object){TDM_OBJECT_CODES, codes, .headers = codes,
                               .compression = TDM_COMPRESS_QUARTILES},
                  TDM_ERR_SHAPE, "object->headers");
    require(count_files() == 0, "a file is left");
    end_case();
}
END_TEST

START_TEST(an_object_is_freed_once)
{
    begin_files("freeing");
    tdm_object object;
    put_file("a", "<CuBlockMatrix> 1 [ 1 ] </CuBlockMatrix>");
    require_ok(tdm_load(&object, tested, "a", NULL));
    tdm_object copy = object;
    require_ok(tdm_object_free(&object));
    require(object.kind == 0 && !object.blocks, "the object is not zeroed");
    require_ok(tdm_object_free(&object));
    require_failure(tdm_object_free(&copy), TDM_ERR_TENSOR, "freed");
    refuse_object(copy, TDM_ERR_TENSOR, "freed");

    tdm_object view = {TDM_OBJECT_DENSE, tdm_transpose(dense("1 2;")->tensor)};
    require_failure(tdm_object_free(&view), TDM_ERR_TENSOR, "view");
    end_case();
}
END_TEST

START_TEST(freeing_an_object_frees_only_what_it_owns)
{
    begin_files("strangers");
    tdm_tensor stranger = dense("1 2;")->tensor;

    /* An invalid tensor keeps its status and cause in the words that name a live one's storage. */
    tdm_tensor failed = tdm_matrix(tested, TDM_I32, -1, 4);
    failed.slot = stranger.slot;
    failed.generation = stranger.generation;

    const tdm_tensor headers[] = {failed, tdm_transpose(stranger)};
    for (int i = 0; i < LENGTH_OF(headers); i++) {
        tdm_object object = {TDM_OBJECT_CODES, tdm_matrix(tested, TDM_U8, 1, 2),
                             .headers = headers[i]};
        require_ok(tdm_object_free(&object));
        require(tdm_valid(stranger), "headers[%d] takes another tensor with it", i);
    }
    end_case();
}
END_TEST

START_TEST(an_scp_cannot_take_the_place_of_its_archive)
{
    static const char *const specifiers[] = {"ark,scp:a,a", "ark,scp:a,./a", "ark,scp:a,link",
                                             "ark,scp:link,folder/../a"};
    begin_files("one file twice");
    require(symlink("a", "link") == 0 && mkdir("folder", S_IRWXU) == 0, "cannot make the files");
    tdm_writer *writer = NULL;
    for (int i = 0; i < LENGTH_OF(specifiers); i++)
        require_bad_argument(tdm_writer_open(&writer, tested, specifiers[i], NULL), "one file");
    require(count_files() == 2, "something is left");

    require_ok(tdm_writer_open(&writer, tested, "ark,scp:a,folder/a", NULL));
    require_ok(tdm_writer_close(writer));
    end_case();
}
END_TEST

START_TEST(a_specifier_is_checked)
{
    static const char *const for_reading[] = {NULL,        "ark:",    "ark,x:a",
                                              "ark,scp:a", "ark,f:a", "ark:a[0:1]"};
    static const char *const for_writing[] = {NULL,        "ark:",        "ark,s:a",
                                              "ark,scp:a", "scp,ark:a,b", "ark,scp:a,a",
                                              "a.scp",     "ark,scp:-,a", "ark,scp:a.gz,b"};
    begin_files("specifiers");
    tdm_reader *reader = NULL;
    tdm_writer *writer = NULL;
    for (int i = 0; i < LENGTH_OF(for_reading); i++)
        require_bad_argument(tdm_reader_open(&reader, tested, for_reading[i], NULL), "reader_open");
    for (int i = 0; i < LENGTH_OF(for_writing); i++)
        require_bad_argument(tdm_writer_open(&writer, tested, for_writing[i], NULL), "writer_open");
    require_bad_argument(tdm_writer_open(&writer, tested, "a.ark", TDM_SAVING(.format = TDM_NPY)),
                         "TDM_KALDI");
    require(!reader && !writer && count_files() == 0, "something is left");
    end_case();
}
END_TEST

START_TEST(readers_and_writers_check_their_arguments)
{
    begin_files("readers and writers");
    tdm_object object;
    require_bad_argument(tdm_reader_open(NULL, tested, "a.ark", NULL), "reader is NULL");
    require_bad_argument(tdm_writer_open(NULL, tested, "a.ark", NULL), "writer is NULL");
    require_bad_argument(tdm_reader_next(&object, NULL, NULL), "reader is NULL");
    require_bad_argument(tdm_writer_put(NULL, "a", dense("1")), "writer is NULL");
    require(!tdm_reader_has_keys(NULL) && !tdm_writer_has_keys(NULL), "nothing has keys");
    require_ok(tdm_writer_close(NULL));
    tdm_writer_abandon(NULL);
    tdm_reader_close(NULL);

    tdm_writer *writer = writing("a.mtx", NULL);
    require(!tdm_writer_has_keys(writer), "it has keys");
    require_bad_argument(tdm_writer_put(writer, "a", dense("1")), "no table");
    require_ok(tdm_writer_put(writer, NULL, dense("1")));
    require_bad_argument(tdm_writer_put(writer, NULL, dense("1")), "only one matrix");
    require_ok(tdm_writer_close(writer));

    tdm_reader *reader = opened("a.mtx", NULL);
    require_bad_argument(tdm_reader_next(NULL, NULL, reader), "object is NULL");
    require_bad_argument(tdm_reader_find(&object, reader, NULL), "key is NULL");
    require_bad_argument(tdm_reader_find(&object, reader, "a"), "no table");
    require_text(next_entry(reader), " = f64 1x1: 1");
    end_case();
}
END_TEST

START_TEST(readers_and_writers_may_outlive_their_context)
{
    begin_files("lifetimes");
    tdm_context *ctx = NULL;
    tdm_reader *reader = NULL;
    tdm_writer *writer = NULL;
    tdm_object object;
    require_ok(tdm_open(&ctx, "reference", ""));
    require_ok(tdm_reader_open(&reader, ctx, put_file("a.ark", "a 1\nb 2\n"), NULL));
    require_ok(tdm_writer_open(&writer, ctx, "a.ark", NULL));
    require_ok(tdm_reader_next(&object, NULL, reader));
    require_ok(tdm_writer_put(writer, "c", &object));
    require_failure(tdm_writer_put(writer, "d", dense("1")), TDM_ERR_TENSOR, "context");
    tdm_close(ctx);

    require_failure(tdm_writer_put(writer, "d", &object), TDM_ERR_ARGUMENT, "closed");
    require_next_fails(reader, TDM_ERR_ARGUMENT, "closed");
    tdm_reader_close(reader);
    require_ok(tdm_writer_close(writer));
    require_table("a.ark", "c = i32 1: 1");
    end_case();
}
END_TEST

void run_argument_tests(void)
{
    run_test(a_load_checks_its_arguments);
    run_test(a_tensor_that_could_not_be_loaded_carries_the_cause);
    run_rows(a_save_checks_its_path_and_options, LENGTH_OF(misuses));
    run_rows(no_triangle_is_dropped_that_the_other_does_not_give, LENGTH_OF(asymmetries));
    run_test(a_save_checks_its_object);
    run_test(an_object_is_freed_once);
    run_test(freeing_an_object_frees_only_what_it_owns);
    run_test(an_scp_cannot_take_the_place_of_its_archive);
    run_test(a_specifier_is_checked);
    run_test(readers_and_writers_check_their_arguments);
    run_test(readers_and_writers_may_outlive_their_context);
}
