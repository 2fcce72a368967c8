/* Loading and saving: against bytes that are spelt out, and by round trips on every back end.
 *
 *     files [BACKEND...]     such as cuda:device=1; by default, all that open
 *
 * TANDEM_TEST_DATA names a folder of public files, whose tests are skipped without it.
 *
 * A new form of file is a row in samples.c, and a new refusal is a row in test_malformed.c.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tests/files/disk.h"
#include "tests/files/suite.h"

/* Absolute, or NULL. One that is named and missing must fail its tests, and not skip them. */
static const char *find_public_data(char absolute[PATH_MAX])
{
    const char *folder = getenv("TANDEM_TEST_DATA");
    if (!folder || !*folder)
        return NULL;
    return realpath(folder, absolute) ? absolute : folder;
}

void run_program(void)
{
    /* These may have relative paths, so they come before the working directory changes. */
    char absolute[PATH_MAX];
    const char *public_data = find_public_data(absolute);
    tdm_context *metered = NULL;
    tdm_open(&metered, "reference", "meter");
    make_scratch_folder();

    for (const backend *b = backends; b < backends + backend_count; b++) {
        /* The CPU's other instruction sets differ only in their arithmetic. */
        if (b->reach == SIZES)
            continue;
        enter(b, "files");
        run_sample_tests();
        run_round_trip_tests(strncmp(b->spec, "cuda", 4) == 0);
        run_conversion_tests();
        drop_case();
    }

    enter(&(backend){"reference", .ctx = reference}, "files");
    run_spelling_tests();
    run_malformed_tests();
    run_number_tests();
    run_compression_tests();
    run_table_tests();
    run_saving_tests();
    run_argument_tests();
    run_memory_limit_tests(metered);

    enter(&(backend){"reference", .ctx = reference}, "public files");
    run_public_data_tests(public_data);

    drop_case();
    tdm_close(metered);
    remove_scratch_folder();
}
