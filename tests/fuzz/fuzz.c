#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is libFuzzer's. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;

    /* That leaves only the modules that were built for fuzzing, beside the library. */
    unsetenv("TANDEM_PATH");
    unsetenv("TANDEM_LOG");

    /* libFuzzer counts the branches of the modules that are loaded by now. */
    tdm_close(open_reference());
    return 0;
}

void require(bool holds, const char *claim)
{
    if (holds)
        return;
    /* Standard error is closed in a run, because crosscheck writes its summaries there. */
    printf("Not true: %s.\nThe last error: %s\n", claim, tdm_last_error());
    fflush(stdout);
    abort();
}

void must(tdm_status status)
{
    require(status == TDM_OK, "the call succeeds");
}

bool error_mentions(const char *subject)
{
    return strstr(tdm_last_error(), subject) != NULL;
}

tdm_context *open_reference(void)
{
    tdm_context *ctx = NULL;
    must(tdm_open(&ctx, "reference", ""));
    return ctx;
}

char *as_text(const uint8_t *data, size_t size)
{
    char *text = malloc(size + 1);
    require(text, "there is memory for the input");
    memcpy(text, data, size);
    text[size] = '\0';
    return text;
}

bool same_values(tdm_tensor a, tdm_tensor b)
{
    if (a.rank != b.rank || memcmp(a.shape, b.shape, a.rank * sizeof *a.shape) != 0)
        return false;

    /* The count is an integer, so that 64-bit integers are compared as such. */
    tdm_tensor count = tdm_vector(tdm_context_of(a), TDM_I64, 1);
    int64_t differences = 0;
    must(tdm_eval(count, "sum(a != b && (a == a || b == b))", TDM_LIST(a, b)));
    must(tdm_read(&differences, sizeof differences, count));
    must(tdm_free(count));
    return differences == 0;
}
