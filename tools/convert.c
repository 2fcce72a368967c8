/* tandem convert: reads objects in any format, and writes them in another. */
#include <libgen.h>
#include <limits.h>
#include <string.h>

#include "tools/input.h"

typedef struct conversion {
    input input;
    const char *key; /* of --key, or NULL */
    const char *output;
    tdm_save_options options;
    tdm_writer *writer;
} conversion;

/* ---- Copying ---- */

static bool copy_all(conversion *c)
{
    for (tdm_object object; read_next(&c->input, &object);) {
        if (!object.kind)
            return true;
        bool put =
            succeeds(tdm_writer_put(c->writer, c->input.has_keys ? c->input.key : NULL, &object));
        tdm_object_free(&object);
        if (!put)
            break;
    }
    return false;
}

/* Nothing is written unless the input holds exactly one object. */
static bool copy_one(conversion *c, const char *key, const char *advice)
{
    tdm_object first = {0}, second = {0};
    bool ok = read_next(&c->input, &first) && read_next(&c->input, &second);
    if (ok && !first.kind)
        complain("%s has no entry", c->input.name);
    if (ok && second.kind)
        complain("%s holds several objects; %s", c->input.name, advice);
    ok = ok && c->input.count == 1 && succeeds(tdm_writer_put(c->writer, key, &first));
    tdm_object_free(&second);
    tdm_object_free(&first);
    return ok;
}

/* The file's name, without its directory, its extension, ".gz", and any offset or range. */
static const char *key_from_name(char buffer[PATH_MAX], const char *location)
{
    snprintf(buffer, PATH_MAX, "%s", location);
    char *name = basename(buffer);
    name[strcspn(name, ":[")] = '\0';

    char *dot = strrchr(name, '.');
    if (dot && strcmp(dot, ".gz") == 0) {
        *dot = '\0';
        dot = strrchr(name, '.');
    }
    if (dot)
        *dot = '\0';
    return name;
}

static bool copy_into_table(conversion *c)
{
    char buffer[PATH_MAX];
    const char *key = c->key ? c->key : key_from_name(buffer, c->input.name);
    if (c->key || (*key && strcmp(key, "-") != 0))
        return copy_one(c, key, "a table needs a key for each");
    complain("the entry of %s needs a key; give one with --key", c->output);
    return false;
}

static bool copy(conversion *c)
{
    if (tdm_writer_has_keys(c->writer))
        return c->input.has_keys ? copy_all(c) : copy_into_table(c);
    if (c->input.has_keys)
        return copy_one(c, NULL, "choose one with --key, or write to a table");
    if (!c->key || c->input.only_key)
        return copy_all(c);
    complain("neither %s nor %s is a table, so --key does not apply", c->input.name, c->output);
    return false;
}

static bool convert(conversion *c, tdm_context *ctx)
{
    if (!succeeds(tdm_writer_open(&c->writer, ctx, c->output, &c->options)))
        return false;
    if (copy(c))
        return succeeds(tdm_writer_close(c->writer));
    tdm_writer_abandon(c->writer);
    return false;
}

/* ---- The command ---- */

/* In the order of their enums. */
#define FORMATS "npy, mtx, kaldi, bmat"
#define COMPRESSIONS "auto, quartiles, 16-bits, int16, 8-bits, uint8, unit-range"
#define SYMMETRIES "general, symmetric, skew-symmetric"

static void take_option(conversion *c, int option)
{
    tdm_save_options *o = &c->options;
    switch (option) {
    case 'f': o->format = parse_choice("--format", optarg, FORMATS, TDM_NPY); break;
    case 'x': o->text = true; break;
    case 't': o->type = parse_choice("--type", optarg, TYPES, TDM_F32); break;
    case 'c':
        o->compression = parse_choice("--compression", optarg, COMPRESSIONS, TDM_COMPRESS_AUTO);
        break;
    case 's': o->symmetry = parse_choice("--symmetry", optarg, SYMMETRIES, TDM_GENERAL); break;
    case 'p': o->pattern = true; break;
    case 'k': c->key = c->input.only_key = optarg; break;
    }
}

static verdict run(int argc, char **argv)
{
    static const struct option options[] = {{"format", required_argument, NULL, 'f'},
                                            {"text", no_argument, NULL, 'x'},
                                            {"type", required_argument, NULL, 't'},
                                            {"compression", required_argument, NULL, 'c'},
                                            {"symmetry", required_argument, NULL, 's'},
                                            {"pattern", no_argument, NULL, 'p'},
                                            {"key", required_argument, NULL, 'k'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    conversion c = {.options.size = sizeof c.options};
    for (int option; (option = next_option(argc, argv, options)) != -1;)
        take_option(&c, option);
    char **names = take_operands(argc, argv, 2);
    c.input.name = names[0];
    c.output = names[1];

    tdm_context *ctx = open_for_files();
    bool ok = open_input(&c.input, ctx) && convert(&c, ctx);
    close_input(&c.input);
    tdm_close(ctx);
    return ok ? FINE : TROUBLE;
}

const command convert_command = {
    .name = "convert",
    .operands = "[OPTION...] IN OUT",
    .summary = "write a file or a table in another format",
    .help = "Reads IN, whose content tells its format, and writes OUT, whose extension does:\n"
            ".npy, .mtx, .mat, .vec, .bmat or .ark, and then perhaps .gz.\n"
            "  --format FORMAT       whatever the extension: " FORMATS "\n"
            "  --text                write Kaldi's or BMAT's text form\n"
            "  --type TYPE           convert to one of " TYPES "\n"
            "  --compression METHOD  Kaldi's: " COMPRESSIONS "\n"
            "  --symmetry KIND       Matrix Market's: " SYMMETRIES "\n"
            "  --pattern             write Matrix Market's positions without values\n"
            "  --key KEY             the entry to take from a table, or the key to give in one\n"
            "                        (the name of IN, without its extension)\n",
    .run = run,
};
