/* The input is a back end's spec, and after a line break a list of plug-ins. The modules within
 * reach are reference, crosscheck and meter. */
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

/* No input may point at another module, or start threads, whatever the loader would make of it. */
static bool is_harmless(const char *specs)
{
    return !strchr(specs, '/') && !strcasestr(specs, "threads");
}

static void open_and_close(const char *backend, const char *plugins)
{
    tdm_context *ctx = NULL;
    if (tdm_open(&ctx, backend, plugins) != TDM_OK) {
        require(error_mentions("tdm_open: "), "a refusal names the function");
        require(!ctx, "a refusal gives no context");
        return;
    }

    const char *name = tdm_backend_name(ctx);
    require(strncasecmp(backend, name, strlen(name)) == 0, "the back end is the one asked for");
    must(tdm_sync(ctx));
    tdm_close(ctx);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *specs = as_text(data, size);
    if (is_harmless(specs)) {
        char *plugins = specs;
        const char *backend = strsep(&plugins, "\n");
        open_and_close(backend, plugins ? plugins : "");
    }
    free(specs);
    return 0;
}
