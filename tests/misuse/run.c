/* Every public function, with each argument spoilt in turn in every way that fits its kind.
 *
 *     misuse [BACKEND...]     such as cuda:device=1; by default, all that open
 *
 * A spoilt call must fail with a message that names the function, and leave its arguments, the
 * context's memory and the files as they were. The valid call must succeed before and after.
 *
 * The tests are the functions that the headers declare, so a new one fails until it has a row in
 * rows_*.c. TANDEM_TESTS='reference: tdm_gemm:' runs one alone, and TANDEM_LOG=debug names each
 * spoilt call before it is made.
 */
#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "tests/misuse/rows.h"

enum { MOST_FUNCTIONS = 512, NAME_SIZE = 64 };

static char functions[MOST_FUNCTIONS][NAME_SIZE];
static int function_count;
static const char *current;

/* Vast sizes must fail for memory, where AddressSanitizer would rather end the program. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((visibility("default"))) const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void all_rows(void)
{
    runtime_rows();
    dense_rows();
    sparse_rows();
    network_rows();
    file_rows();
}

/* A declaration starts a line with a letter, and has its name before the first parenthesis. */
static void find_functions(const char *name_of_header)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, HEADER_FOLDER "/%s", name_of_header);
    FILE *header = checked(fopen(path, "r"));
    char line[256];
    while (fgets(line, sizeof line, header) && function_count < MOST_FUNCTIONS) {
        const char *end = strchr(line, '('), *name = end;
        if (!end || !isalpha(*line) || strncmp(line, "typedef", strlen("typedef")) == 0)
            continue;
        while (name > line && (isalnum(name[-1]) || name[-1] == '_'))
            name--;
        snprintf(functions[function_count++], NAME_SIZE, "%.*s", (int)(end - name), name);
    }
    fclose(header);
}

/* Those of each header that tandem.h includes. */
static void find_all_functions(void)
{
    FILE *whole = checked(fopen(HEADER_FOLDER "/tandem.h", "r"));
    char line[256], name[NAME_SIZE];
    while (fgets(line, sizeof line, whole))
        if (sscanf(line, "#include <tandem/%63[^>]", name) == 1)
            find_functions(name);
    fclose(whole);
}

START_TEST(refuses_misuse)
{
    ck_assert_msg(count_rows(all_rows, current) > 0, "%s has no row", current);
    FILE *why = begin_explanation();
    try_rows(all_rows, current, why);
    conclude(ftell(why) == 0, why);
}
END_TEST

/* So that a declaration which find_functions() cannot read does not silence its rows. */
START_TEST(every_row_is_of_a_function_that_was_found)
{
    int found = 0;
    for (int i = 0; i < function_count; i++)
        found += count_rows(all_rows, functions[i]);
    ck_assert_int_eq(found, count_rows(all_rows, NULL));
}
END_TEST

void run_program(void)
{
    find_all_functions();
    begin_group("misuse");
    run_test(every_row_is_of_a_function_that_was_found);

    make_scratch_folder();
    for (const backend *b = backends; b < backends + backend_count; b++) {
        /* The CPU's other instruction sets differ only in their arithmetic. */
        for (int i = 0; i < function_count && b->reach != SIZES; i++) {
            enter(b, current = functions[i]);
            run_test(refuses_misuse);
            drop_case();
        }
    }
    remove_scratch_folder();
}
