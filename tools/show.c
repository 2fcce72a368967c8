/* tandem show: what a file holds, for people to read. */
#include <inttypes.h>

#include "tools/elements.h"
#include "tools/input.h"

/* Entries are abridged as tdm_print() abridges a tensor. */
enum { MOST_IN_FULL = 1000, AT_EACH_END = 3 };

static void print_storage(const tdm_object *object)
{
    static const char *const formats[] = {[TDM_NPY] = "NumPy",
                                          [TDM_MATRIX_MARKET] = "Matrix Market",
                                          [TDM_KALDI] = "Kaldi",
                                          [TDM_BMAT] = "BMAT"};
    static const char *const kinds[] = {[TDM_OBJECT_DENSE] = "dense",
                                        [TDM_OBJECT_SPARSE] = "sparse",
                                        [TDM_OBJECT_PACKED] = "packed triangle",
                                        [TDM_OBJECT_BLOCKS] = "block-diagonal"};
    static const char *const compressions[] = {[TDM_COMPRESS_QUARTILES] = "by quartiles",
                                               [TDM_COMPRESS_16_BITS] = "to 16 bits",
                                               [TDM_COMPRESS_8_BITS] = "to 8 bits"};
    printf("%s %s, ", formats[object->format], object->text ? "text" : "binary");
    if (object->compression)
        printf("compressed %s, ", compressions[object->compression]);
    printf("%s ", kinds[object->kind]);
}

static void print_outline(const tdm_object *object)
{
    outline o = outline_of(object);
    printf("%s ", tdm_dtype_name(o.type));
    print_extents(&o);
    if (object->kind == TDM_OBJECT_SPARSE)
        printf(", entries: %" PRId64, object->sparse.entries);
    if (object->kind == TDM_OBJECT_BLOCKS)
        printf(", blocks: %zu", object->block_count);
    putchar('\n');
}

static bool print_entries(const tdm_object *object)
{
    elements e;
    bool ok = fetch_elements(&e, object);
    for (int64_t i = 0; ok && i < e.count; i++) {
        if (e.count > MOST_IN_FULL && i == AT_EACH_END) {
            puts("...");
            i = e.count - AT_EACH_END;
        }
        element x = element_at(&e, i);
        print_indices(&e.outline, x.position);
        putchar(' ');
        print_number(x.value, e.outline.type);
        putchar('\n');
    }
    free_elements(&e);
    return ok;
}

static bool show_object(const tdm_object *object, bool brief)
{
    print_storage(object);
    if (!brief && (object->kind == TDM_OBJECT_DENSE || object->kind == TDM_OBJECT_PACKED))
        return succeeds(tdm_print(stdout, object->tensor));
    print_outline(object);
    return brief || print_entries(object);
}

static bool show_all(input *in, bool brief)
{
    for (tdm_object object; read_next(in, &object);) {
        if (!object.kind)
            return true;
        if (in->has_keys) {
            put_safely(in->key, stdout);
            fputs(": ", stdout);
        }
        bool shown = show_object(&object, brief);
        tdm_object_free(&object);
        if (!shown)
            break;
    }
    return false;
}

static verdict run(int argc, char **argv)
{
    static const struct option options[] = {{"brief", no_argument, NULL, 'b'},
                                            {"key", required_argument, NULL, 'k'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    input in = {0};
    bool brief = false;
    for (int option; (option = next_option(argc, argv, options)) != -1;) {
        if (option == 'b')
            brief = true;
        else
            in.only_key = optarg;
    }
    in.name = *take_operands(argc, argv, 1);
    bool wants_key = in.only_key != NULL;

    tdm_context *ctx = open_for_files();
    verdict result = TROUBLE;
    if (open_input(&in, ctx)) {
        if (wants_key && !in.only_key)
            complain("%s is not a table, so --key does not apply", in.name);
        else if (show_all(&in, brief))
            result = FINE;
    }
    close_input(&in);
    tdm_close(ctx);
    return result;
}

const command show_command = {
    .name = "show",
    .operands = "[OPTION...] FILE",
    .summary = "print what a file or a table holds",
    .help = "Prints the format, type, shape and values of each object in a file or a table.\n"
            "Of more than 1000 values, it shows the first and the last few.\n"
            "  --brief    leave out the values\n"
            "  --key KEY  show only this entry of a table\n",
    .run = run,
};
