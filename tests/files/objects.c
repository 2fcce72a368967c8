#include "tests/files/objects.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void free_object(void *object)
{
    tdm_object_free(object);
}

const tdm_object *own_object(tdm_object object)
{
    tdm_object *kept = borrow(1, sizeof *kept);
    *kept = object;
    return own_until_end(kept, free_object);
}

const tdm_object *loaded(const char *location, const tdm_load_options *options)
{
    tdm_object object;
    require_ok(tdm_load(&object, tested, location, options));
    return own_object(object);
}

const tdm_object *dense(const char *text)
{
    tdm_object *object = borrow(1, sizeof *object);
    *object = (tdm_object){TDM_OBJECT_DENSE, own(tensor_from(tested, text))};
    return object;
}

array elements_of(tdm_tensor t)
{
    array a = new_array(t.type, t.rank, t.shape);
    own_until_end(a.data, free);
    require_ok(tdm_read(a.data, bytes_in(&a), t));
    return a;
}

/* ---- In words ---- */

static void print_header(FILE *to, tdm_dtype type, int rank, const int64_t *shape)
{
    fputs(tdm_dtype_name(type), to);
    for (int axis = 0; axis < rank; axis++)
        fprintf(to, "%c%" PRId64, axis ? 'x' : ' ', shape[axis]);
    fputc(':', to);
}

static void print_dense(FILE *to, const char *lead, tdm_tensor t)
{
    array a = elements_of(t);
    fputs(lead, to);
    print_header(to, t.type, t.rank, t.shape);
    for (int64_t i = 0; i < a.count; i++) {
        fputc(' ', to);
        print_element(to, &a, i);
    }
}

static void print_sparse(FILE *to, tdm_sparse s)
{
    static const char *const names[] = {[TDM_CSR] = "csr",
                                        [TDM_CSC] = "csc",
                                        [TDM_STORED_ROWS] = "rows",
                                        [TDM_STORED_COLUMNS] = "columns"};
    tdm_tensor stored = tdm_sparse_values(s);
    tdm_tensor rows = own(tdm_zeros(tested, TDM_I64, stored.rank, stored.shape));
    tdm_tensor cols = own(tdm_zeros_like(rows));
    require_ok(tdm_sparse_coordinates(rows, cols, s));

    const int64_t *row = elements_of(rows).data;
    const int64_t *col = elements_of(cols).data;
    array values = elements_of(stored);
    fprintf(to, "%s ", names[s.format]);
    print_header(to, s.type, 2, s.shape);
    for (int64_t i = 0; i < values.count; i++) {
        fprintf(to, " %" PRId64 ",%" PRId64 "=", row[i], col[i]);
        print_element(to, &values, i);
    }
}

const char *described(const tdm_object *object)
{
    bytes text = {0};
    FILE *to = begin_bytes(&text);
    switch (object->kind) {
    case TDM_OBJECT_DENSE: print_dense(to, "", object->tensor); break;
    case TDM_OBJECT_PACKED: print_dense(to, "packed ", object->tensor); break;
    case TDM_OBJECT_SPARSE: print_sparse(to, object->sparse); break;
    case TDM_OBJECT_BLOCKS:
        fputs("blocks", to);
        for (size_t i = 0; i < object->block_count; i++)
            print_dense(to, " | ", object->blocks[i]);
        break;
    case TDM_OBJECT_CODES:
        fprintf(to, "codes from %.9g over %.9g", object->low, object->range);
        print_dense(to, ": ", object->tensor);
        if (object->compression == TDM_COMPRESS_QUARTILES)
            print_dense(to, " | ", object->headers);
        break;
    default: fputs("none", to);
    }
    return end_bytes(to, &text).data;
}

/* ---- Assertions ---- */

void require_text(const char *seen, const char *expected)
{
    require(strcmp(seen, expected) == 0, "got \"%.400s\", not \"%.400s\"", seen, expected);
}

void require_loads(const char *location, const tdm_load_options *options, const char *description)
{
    require_text(described(loaded(location, options)), description);
}

void require_same_bits(tdm_tensor seen, tdm_tensor expected)
{
    require(seen.type == expected.type, "the type is %s", tdm_dtype_name(seen.type));
    require(seen.rank == expected.rank &&
                memcmp(seen.shape, expected.shape, seen.rank * sizeof *seen.shape) == 0,
            "the shape differs");
    array a = elements_of(seen);
    array b = elements_of(expected);
    size_t size = tdm_dtype_size(a.type);
    for (int64_t i = 0; i < a.count; i++) {
        uint64_t bits[2] = {0};
        memcpy(&bits[0], (char *)a.data + i * size, size);
        memcpy(&bits[1], (char *)b.data + i * size, size);
        require(bits[0] == bits[1], "element %" PRId64 " is %#" PRIx64 ", not %#" PRIx64, i,
                bits[0], bits[1]);
    }
}

static bool holds_phrases(const char *message, const char *words)
{
    const char *gap = strstr(words, "...");
    size_t length = gap ? (size_t)(gap - words) : strlen(words);
    const char *found = memmem(message, strlen(message), words, length);
    return found && (!gap || holds_phrases(found + length, gap + 3));
}

void require_failure(tdm_status seen, tdm_status expected, const char *words)
{
    require(seen == expected && holds_phrases(tdm_last_error(), words),
            "expected status %d with \"%s\", got %d with \"%s\"", expected, words, seen,
            seen == TDM_OK ? "" : tdm_last_error());
}

void require_refusal(const char *location, const tdm_load_options *options, tdm_status expected,
                     const char *words)
{
    size_t used = memory_stats().used;
    tdm_object object = {0};
    require_failure(tdm_load(&object, tested, location, options), expected, words);
    require(object.kind == 0, "a failure gives an object");
    require(memory_stats().used == used, "a failure keeps memory");
}
