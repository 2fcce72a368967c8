/* Runs the recipes of a page of docs/porting/ on their samples, on every back end. The arguments
 * are the conformance suite's. TANDEM_SAMPLES names a file to use in place of the one here. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tests/common/main.h"
#include "tests/porting/sample.h"

static char **samples;
static int sample_count;

/* Check passes nothing to a test. */
static const porting_recipe *current_recipe;

static void read_samples(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        printf("Bail out! cannot open %s\n", path);
        exit(EXIT_FAILURE);
    }
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        samples = checked(reallocarray(samples, sample_count + 1, sizeof *samples));
        samples[sample_count++] = checked(strndup(line, strcspn(line, "\n")));
    }
    free(line);
    fclose(file);
}

static bool is_for(const char *sample, const porting_recipe *r)
{
    size_t length = strlen(r->name);
    return strncmp(sample, r->name, length) == 0 && sample[length] == '\t';
}

static bool has_samples(const porting_recipe *r)
{
    for (int i = 0; i < sample_count; i++)
        if (is_for(samples[i], r))
            return true;
    return false;
}

START_TEST(every_sample_has_one_recipe)
{
    ck_assert_int_gt(sample_count, 0);
    for (int i = 0; i < sample_count; i++) {
        int matches = 0;
        for (const porting_recipe *r = recipes; r->name; r++)
            matches += is_for(samples[i], r);
        ck_assert_msg(matches == 1, "%d recipes for %.40s", matches, samples[i]);
    }
}
END_TEST

START_TEST(every_recipe_has_samples)
{
    for (const porting_recipe *r = recipes; r->name; r++)
        ck_assert_msg(has_samples(r), "no sample for %s", r->name);
}
END_TEST

START_TEST(gives_the_expected_values)
{
    FILE *why = begin_explanation();
    bool ok = true;
    for (int i = 0; i < sample_count && ok; i++) {
        if (is_for(samples[i], current_recipe))
            ok = gives_expected_outputs(current_recipe, samples[i], TDM_F64, why) &&
                 gives_expected_outputs(current_recipe, samples[i], TDM_F32, why);
        if (!ok)
            fprintf(why, " (line %d)", i + 1);
    }
    conclude(ok, why);
}
END_TEST

void run_program(void)
{
    char own_samples[PATH_MAX];
    snprintf(own_samples, sizeof own_samples, "%s/%s.txt", SAMPLE_FOLDER, library);
    const char *other_samples = getenv("TANDEM_SAMPLES");
    read_samples(other_samples ? other_samples : own_samples);

    begin_group(library);
    run_test(every_sample_has_one_recipe);
    if (!other_samples)
        run_test(every_recipe_has_samples);

    for (current_recipe = recipes; current_recipe->name; current_recipe++) {
        for (int i = 0; i < backend_count && has_samples(current_recipe); i++) {
            enter(&backends[i], current_recipe->name);
            run_test(gives_the_expected_values);
        }
    }

    for (int i = 0; i < sample_count; i++)
        free(samples[i]);
    free(samples);
}
