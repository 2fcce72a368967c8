/* Kaldi's compressed matrices, against bytes that follow from its formulas. */
#include "tests/files/objects.h"
#include "tests/files/suite.h"

static const char square[] = "0 1; 2 4";
static const char column[] = "9x1: 0 1 2 3 4 5 6 7 16";
static const char column_codes[] =
    "CM `f0 f16 i9 i1 00 00 00 20 00 60 FF FF 00 20 40 60 80 A0 C0 C6 FF`";

static const struct example {
    tdm_compression method;
    const char *matrix;
    const char *spelling; /* after the marker */
    const char *decoded;
} examples[] = {
    {TDM_COMPRESS_16_BITS, square, "CM2 `f0 f4 i2 i2 00 00 00 40 FF 7F FF FF`",
     "0 1.0000153; 1.9999695 4"},
    {TDM_COMPRESS_8_BITS, square, "CM3 `f0 f4 i2 i2 00 40 7F FF`", "0 1.0039216; 1.992157 4"},
    {TDM_COMPRESS_QUARTILES, column, column_codes},
    {TDM_COMPRESS_AUTO, column, column_codes},
    {TDM_COMPRESS_AUTO, "8x1: 0 0 0 0 0 0 0 1", "CM2 `f0 f1 i8 i1 q0 i0 h0 FF FF`"},
    {TDM_COMPRESS_INT16, "1x4: -40000 -32768 5 40000",
     "CM2 `f-32768 f65535 i1 i4 h0 h0 h32773 h65535`", "1x4: -32768 -32768 5 32767"},
    {TDM_COMPRESS_UINT8, "1x4: -1 7 7.5 300", "CM3 `f0 f255 i1 i4 00 07 07 FF`", "1x4: 0 7 7 255"},
    {TDM_COMPRESS_UNIT_RANGE, "f64 1x3: -1 0.2 2", "CM3 `f0 f1 i1 i3 00 33 FF`"},

    /* Equal values get a range, and too few rows or a column at the top get rising knots. */
    {TDM_COMPRESS_8_BITS, "1x2: -3 -3", "CM3 `f-3 f4 i1 i2 00 00`", "1x2: -3 -3"},
    {TDM_COMPRESS_QUARTILES, "1x2: 0 65535",
     "CM `f0 f65535 i1 i2 h0 h1 h2 h3 h65532 h65533 h65534 h65535 00 FF`", "1x2: 0 65535"},

    /* In float, the knots of these coincide. */
    {TDM_COMPRESS_QUARTILES, "2x1: 16777216 16777218",
     "CM `f16777216 f2 i2 i1 h0 h65533 h65534 h65535 00 C0`", "2x1: 16777216 16777218"},

    {TDM_COMPRESS_8_BITS, "0x5:", "CM `q0 q0`", "0x0:"},
};

START_TEST(a_matrix_gives_the_bytes_of_kaldi_and_its_codes_keep_them)
{
    const struct example *e = &examples[_i];
    begin_files("%s by method %d", e->matrix, e->method);
    const bytes expected = spelt(formatted("`00`B%s", e->spelling));
    require_ok(tdm_save("a.mat", dense(e->matrix), TDM_SAVING(.compression = e->method)));
    require_content("a.mat", expected);
    if (e->decoded)
        require_same_bits(loaded("a.mat", NULL)->tensor, dense(e->decoded)->tensor);

    require_ok(tdm_save("b.mat", loaded("a.mat", TDM_LOADING(.kind = TDM_OBJECT_CODES)), NULL));
    require_content("b.mat", expected);
    end_case();
}
END_TEST

START_TEST(quartiles_are_decoded_as_kaldi_rounds_them)
{
    begin_files("quartiles");
    put_file("a.mat", formatted("`00`B%s", column_codes));
    const tdm_object *decoded = loaded("a.mat", NULL);
    require(decoded->compression == TDM_COMPRESS_QUARTILES, "it does not say how it was stored");
    require_same_bits(tdm_select(decoded->tensor, 0, 7), dense("6.9524636")->tensor);
    end_case();
}
END_TEST

START_TEST(codes_by_quartiles_come_in_rows)
{
    begin_files("codes");
    put_file("a.mat", "`00`BCM `f-1 f2 i3 i2 h1 h2 h3 h4 h5 h6 h7 h65535 01 02 03 04 05 06`");
    require_loads("a.mat", TDM_LOADING(.kind = TDM_OBJECT_CODES),
                  "codes from -1 over 2: u8 3x2: 1 4 2 5 3 6 | i32 2x4: 1 2 3 4 5 6 7 65535");
    end_case();
}
END_TEST

START_TEST(what_is_not_finite_is_not_compressed)
{
    begin_files("not finite");
    const tdm_save_options *options = TDM_SAVING(.compression = TDM_COMPRESS_AUTO);
    require_failure(tdm_save("a.mat", dense("1 2; nan 4"), options), TDM_ERR_DATA, "[1, 0] is nan");
    require_failure(tdm_save("a.mat", dense("1 -inf;"), options), TDM_ERR_DATA, "[0, 1] is -inf");
    require_failure(tdm_save("a.mat", dense("3e38 -3e38;"), options), TDM_ERR_DATA, "too wide");
    require(count_files() == 0, "a file is left");
    end_case();
}
END_TEST

void run_compression_tests(void)
{
    run_rows(a_matrix_gives_the_bytes_of_kaldi_and_its_codes_keep_them, LENGTH_OF(examples));
    run_test(quartiles_are_decoded_as_kaldi_rounds_them);
    run_test(codes_by_quartiles_come_in_rows);
    run_test(what_is_not_finite_is_not_compressed);
}
