/* tandem info: every module, what it says of itself, and what stands in its way. */
#include <stdlib.h>
#include <string.h>

#include "tools/command.h"

/* A back end that a build may lack. */
typedef struct optional_backend {
    const char *name; /* NULL ends a list */
    const char *needs;
    bool found;
} optional_backend;

static void print_fact(const char *topic, const char *text)
{
    printf("  %s", topic);
    put_safely(text, stdout);
    putchar('\n');
}

static void print_description(tdm_layer *layer)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        exit(complain("out of memory"));
    tdm_layer_describe(layer, file);
    fclose(file);

    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        print_fact("", line);
    free(text);
}

static void try_opening(const char *name, bool is_backend)
{
    tdm_context *ctx = NULL;
    if (tdm_open(&ctx, is_backend ? name : "auto", is_backend ? "" : name) != TDM_OK) {
        print_fact("unavailable: ", tdm_last_error());
        return;
    }
    print_description(tdm_outermost_layer(ctx));
    tdm_close(ctx);
}

static void print_module(const char *name, const char *path, const tdm_vtable *vtable, void *user)
{
    for (optional_backend *b = user; b->name; b++)
        b->found |= strcmp(b->name, name) == 0;

    if (!vtable) {
        printf("\n%s: does not load\n", name);
        print_fact("cause: ", tdm_last_error());
        print_fact("remedy: ", "install any library that it lacks, or else build it again for this "
                               "version of Tandem");
        return;
    }

    bool is_backend = vtable->kind == TDM_MODULE_BACKEND;
    printf("\n%s: %s\n", name, is_backend ? "back end" : "plug-in");
    if (vtable->summary)
        print_fact("summary: ", vtable->summary);
    print_fact("file: ", path);
    fflush(stdout); /* so that a module that hangs or crashes is the last one named */
    try_opening(name, is_backend);
    for (const tdm_option *o = vtable->options; o && o->name; o++)
        printf("  option %s=%s: %s\n", o->name, o->preset ? o->preset : "", o->help ? o->help : "");
}

static void print_modules(void)
{
    optional_backend optional[] = {{.name = "cpu", .needs = "OpenBLAS, LAPACKE and OpenMP"},
                                   {.name = "cuda", .needs = "the CUDA toolkit"},
                                   {0}};
    tdm_list_modules(print_module, optional);
    for (const optional_backend *b = optional; b->name; b++)
        if (!b->found)
            printf("\n%s: not found\n  remedy: install %s and build Tandem again, or add the "
                   "directory of %s.so to TANDEM_PATH\n",
                   b->name, b->needs, b->name);
}

static verdict print_choice(void)
{
    tdm_context *ctx = NULL;
    if (tdm_open(&ctx, NULL, NULL) != TDM_OK) {
        puts("\nIn this environment, programs cannot open a context:");
        print_fact("", tdm_last_error());
        return FAILED;
    }
    printf("\nIn this environment, programs run on %s", tdm_backend_name(ctx));
    const tdm_layer *outermost = tdm_outermost_layer(ctx);
    for (const tdm_layer *layer = outermost; layer->next; layer = layer->next)
        printf("%s%s", layer == outermost ? " under " : "+", layer->vtable->name);
    puts(".");
    tdm_close(ctx);
    return FINE;
}

static verdict run(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    next_option(argc, argv, options);
    take_operands(argc, argv, 0);

    printf("Tandem %s\n", tdm_version());
    print_modules();
    return print_choice();
}

const command info_command = {
    .name = "info",
    .operands = "[--help]",
    .summary = "list the back ends and plug-ins, with their devices and options",
    .help = "Lists each back end and plug-in, with its devices, libraries and options, or with\n"
            "why it cannot open. The exit status is 1 if those that TANDEM_BACKEND and\n"
            "TANDEM_PLUGINS choose do not open.\n",
    .run = run,
};
