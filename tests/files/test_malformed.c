/* A file that is malformed, or not what was asked for, is refused with its place and the cause. */
#include "tests/files/samples.h"
#include "tests/files/suite.h"

#define COORDINATES MTX "coordinate real general\n"

static const struct flaw {
    const char *spelling;
    const char *words; /* after the file's name */
    tdm_load_options options;
    const char *range;
} flaws[] = {
    {"", "line 1: the file holds no object"},
    {"# a\n\n1 2\n3 4\n", "line 3: found \"1\" where the start of"},
    {"key [ 1 ]\n", "line 1: the file is a Kaldi table"},
    {"`FF FE u[`", "line 1: the text is UTF-16"},
    {"`1F 8B 08`", "line 1: the data is gzip's"},
    {"PK`03 04`", "line 1: ....npz"},
    {"[ 1 ]\n[ 2 ]\n", "line 2: more follows the object"},

    {"`93`NUMPY`04 00 h0`", "byte 8: the version is 4.0"},
    {NPY(9) "{'descr'}", "byte 19: the header is malformed at \"}\""},
    {NPY(16) "{'descr': '<f4'}", "byte 26: the header lacks"},
    {NPY(25) "{'descr': [('a', '<f4')]}", "byte 35: the array is structured"},
    {NPY(56) HEADER("<c8", "False", "(1,)") "`q0`", "byte 66: the type \"<c8\" (complex)"},
    {NPY(55) HEADER("|O", "False", "(1,)"), "byte 65: ...pickled"},
    {NPY(57) HEADER("<f4", "False", "(-1,)"), "byte 67: the header is malformed at \"-1"},
    {NPY(71) HEADER("|u1", "False", "(1,1,1,1,1,1,1,1,1)") "`00`", "byte 81: ...9 axes"},
    {NPY(56) HEADER("<u8", "False", "(2,)") "`q1 q-1`", "byte 82: element 1 ...does not fit i64"},
    {NPY(56) HEADER("<f4", "False", "(2,)") "`f1`", "byte 66: the file ends after 4 of the 8"},
    {NPY(75) HEADER("<f8", "False", "(4294967296,4294967296)"), "byte 85: ...overflow 64 bits"},

    {MTX "coordinate complex hermitian\n", "line 1: the matrix is complex"},
    {MTX "dense real general\n", "line 1: ...\"dense\"; it may be coordinate, array"},
    {MTX "array real\n1 1\n1\n", "line 1: the line ends where the banner's symmetry"},
    {MTX "array pattern general\n", "line 1: an array cannot be a pattern"},
    {MTX "array real symmetric\n2 3\n", "line 2: the shape is [2, 3], but only a square"},
    {MTX "array real general\n2 1\n1 2\n", "line 3: found \"2\" where the end of the line"},
    {MTX "array integer general\n1 1\n1.5\n", "line 3: the value is \"1.5\"; it must be a whole"},
    {COORDINATES "-2 2 0\n", "line 2: the number of rows is \"-2\""},
    {COORDINATES "2 2\n", "line 2: the line ends where the number of entries"},
    {COORDINATES "4294967296 4294967296 0\n", "line 2: ...overflows 64 bits"},
    {COORDINATES "%\r\n2 2 1\r\n\r\n0 1 5\r\n", "line 5: the row is \"0\"...from 1 to 2"},
    {COORDINATES "2 2 1\r1 3 5\r", "line 3: the column is \"3\""},
    {COORDINATES "2 2 2\n1 1\n2 2 5\n", "line 3: the line ends where a number"},
    {COORDINATES "2 2 1\n1 1 1,5\n", "line 3: found \"1,5\" where a number without commas"},
    {COORDINATES "2 2 1\n1 1 1.5x\n", "line 3: found \"1.5x\""},
    {COORDINATES "2 2 1\n1 1 1D\n", "line 3: found \"1D\""},
    {COORDINATES "2 2 1\n1 1 5`00`\n", "line 3: found the byte 0x00"},
    {COORDINATES "2 2 2\n1 1 5\n", "line 4: the file ends after 1 of its 2 entries"},
    {COORDINATES "2 2 1\n1 1 5\n2 2 5\n", "line 4: there are more lines than the header gives"},
    {MTX "coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5\n", "line 4: ...both sides"},
    {MTX "coordinate real skew-symmetric\n2 2 1\n1 1 5\n", "line 3: ...only 0 on its diagonal"},
    {MTX "coordinate integer general\n1 1 1\n1 1 9007199254740993\n", "line 3: the value is"},

    {"`00`A", "byte 0: a NUL is not followed by the B", {.format = TDM_KALDI}},
    {"`00`B<Nnet> ", "byte 9: the token \"<Nnet>\" is not that of a matrix"},
    {"`00`BFM `08 q1`", "byte 6: the number of rows has the size byte 8"},
    {"`00`BFM `k1 k-1`", "byte 15: the number of columns is -1"},
    {"`00`BCM2 `f0 f1 i-1 i1`", "byte 22: the shape is [-1, 1]"},
    {"`00`BSM `k1`FV ", "byte 13: found \"FV\" where SV"},
    {"`00`BSM `k1`SV `k2 k3`", "byte 23: the number of entries is 3; it must be 0 to 2"},
    {"`00`BSM `k1`SV `k2 k1 k2 04 f1`", "byte 28: a column is 2; it must be 0 to 1"},
    {"`00`BSM `k1`SV `k2 k1 k0 02 h1`", "byte 29: a value has the size byte 2"},
    {"`00`B<CuBlockMatrix> `k1`FV `k0`", "byte 31: block 0 is no matrix"},
    {"[\n1 2\n3\n4 5 ]\n", "line 3: row 1 has 1 values, and the first 2"},
    {"[\n1 2\n3 four ]\n", "line 3: found \"four\" where a number"},
    {"[ 1 2\n", "line 2: the file ends where ] should be"},
    {"rows=2 dim=2 [ ] dim=3 [ ]", "line 1: row 1 has 3 columns, and the first 2"},
    {"rows=1 dim=3 [ 1 5 1 6 ]", "line 1: column 1 follows 1 in row 0"},
    {"7 2147483648\n", "line 1: ...\"2147483648\"", {.format = TDM_KALDI}},

    {"`uBMAT q2`", "byte 18: the size of a value is 2"},
    {"`uBMAT q4 u i8`", "byte 24: the format is 8"},
    {"`uBMAT q4 u i0 q-1`", "byte 32: the number of rows is 18446744073709551615"},
    {"`uBMAT q4 u i0 q1 q1 f1 f2 uEMAT`", "byte 44: EMAT is missing"},
    {"BMAT 4 a 0 1 1\n1 2 EMAT", "line 2: found \"2\" where EMAT"},
    {"BMAT 4 a 7 1 2 1 5 2 0 1 EMAT", "line 1: an index is \"2\""},
    {"BMAT 4 a 7 1 2 1 5 0 1 1 EMAT", "line 1: the first offset is \"1\""},
    {"BMAT 4 a 7 1 2 2 5 0 0 1 0 EMAT", "line 1: an offset is 0, below the 1 before it"},
    {"BMAT 4 a 7 1 2 1 5 0 0 0 EMAT", "line 1: the last offset is 0, but there are 1"},

    {"[ 1 ]", "the format is Kaldi's, and NumPy's was asked for", {.format = TDM_NPY}},
    {"[ 1\n2 ]", "line 1: a vector was asked for", {.rank = 1}},
    {"`00`BFV `k0`", "the shape is [0], and rank 2 was asked for", {.rank = 2}},
    {"`00`BFV `k0`", "the shape is [0], which is no matrix's", {.kind = TDM_OBJECT_SPARSE}},
    {"`00`BFV `k0`", "the shape is [0]", {.kind = TDM_OBJECT_CODES}},
    {"[ 1 2 ]", "no packed matrix has 2 values", {.kind = TDM_OBJECT_PACKED}},
    {"[ 1\n2 3 ]", "as in a packed matrix", {.kind = TDM_OBJECT_DENSE}},
    {"DP 1 5", "is a packed matrix, and a dense tensor was", {.kind = TDM_OBJECT_DENSE}},
    {"[ 1 ]", "block-diagonal matrix was asked for", {.kind = TDM_OBJECT_BLOCKS}},

    {"[ 1; 2 ]", "the range 2:2, with both ends, does not fit 2 rows", {0}, "[2:2]"},
    {"[ 1; 2 ]", "the range 0:5, with both ends, does not fit 2 rows", {0}, "[0:5]"},
    {"[ 1; 2 ]", "the range 0:1, with both ends, does not fit 1 columns", {0}, "[:,0:1]"},
    {"[ 1 2 ]", "2 ranges for the shape [2]", {0}, "[0:0,0:0]"},
    {"DP 1 5", "a packed matrix takes no range", {0}, "[0:0]"},
    {"[ 1 ]", "byte 6 is past the end, at 5", {0}, ":6"},
};

START_TEST(a_flaw_is_named_with_its_place)
{
    const struct flaw *f = &flaws[_i];
    begin_files("%s", f->words);
    tdm_load_options options = f->options;
    options.size = sizeof options;
    put_file("flawed", f->spelling);
    require_refusal(formatted("flawed%s", f->range ? f->range : ""), &options, TDM_ERR_FORMAT,
                    formatted("tdm_load: flawed...%s", f->words));
    end_case();
}
END_TEST

START_TEST(a_word_may_not_be_endless)
{
    begin_files("a long word");
    require_loads(put_file("a", formatted("[ %.1100f ]", 0.5)), NULL, "f64 1: 0.5");
    require_refusal(put_file("a", formatted("[ %.9000f ]", 0.5)), NULL, TDM_ERR_FORMAT,
                    "line 1: found a word of");
    end_case();
}
END_TEST

/* The last eight bytes are a checksum and a length, so the object before them looks whole. */
START_TEST(damage_to_a_compressed_file_is_found)
{
    begin_files("gzip");
    require_ok(tdm_save("a.mtx.gz", dense("1 2; 3 45"), NULL));
    const bytes whole = content_of("a.mtx.gz");
    for (size_t size = 0; size < whole.size; size++)
        require_refusal(put_bytes("b.gz", (bytes){whole.data, size}), NULL, TDM_ERR_FORMAT, "b.gz");
    whole.data[whole.size - 8] ^= 1;
    require_refusal(put_bytes("b.gz", whole), NULL, TDM_ERR_FORMAT, "b.gz...cannot decompress");
    end_case();
}
END_TEST

void run_malformed_tests(void)
{
    run_rows(a_flaw_is_named_with_its_place, LENGTH_OF(flaws));
    run_test(a_word_may_not_be_endless);
    run_test(damage_to_a_compressed_file_is_found);
}
