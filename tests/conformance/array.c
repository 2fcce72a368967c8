/* Making, reading and printing host arrays. */
#include "tests/conformance/array.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backends/common/element.h"

void *checked(void *allocation)
{
    if (!allocation) {
        perror("conformance");
        abort();
    }
    return allocation;
}

size_t bytes_in(const array *a)
{
    return (size_t)a->count * tdm_dtype_size(a->type);
}

array new_array(tdm_dtype type, int rank, const int64_t *shape)
{
    array a = {.type = type, .rank = rank, .count = 1};
    for (int axis = 0; axis < rank; axis++) {
        a.shape[axis] = shape[axis];
        a.count *= shape[axis];
    }
    a.data = checked(malloc(bytes_in(&a) + 1));
    return a;
}

array array_like(const array *model)
{
    array a = new_array(model->type, model->rank, model->shape);
    a.immediate = model->immediate;
    return a;
}

array immediate_array(double value)
{
    array a = new_array(TDM_F64, 0, NULL);
    a.immediate = true;
    store_real(a.data, a.type, 0, value);
    return a;
}

/* ---- From text ---- */

/* A slip in a table must not pass for a test. */
static void require(bool well_formed, const char *text)
{
    if (!well_formed) {
        fprintf(stderr, "conformance: cannot read the array \"%s\"\n", text);
        abort();
    }
}

static const char *parse_header(array *a, const char *text)
{
    const char *colon = strchr(text, ':');
    if (!colon)
        return text;

    for (tdm_dtype type = TDM_F32; tdm_dtype_size(type) != 0; type++) {
        const char *name = tdm_dtype_name(type);
        if (strncmp(text, name, strlen(name)) == 0) {
            a->type = type;
            text += strlen(name);
        }
    }
    for (char *end = NULL; text < colon; text = end + 1)
        a->shape[a->rank++] = strtoll(text, &end, 10);
    return colon + 1;
}

static const char *next_number(const char *text)
{
    return text + strspn(text, " ;");
}

static int64_t count_numbers(const char *text, const char *end)
{
    int64_t count = 0;
    for (; (text = next_number(text)) < end; text += strcspn(text, " ;"))
        count++;
    return count;
}

static const char *parse_number(array *a, int64_t i, const char *text)
{
    char *end = NULL;
    if (*text == '#')
        ((uint16_t *)a->data)[i] = (uint16_t)strtoul(text + 1, &end, 16);
    else if (is_integer_type(a->type))
        store_integer(a->data, a->type, i, strtoll(text, &end, 0));
    else
        store_real(a->data, a->type, i, strtod(text, &end));
    return end;
}

array parse_array(const char *text, tdm_dtype real)
{
    if (text[0] == '=')
        return immediate_array(strtod(text + 1, NULL));

    array header = {.type = real};
    const char *rest = parse_header(&header, text);
    int64_t count = count_numbers(rest, strchr(rest, '\0'));
    if (header.rank == 0 && strchr(rest, ';')) {
        int64_t columns = count_numbers(rest, strchr(rest, ';'));
        require(columns > 0, text);
        header = (array){.type = header.type, .rank = 2, .shape = {count / columns, columns}};
    } else if (header.rank == 0) {
        header = (array){.type = header.type, .rank = 1, .shape = {count}};
    }

    array a = array_like(&header);
    for (int64_t i = 0; i < a.count; i++)
        rest = parse_number(&a, i, next_number(rest));
    require(a.count == count && *next_number(rest) == '\0', text);
    return a;
}

/* ---- To text ---- */

void print_shape(FILE *to, const array *a)
{
    fprintf(to, "%s [", tdm_dtype_name(a->type));
    for (int axis = 0; axis < a->rank; axis++)
        fprintf(to, "%s%" PRId64, axis ? " x " : "", a->shape[axis]);
    fputc(']', to);
}

void print_position(FILE *to, const array *a, int64_t i)
{
    int64_t block = a->count;
    fputc('(', to);
    for (int axis = 0; axis < a->rank; axis++) {
        block /= a->shape[axis];
        fprintf(to, "%s%" PRId64, axis ? ", " : "", i / block % a->shape[axis]);
    }
    fputc(')', to);
}

void print_element(FILE *to, const array *a, int64_t i)
{
    if (is_integer_type(a->type))
        fprintf(to, "%" PRId64, load_integer(a->data, a->type, i));
    else
        fprintf(to, "%.*g", a->type == TDM_F64 ? 17 : 9, load_real(a->data, a->type, i));
}
