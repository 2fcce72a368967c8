#include "tests/fuzz/reading.h"

#include <string.h>

enum { MOST_BYTES = 1 << 13, MOST_OBJECTS = 8 };

/* ---- Comparing ---- */

/* Kaldi has only this one, and saves others as it. */
static bool is_empty_matrix(int rank, const int64_t *shape)
{
    return rank == 2 && shape[0] == 0 && shape[1] == 0;
}

static bool same_tensors(tdm_tensor a, tdm_tensor b)
{
    if (tdm_count(a) == 0 && is_empty_matrix(b.rank, b.shape))
        return true;
    if (!same_values(a, b))
        return false;

    tdm_tensor count = tdm_vector(tdm_context_of(a), TDM_F64, 1);
    double turned_zeros = 0;
    must(tdm_eval(count, "sum(a == 0 && 1 / a != 1 / b)", TDM_LIST(a, b)));
    must(tdm_read_scalar(&turned_zeros, count));
    must(tdm_free(count));
    return turned_zeros == 0;
}

/* The rows of the entries, above their columns. */
static tdm_tensor positions_of(tdm_sparse s)
{
    tdm_tensor positions = tdm_matrix(tdm_context_of(tdm_sparse_values(s)), TDM_I64, 2, s.entries);
    must(tdm_sparse_coordinates(tdm_select(positions, 0, 0), tdm_select(positions, 0, 1), s));
    return positions;
}

static bool same_sparse(tdm_sparse a, tdm_sparse b)
{
    if (a.shape[0] == 0 && is_empty_matrix(2, b.shape))
        return true;

    tdm_tensor in_a = positions_of(a);
    tdm_tensor in_b = positions_of(b);
    bool same = a.shape[0] == b.shape[0] && a.shape[1] == b.shape[1] && same_values(in_a, in_b) &&
                same_tensors(tdm_sparse_values(a), tdm_sparse_values(b));
    must(tdm_free(in_a));
    must(tdm_free(in_b));
    return same;
}

static bool same_blocks(const tdm_object *a, const tdm_object *b)
{
    bool same = a->block_count == b->block_count;
    for (size_t i = 0; same && i < a->block_count; i++)
        same = same_tensors(a->blocks[i], b->blocks[i]);
    return same;
}

static bool same_real(float a, float b)
{
    return a == b || (a != a && b != b);
}

static bool same_codes(const tdm_object *a, const tdm_object *b)
{
    if (tdm_count(a->tensor) == 0)
        return same_tensors(a->tensor, b->tensor);
    return a->compression == b->compression && same_real(a->low, b->low) &&
           same_real(a->range, b->range) && same_values(a->tensor, b->tensor) &&
           (a->compression != TDM_COMPRESS_QUARTILES || same_values(a->headers, b->headers));
}

static bool same_objects(const tdm_object *a, const tdm_object *b)
{
    switch (a->kind) {
    case TDM_OBJECT_SPARSE: return same_sparse(a->sparse, b->sparse);
    case TDM_OBJECT_BLOCKS: return same_blocks(a, b);
    case TDM_OBJECT_CODES: return same_codes(a, b);
    default: return same_tensors(a->tensor, b->tensor);
    }
}

/* ---- Checking ---- */

static void check_round_trip(tdm_context *ctx, const tdm_object *object)
{
    /* Kaldi spells out each row of a sparse matrix, and has a limit on them. */
    if (object->format == TDM_KALDI && object->sparse.shape[0] > MOST_BYTES)
        return;

    tdm_load_options as_before = {sizeof as_before, object->format, .kind = object->kind};
    bool text = object->text;
    if (object->kind == TDM_OBJECT_CODES) {
        /* Any other form would decode them, and compressing anew may give other codes. */
        as_before.format = TDM_KALDI;
        text = false;
    } else if (object->kind == TDM_OBJECT_SPARSE) {
        as_before.type = object->sparse.type;
        as_before.sparse_format = object->sparse.format;
    } else {
        as_before.type = object->tensor.type;
        as_before.rank = object->kind == TDM_OBJECT_DENSE ? object->tensor.rank : 0;
    }

    tdm_object again;
    must(tdm_save("again", object, TDM_SAVING(.format = as_before.format, .text = text)));
    must(tdm_load(&again, ctx, "again", &as_before));
    require(same_objects(object, &again), "what was saved loads to the same values");
    must(tdm_object_free(&again));
    require(remove("again") == 0, "the copy is removed");
}

static void require_nothing_left(tdm_context *ctx)
{
    tdm_memory_stats memory = {.size = sizeof memory};
    must(tdm_measure_memory(&memory, ctx));
    require(memory.used == 0, "no tensor is left behind");
    require(tdm_sync(ctx) == TDM_OK, "no fault is left for a later call");
}

/* Frees the object, and returns whether there was one. */
static bool check_outcome(tdm_context *ctx, tdm_status status, tdm_object *object,
                          const char *subject)
{
    bool loaded = object->kind != 0;
    if (status != TDM_OK) {
        require(error_mentions(subject), "a failure names the file");
        require(!loaded, "a failure gives no object");
    } else if (loaded) {
        check_round_trip(ctx, object);
        must(tdm_object_free(object));
    }
    require_nothing_left(ctx);
    return loaded;
}

bool check_load(tdm_context *ctx, const char *location, tdm_load_options options,
                const char *subject)
{
    options.size = sizeof options;
    options.most_bytes = MOST_BYTES;

    tdm_object object = {0};
    tdm_status status = tdm_load(&object, ctx, location, &options);
    require(status != TDM_OK || object.kind != 0, "a load that succeeds gives an object");
    return check_outcome(ctx, status, &object, subject);
}

void check_reader(tdm_context *ctx, const char *specifier, const char *subject)
{
    tdm_reader *reader = NULL;
    if (tdm_reader_open(&reader, ctx, specifier, TDM_LOADING(.most_bytes = MOST_BYTES)) != TDM_OK) {
        require(error_mentions(subject), "a failure names the file");
        require(!reader, "a failure gives no reader");
        return;
    }

    char met[TDM_MAX_KEY_LENGTH + 1] = "";
    tdm_object object = {0};
    for (int i = 0; i < MOST_OBJECTS; i++) {
        const char *key = NULL;
        tdm_status status = tdm_reader_next(&object, &key, reader);
        if (check_outcome(ctx, status, &object, subject))
            require(snprintf(met, sizeof met, "%s", key) < (int)sizeof met,
                    "a key is not too long");
        else if (status == TDM_OK)
            break;
    }

    if (tdm_reader_has_keys(reader) && *met) {
        check_outcome(ctx, tdm_reader_find(&object, reader, met), &object, subject);
        check_outcome(ctx, tdm_reader_find(&object, reader, "other"), &object, subject);
    }
    tdm_reader_close(reader);
}

static void check_conversions(tdm_context *ctx)
{
    static const tdm_load_options conversions[] = {
        {.kind = TDM_OBJECT_DENSE, .type = TDM_F32, .rank = 2},
        {.kind = TDM_OBJECT_SPARSE, .sparse_format = TDM_CSC},
        {.kind = TDM_OBJECT_PACKED},
        {.kind = TDM_OBJECT_CODES},
    };
    for (size_t i = 0; i < COUNT(conversions); i++)
        check_load(ctx, "fuzzed", conversions[i], "fuzzed");
    check_load(ctx, "fuzzed[1:2,0:1]", (tdm_load_options){0}, "fuzzed");
}

void fuzz_file(const uint8_t *data, size_t size, tdm_file_format format)
{
    tdm_context *ctx = open_reference();
    enter_folder();
    write_file("fuzzed", data, size);
    if (check_load(ctx, "fuzzed", (tdm_load_options){.format = format}, "fuzzed"))
        check_conversions(ctx);
    if (format == TDM_KALDI)
        check_reader(ctx, "ark:fuzzed", "fuzzed");

    /* zlib passes plain bytes through, and then no size vouches for a header. No content makes a
     * file an scp table, so this opens no other. */
    write_file("fuzzed.gz", data, size);
    check_reader(ctx, "fuzzed.gz", "fuzzed.gz");
    leave_folder();
    tdm_close(ctx);
}
