/* Real files from other projects, in the folder that TANDEM_TEST_DATA names. The files SOURCES.md
 * there say where each is from, and what it holds. */
#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/files/suite.h"
#include "tests/files/tables.h"

static const char *folder;

/* Gives a part of the folder a name in the working directory. */
static void link_to(const char *part, const char *name)
{
    require(symlink(formatted("%s/%s", folder, part), name) == 0, "cannot link to %s", part);
}

static double *doubles_of(tdm_tensor t)
{
    return own_until_end(read_doubles(t), free);
}

/* ---- Matrix Market ---- */

enum { ROWS, COLS, NONZERO, TOTAL, FROBENIUS, TOTAL_BY_ROW, FIGURES };

static void check_matrix(const char *name, const double *expected)
{
    tdm_tensor t =
        loaded(formatted("mtx/%s", name), TDM_LOADING(.kind = TDM_OBJECT_DENSE, .type = TDM_F64))
            ->tensor;
    const double *values = doubles_of(t);
    long double seen[FIGURES] = {t.shape[0], t.shape[1]};
    for (int64_t row = 1; row <= t.shape[0]; row++) {
        for (const double *end = values + t.shape[1]; values < end; values++) {
            if (*values == 0)
                continue;
            seen[NONZERO]++;
            seen[TOTAL] += *values;
            seen[FROBENIUS] += *values * *values;
            seen[TOTAL_BY_ROW] += (long double)row * *values;
        }
    }
    seen[FROBENIUS] = sqrtl(seen[FROBENIUS]);

    /* The table has 12 digits of sums that were made in double, and may cancel. */
    for (int i = 0; i < FIGURES; i++) {
        long double rounding = i < TOTAL ? 0 : 0x1p-52 * seen[ROWS] * seen[FROBENIUS];
        require(fabsl(seen[i] - expected[i]) <= 1e-11 * fabs(expected[i]) + rounding,
                "figure %d of %s is %.12Lg, not %.12g", i, name, seen[i], expected[i]);
    }
}

START_TEST(each_matrix_has_the_figures_that_scipy_finds)
{
    begin_files("expected.tsv");
    link_to("mtx", "mtx");
    char *rest = content_of("mtx/expected.tsv").data;
    strsep(&rest, "\n");

    size_t count = 0;
    for (; rest && *rest; count++) {
        char *line = strsep(&rest, "\n");
        const char *name = strsep(&line, "\t");
        double expected[FIGURES];
        for (int i = 0; i < FIGURES; i++)
            expected[i] = strtod(line, &line);
        check_matrix(name, expected);
    }

    glob_t found;
    require(glob("mtx/*.mtx", 0, NULL, &found) == 0, "there are no matrices");
    size_t present = found.gl_pathc;
    globfree(&found);
    require(count == present, "the table has %zu of %zu matrices", count, present);
    end_case();
}
END_TEST

/* ---- Kaldi ---- */

/* These scripts name their archives as tests/data/... */
static void begin_kaldi_io(const char *name)
{
    begin_files("%s", name);
    link_to("kaldi/kaldi-io-for-python", "data");
    require(symlink(".", "tests") == 0, "cannot link");
}

static void require_lengths(table t, const char *lengths)
{
    const char *seen = "";
    for (int i = 0; i < t.count; i++)
        seen = formatted("%s%s%d", seen, i ? " " : "", (int)t.objects[i]->tensor.shape[0]);
    require_text(seen, lengths);
}

static void require_start(tdm_tensor matrix, const char *values)
{
    require_same_bits(tdm_slice(tdm_select(matrix, 0, 0), 0, 0, 3), dense(values)->tensor);
}

static void require_same_table(table seen, table expected)
{
    require(seen.count == expected.count, "there are %d entries", seen.count);
    for (int i = 0; i < seen.count; i++) {
        require_text(seen.keys[i], expected.keys[i]);
        require_same_bits(seen.objects[i]->tensor, expected.objects[i]->tensor);
    }
}

/* Kaldi's text has 7 digits. */
static void require_rounded(tdm_tensor seen, tdm_tensor exact)
{
    require(seen.rank == exact.rank && tdm_count(seen) == tdm_count(exact), "the shape differs");
    const double *text = doubles_of(seen);
    const double *binary = doubles_of(exact);
    for (int64_t i = 0; i < tdm_count(seen); i++) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.7g", binary[i]);
        require(text[i] == strtod(digits, NULL), "%.17g is not %s", text[i], digits);
    }
}

static void require_rewritten(table t, const tdm_save_options *options, const char *original)
{
    write_table("ark:copy.ark", options, t);
    require_content("copy.ark", content_of(original));
}

START_TEST(features_are_read_and_written_as_kaldi_does)
{
    begin_kaldi_io("feats.ark");
    table features = read_table("data/feats.ark", NULL);
    require_lengths(features, "285 199 415 105 118 255 111 418 130 359");
    require_start(features.objects[0]->tensor, "42.320114 -12.482078 1.9005146");
    require_rewritten(features, NULL, "data/feats.ark");

    table text = read_table("data/feats_ascii.ark", NULL);
    require_lengths(text, "285 199");
    for (int i = 0; i < text.count; i++)
        require_rounded(text.objects[i]->tensor, features.objects[i]->tensor);
    end_case();
}
END_TEST

START_TEST(compression_gives_the_bytes_of_kaldi)
{
    const char *const compressed = "data/feats_compressed.ark";
    begin_kaldi_io(compressed);
    table features = read_table("data/feats.ark", NULL);
    require_same_table(read_table(compressed, NULL), features);
    require_rewritten(features, TDM_SAVING(.compression = TDM_COMPRESS_QUARTILES), compressed);
    require_rewritten(read_table(compressed, TDM_LOADING(.kind = TDM_OBJECT_CODES)), NULL,
                      compressed);
    end_case();
}
END_TEST

START_TEST(a_script_gives_its_ranges_and_refuses_the_wrong_ones)
{
    begin_kaldi_io("feats_ascii.scp");
    table found = read_table("scp,p:data/feats_ascii.scp", NULL);
    require_lengths(found, "285 199 199 6");
    tdm_tensor whole = read_table("data/feats_ascii.ark", NULL).objects[1]->tensor;
    require_same_bits(found.objects[1]->tensor, whole);
    require_same_bits(found.objects[2]->tensor, whole);
    require_same_bits(found.objects[3]->tensor, tdm_slice(whole, 0, 0, 6));

    tdm_reader *reader = opened("data/feats_ascii.scp", NULL);
    for (int i = 0; i < found.count; i++)
        next_entry(reader);
    require_next_fails(reader, TDM_ERR_FORMAT, "line 5...13");
    require_next_fails(reader, TDM_ERR_FORMAT, "line 6...13");
    end_case();
}
END_TEST

START_TEST(vectors_agree_in_every_form)
{
    begin_kaldi_io("conf.ark");
    table confidences = read_table("data/conf.ark", NULL);
    require_lengths(confidences, "58 299 58 625 427 77 63 1191 369 206");
    require_same_table(read_table("data/conf.scp", NULL), confidences);
    require_rewritten(confidences, NULL, "data/conf.ark");
    table text = read_table("data/conf_ascii.ark", NULL);
    require(text.count == confidences.count, "there are %d in text", text.count);
    for (int i = 0; i < text.count; i++)
        require_rounded(text.objects[i]->tensor, confidences.objects[i]->tensor);

    table labels = read_table("data/ali.ark", NULL);
    require(labels.count == 10 && labels.objects[0]->tensor.type == TDM_I32, "wrong labels");
    require_same_table(read_table("data/ali_ascii.ark", NULL), labels);
    require_rewritten(labels, NULL, "data/ali.ark");
    require_rewritten(labels, TDM_SAVING(.text = true), "data/ali_ascii.ark");
    end_case();
}
END_TEST

START_TEST(lhotse_has_the_frames_that_it_lists)
{
    begin_files("lhotse");
    require(chdir(formatted("%s/kaldi/lhotse", folder)) == 0, "there is no such folder");
    table features = read_table("feats.scp", NULL);
    require_lengths(features, "1987 693 969");
    require_start(features.objects[0]->tensor, "55.765179 45.877972 67.607613");
    require_same_table(read_table("data/raw_mfcc_mini_librispeech2.1.ark", NULL), features);

    tdm_reader *frames = opened("ark,t:utt2num_frames", NULL);
    for (int i = 0; i < features.count; i++)
        require_finds(frames, features.keys[i],
                      formatted("i32 1: %d", (int)features.objects[i]->tensor.shape[0]));
    end_case();
}
END_TEST

START_TEST(the_matrices_of_a_speech_model_are_read)
{
    begin_files("vosk");
    link_to("kaldi/vosk-android-demo", "model");
    tdm_tensor transform = loaded("model/final.mat", NULL)->tensor;
    require(transform.shape[0] == 40 && transform.shape[1] == 281, "the shape differs");
    require_ok(tdm_save_dense("copy.mat", transform, NULL));
    require_content("copy.mat", content_of("model/final.mat"));

    tdm_tensor statistics = loaded("model/global_cmvn.stats", NULL)->tensor;
    require(statistics.shape[0] == 2 && statistics.shape[1] == 41, "the shape differs");
    const double *values = doubles_of(statistics);
    char *text = strchr(content_of("model/global_cmvn.stats").data, '[') + 1;
    for (int i = 0; i < 2 * 41; i++)
        require(values[i] == strtod(text, &text), "element %d is %.17g", i, values[i]);
    end_case();
}
END_TEST

void run_public_data_tests(const char *data_folder)
{
    folder = data_folder;
    if (!folder)
        skip_group("TANDEM_TEST_DATA names no folder");
    run_test(each_matrix_has_the_figures_that_scipy_finds);
    run_test(features_are_read_and_written_as_kaldi_does);
    run_test(compression_gives_the_bytes_of_kaldi);
    run_test(a_script_gives_its_ranges_and_refuses_the_wrong_ones);
    run_test(vectors_agree_in_every_form);
    run_test(lhotse_has_the_frames_that_it_lists);
    run_test(the_matrices_of_a_speech_model_are_read);
}
