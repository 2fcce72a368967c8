#include "tools/elements.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backends/common/element.h"
#include "tools/input.h"

typedef struct entry {
    int64_t position;
    double value;
} entry;

outline outline_of(const tdm_object *object)
{
    const tdm_sparse *s = &object->sparse;
    if (object->kind == TDM_OBJECT_SPARSE)
        return (outline){s->type, 2, {s->shape[0], s->shape[1]}};

    outline o = {.type = object->tensor.type, .rank = 2};
    if (object->kind == TDM_OBJECT_BLOCKS) {
        for (size_t i = 0; i < object->block_count; i++) {
            o.shape[0] += object->blocks[i].shape[0];
            o.shape[1] += object->blocks[i].shape[1];
        }
    } else {
        o.rank = object->tensor.rank;
        memcpy(o.shape, object->tensor.shape, sizeof o.shape);
    }
    return o;
}

/* ---- Fetching. What returns a pointer returns NULL after complaining. ---- */

static void *allocate(int64_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        complain("out of memory");
    return memory;
}

static void *read_tensor(tdm_tensor t)
{
    size_t size = tdm_dtype_size(t.type);
    void *data = allocate(tdm_count(t), size);
    if (!data || succeeds(tdm_read(data, tdm_count(t) * size, t)))
        return data;
    free(data);
    return NULL;
}

static int64_t *read_positions(tdm_sparse s)
{
    tdm_tensor values = tdm_sparse_values(s);
    tdm_tensor rows = tdm_zeros(tdm_context_of(values), TDM_I64, values.rank, values.shape);
    tdm_tensor cols = tdm_zeros_like(rows);
    int64_t *positions = succeeds(tdm_sparse_coordinates(rows, cols, s)) ? read_tensor(rows) : NULL;
    int64_t *in_row = positions ? read_tensor(cols) : NULL;
    tdm_free(cols);
    tdm_free(rows);
    if (!in_row) {
        free(positions);
        return NULL;
    }

    for (int64_t i = 0; i < tdm_count(values); i++)
        positions[i] = positions[i] * s.shape[1] + in_row[i];
    free(in_row);
    return positions;
}

static int by_position(const void *left, const void *right)
{
    int64_t x = ((const entry *)left)->position, y = ((const entry *)right)->position;
    return (x > y) - (x < y);
}

/* Sorting costs what the entries do, where a change of format would cost an offset for each row. */
static bool fetch_sparse(elements *e, tdm_sparse s)
{
    e->count = tdm_count(tdm_sparse_values(s));
    int64_t *positions = read_positions(s);
    void *values = positions ? read_tensor(tdm_sparse_values(s)) : NULL;
    e->entries = values ? allocate(e->count, sizeof(entry)) : NULL;

    for (int64_t i = 0; e->entries && i < e->count; i++)
        e->entries[i] = (entry){positions[i], load_real(values, s.type, i)};
    if (e->entries && s.format != TDM_CSR)
        qsort(e->entries, e->count, sizeof(entry), by_position);
    free(values);
    free(positions);
    return e->entries != NULL;
}

static bool append_block(elements *e, tdm_tensor block, int64_t corner)
{
    void *values = read_tensor(block);
    if (!values)
        return false;
    for (int64_t i = 0, width = block.shape[1]; i < tdm_count(block); i++)
        e->entries[e->count++] = (entry){corner + i / width * e->outline.shape[1] + i % width,
                                         load_real(values, block.type, i)};
    free(values);
    return true;
}

static bool fetch_blocks(elements *e, const tdm_object *object)
{
    const tdm_tensor *blocks = object->blocks;
    int64_t total = 0;
    for (size_t i = 0; i < object->block_count; i++)
        total += tdm_count(blocks[i]);
    e->entries = allocate(total, sizeof(entry));

    bool ok = e->entries != NULL;
    int64_t row = 0, col = 0;
    for (size_t i = 0; ok && i < object->block_count; i++) {
        ok = append_block(e, blocks[i], row * e->outline.shape[1] + col);
        row += blocks[i].shape[0];
        col += blocks[i].shape[1];
    }
    return ok;
}

bool fetch_elements(elements *e, const tdm_object *object)
{
    *e = (elements){.outline = outline_of(object)};
    if (e->outline.rank == 2 &&
        __builtin_mul_overflow(e->outline.shape[0], e->outline.shape[1], &(int64_t){0})) {
        complain("a matrix has 2^63 elements or more");
        return false;
    }
    if (object->kind == TDM_OBJECT_SPARSE)
        return fetch_sparse(e, object->sparse);
    if (object->kind == TDM_OBJECT_BLOCKS)
        return fetch_blocks(e, object);

    e->count = tdm_count(object->tensor);
    e->dense = read_tensor(object->tensor);
    return e->dense != NULL;
}

void free_elements(elements *e)
{
    free(e->dense);
    free(e->entries);
}

element element_at(const elements *e, int64_t i)
{
    tdm_dtype type = e->outline.type;
    if (e->entries)
        return (element){e->entries[i].position, e->entries[i].value};
    return (element){i, is_integer_type(type) ? (number)load_integer(e->dense, type, i)
                                              : (number)load_real(e->dense, type, i)};
}

/* ---- Printing ---- */

static void print_list(const int64_t *numbers, int count)
{
    putchar('[');
    for (int i = 0; i < count; i++)
        printf("%s%" PRId64, i > 0 ? ", " : "", numbers[i]);
    putchar(']');
}

void print_extents(const outline *o)
{
    print_list(o->shape, o->rank);
}

void print_indices(const outline *o, int64_t position)
{
    int64_t indices[TDM_MAX_RANK];
    for (int axis = o->rank - 1; axis >= 0; axis--) {
        indices[axis] = position % o->shape[axis];
        position /= o->shape[axis];
    }
    print_list(indices, o->rank);
}

void print_number(number value, tdm_dtype type)
{
    if (is_integer_type(type)) {
        printf("%" PRId64, (int64_t)value);
        return;
    }
    char text[32] = "nan";
    for (int digits = FLT_DIG; !isnan(value) && digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*Lg", digits, value);
        if (value == (type == TDM_F64 ? strtod(text, NULL) : strtof(text, NULL)))
            break;
    }
    fputs(text, stdout);
}
