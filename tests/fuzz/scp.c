/* The input's first line serves as a location and as a specifier, and the rest is the table
 * fuzzed.scp. They can refer to it and to the files below. */
#include "tests/fuzz/reading.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Whether every path that can be cut from the text lies in the folder. "-" is standard input. */
static bool is_confined(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        unsigned char next = text[i + 1];
        if (text[i] == '/' || (text[i] == '.' && next == '.') || (text[i] == '-' && !isdigit(next)))
            return false;
    }
    return true;
}

static void write_confined(const char *name, const char *text, size_t size)
{
    require(is_confined(text, size), "a file that may be read as a table is confined");
    write_file(name, text, size);
}

static void furnish_folder(tdm_context *ctx)
{
    static const char matrix[] = " [\n 1 2 3\n 4 5 6 ]\n";
    static const char archive[] = "a \0BFV \4\2\0\0\0\0\0\200\77\0\0\0\100"
                                  "b \0BCM3 \0\0\0\0\0\0\200\100\2\0\0\0\2\0\0\0\0\100\177\377"
                                  "c rows=2 dim=3 [ 0 1.5 2 -1 ] dim=3 [ ] \n"
                                  "d 7 8 9\n";
    write_confined("m.mat", matrix, sizeof matrix - 1);
    write_confined("a.ark", archive, sizeof archive - 1);

    tdm_tensor m = tdm_load_dense(ctx, "m.mat", NULL);
    must(tdm_save_dense("m.mat.gz", m, TDM_SAVING(.text = true)));
    must(tdm_free(m));
}

static void check_writer(tdm_context *ctx, const char *specifier)
{
    tdm_writer *writer = NULL;
    if (tdm_writer_open(&writer, ctx, specifier, NULL) != TDM_OK)
        require(!writer && error_mentions("tdm_writer_open: "), "a refusal gives only a message");
    tdm_writer_abandon(writer);
}

static void check_text(char *text, size_t size)
{
    char *table = memchr(text, '\n', size);
    if (table)
        *table++ = '\0';
    else
        table = text + size;

    tdm_context *ctx = open_reference();
    enter_folder();
    static bool furnished;
    if (!furnished)
        furnish_folder(ctx);
    furnished = true;

    write_file("fuzzed.scp", table, text + size - table);
    check_reader(ctx, "scp:fuzzed.scp", "fuzzed.scp");

    /* Only the library knows which part of the line is a file's name. */
    check_load(ctx, text, (tdm_load_options){0}, "tdm_load: ");
    check_reader(ctx, text, "tdm_reader_");
    check_writer(ctx, text);
    leave_folder();
    tdm_close(ctx);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = as_text(data, size);
    if (is_confined(text, size))
        check_text(text, size);
    free(text);
    return 0;
}
