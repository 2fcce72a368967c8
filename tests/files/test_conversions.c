/* Options and ranges that make an object other than it was stored. */
#include "tests/files/samples.h"
#include "tests/files/suite.h"

static const char dense_file[] = "`00`BFM `k3 k2 f1 f0 f0 f2.5 f-3 f0`";
static const char sparse_file[] =
    MTX "coordinate real general\n3 2 4\n1 1 1\n2 2 2\n3 1 0\n1 1 4\n";
static const char codes_file[] = "`00`BCM3 `f0 f255 i2 i2 07 00 00 FF`";
static const char blocks_file[] = "<CuBlockMatrix> 2 [ 1 -0 ] [ 3 ] </CuBlockMatrix>";

static const struct reading {
    const char *spelling;
    tdm_load_options options;
    const char *holds;
    const char *range;
} readings[] = {
    {dense_file, {.type = TDM_F64}, "f64 3x2: 1 0 0 2.5 -3 0"},
    {dense_file, {.kind = TDM_OBJECT_SPARSE}, "csr f32 3x2: 0,0=1 1,1=2.5 2,0=-3"},
    {sparse_file, {.kind = TDM_OBJECT_DENSE}, "f64 3x2: 5 0 0 2 0 0"},
    {sparse_file, {.sparse_format = TDM_CSC}, "csc f64 3x2: 0,0=5 2,0=0 1,1=2"},
    {codes_file, {.kind = TDM_OBJECT_SPARSE}, "csr f32 2x2: 0,0=7 1,1=255"},
    {codes_file, {.kind = TDM_OBJECT_CODES}, "codes from 0 over 255: u8 2x2: 7 0 0 255"},
    {"[ 0 65535 ]", {.kind = TDM_OBJECT_CODES}, "codes from 0 over 65535: i32 1x2: 0 65535"},
    {blocks_file, {.kind = TDM_OBJECT_DENSE}, "f64 2x3: 1 -0 0 0 0 3"},
    {blocks_file, {.kind = TDM_OBJECT_SPARSE}, "csr f64 2x3: 0,0=1 0,1=-0 1,2=3"},
    {"[ 1.9 -1e10 nan ]", {.type = TDM_I32}, "i32 3: 1 -2147483648 0"},

    /* Through a double, this would round to 1. */
    {"[ 1.0000000596046447755 ]", {.type = TDM_F32}, "f32 1: 1.00000012"},

    /* What Kaldi's files leave to the reader. */
    {"[ 1 2 ]", {.rank = 2}, "f64 1x2: 1 2"},
    {"[]", {0}, "f64 0x0:"},
    {"[ ]", {.rank = 1}, "f64 0:"},
    {"[ 1 2 3 ]", {.kind = TDM_OBJECT_PACKED}, "packed f64 3: 1 2 3"},
    {"7 -1 \n", {.format = TDM_KALDI}, "i32 2: 7 -1"},
    {"`00`B`k1`DM `k1 k1 d2`", {.kind = TDM_OBJECT_BLOCKS}, "blocks | f64 1x1: 2"},
    {"1 [ 1 2 ]", {.format = TDM_KALDI, .kind = TDM_OBJECT_BLOCKS}, "blocks | f64 1x2: 1 2"},

    {dense_file, {0}, "f32 2x2: 0 2.5 -3 0", "[1:2]"},
    {dense_file, {0}, "f32 1x2: -3 0", "[2:5]"},
    {dense_file, {0}, "f32 3x1: 0 2.5 0", "[:,1:1]"},
    {dense_file, {0}, "f32 1x2: 1 0", ":0[0:0,:]"},
    {sparse_file, {0}, "f64 2x1: 0 2", "[0:1,1:1]"},
    {sparse_file, {0}, "f64 1x2: 0 2", "[1:1]"},
    {codes_file, {0}, "f32 1x2: 0 255", "[1:1]"},
    {blocks_file, {0}, "f64 1x2: 0 3", "[1:1,1:2]"},
    {"[ 1 2 3 ]", {0}, "f64 2: 2 3", "[1:4]"},
};

START_TEST(an_object_is_loaded_as_it_is_asked_for)
{
    const struct reading *r = &readings[_i];
    begin_files("%s", r->holds);
    tdm_load_options options = r->options;
    options.size = sizeof options;
    put_file("a", r->spelling);
    require_loads(formatted("a%s", r->range ? r->range : ""), &options, r->holds);
    end_case();
}
END_TEST

static const struct copy {
    const char *spelling;
    tdm_object_kind kind; /* to load it as */
    const char *path;
    tdm_save_options options;
    const char *holds;
} copies[] = {
    {"rows=1 dim=3 [ 0 -0 2 5 ]", 0, "a.npy", {0}, "f64 1x3: -0 0 5"},
    {blocks_file, 0, "a.mtx", {0}, "f64 2x3: 1 -0 0 0 0 3"},
    {codes_file, TDM_OBJECT_CODES, "a.bmat", {0}, "f32 2x2: 7 0 0 255"},
    {codes_file, TDM_OBJECT_CODES, "a.mat", {.text = true}, "f64 2x2: 7 0 0 255"},
    {codes_file, TDM_OBJECT_CODES, "a.mat", {.type = TDM_F64}, "f64 2x2: 7 0 0 255"},
    {"DP 2 1 2 3", 0, "a.npy", {0}, "f64 3: 1 2 3"},
    {"[ 1 2 ]", 0, "a.mtx", {0}, "f64 2x1: 1 2"},
    {"[ 0.1 ]", 0, "a.VEC", {.type = TDM_F32}, "f32 1: 0.100000001"},
    {"[ 1.9 ]", 0, "a.npy", {.format = TDM_KALDI, .type = TDM_I32}, "i32 1: 1"},
};

START_TEST(an_object_is_saved_as_its_format_can_hold_it)
{
    const struct copy *c = &copies[_i];
    begin_files("%s in %s", c->holds, c->path);
    tdm_save_options options = c->options;
    options.size = sizeof options;
    const tdm_object *object = loaded(put_file("old", c->spelling), TDM_LOADING(.kind = c->kind));
    require_ok(tdm_save(c->path, object, &options));
    require_loads(c->path, NULL, c->holds);
    end_case();
}
END_TEST

START_TEST(integers_that_a_format_would_change_are_refused)
{
    begin_files("wide integers");
    require_failure(tdm_save("a.mat", dense("i64 1x2: 9007199254740993 9223372036854775807"), NULL),
                    TDM_ERR_DATA, "2 value(s) do not fit f64");
    require(count_files() == 0, "a file is left");
    end_case();
}
END_TEST

START_TEST(a_fault_in_a_queued_call_is_not_saved)
{
    begin_files("a bad index");
    tdm_tensor out = dense("0 0")->tensor;
    require_ok(tdm_gather(out, dense("1 2")->tensor, 0, dense("i32: 0 7")->tensor));
    require_failure(tdm_save_dense(put_file("a.npy", "old"), out, NULL), TDM_ERR_DATA,
                    "tdm_gather");
    require_content("a.npy", spelt("old"));
    end_case();
}
END_TEST

void run_conversion_tests(void)
{
    run_rows(an_object_is_loaded_as_it_is_asked_for, LENGTH_OF(readings));
    run_rows(an_object_is_saved_as_its_format_can_hold_it, LENGTH_OF(copies));
    run_test(integers_that_a_format_would_change_are_refused);
    run_test(a_fault_in_a_queued_call_is_not_saved);
}
