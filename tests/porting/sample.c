#include "tests/porting/sample.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backends/common/element.h"
#include "tests/common/tensors.h"
#include "tests/porting/sample_file.h"
#include "tests/porting/sparse_text.h"

enum { MAX_VARIABLES = 32 };

typedef struct variable {
    const char *name;
    tdm_tensor tensor;
    tdm_sparse sparse;
    double number;        /* NaN if the sample has none, which spoils the result */
    const char *expected; /* or NULL */
} variable;

struct surroundings given;

static variable variables[MAX_VARIABLES];
static int variable_count;
static int64_t longest_extent; /* of any input, which bounds the length of sums */

/* ---- Variables ---- */

static variable *named(const char *name)
{
    for (int i = 0; i < variable_count; i++)
        if (strcmp(variables[i].name, name) == 0)
            return &variables[i];
    if (variable_count == MAX_VARIABLES)
        ck_abort_msg("a sample has too many variables");
    variables[variable_count] = (variable){.name = name, .number = NAN};
    return &variables[variable_count++];
}

tdm_tensor tensor(const char *name)
{
    return named(name)->tensor;
}

tdm_sparse sparse(const char *name)
{
    return named(name)->sparse;
}

int64_t integer(const char *name)
{
    if (isnan(real(name)))
        ck_abort_msg("the sample has no %s", name);
    return (int64_t)real(name);
}

double real(const char *name)
{
    return named(name)->number;
}

void set_tensor(const char *name, tdm_tensor value)
{
    named(name)->tensor = value;
}

void set_sparse(const char *name, tdm_sparse value)
{
    named(name)->sparse = value;
}

void set_integer(const char *name, int64_t value)
{
    set_real(name, (double)value);
}

void set_real(const char *name, double value)
{
    named(name)->number = value;
}

static tdm_context *context_for(const char *name)
{
    return name[0] == 'H' || name[0] == 'N' ? given.cpu : given.ctx;
}

/* ---- Inputs ---- */

/* CNTK's matrices are column-major views. T stands for an owner. */
static tdm_tensor new_tensor(const char *name, const array *a)
{
    tdm_context *ctx = context_for(name);
    if (a->rank == 2 && strcmp(library, "cntk") == 0 && strcmp(name, "T") != 0)
        return tdm_transpose(tdm_matrix(ctx, a->type, a->shape[1], a->shape[0]));
    return tdm_zeros(ctx, a->type, a->rank, a->shape);
}

static tdm_tensor host_vector(const array *a)
{
    return tdm_host_array(a->type, a->count, a->data);
}

static tdm_sparse new_sparse(const char *name, const char *text)
{
    sparse_arrays s = parse_sparse(text, given.type);
    tdm_sparse made =
        tdm_sparse_from_coo(context_for(name), s.format, s.shape[0], s.shape[1],
                            host_vector(&s.rows), host_vector(&s.cols), host_vector(&s.values));
    free_sparse_arrays(&s);
    return made;
}

/* The text is an array with a row for each axis: its taps, stride, padding and overhang. */
static tdm_window parse_window(const char *text)
{
    tdm_window window = {.size = sizeof window};
    array a = parse_array(text, given.type);
    const int64_t *next = a.data;
    for (int axis = 0; axis < a.shape[0]; axis++) {
        window.taps[axis] = *next++;
        window.stride[axis] = *next++;
        window.padding[axis] = *next++;
        window.overhang[axis] = *next++;
    }
    free(a.data);
    return window;
}

static void take_input(variable *v, const char *text)
{
    if (strcmp(v->name, "window") == 0) {
        given.window = parse_window(text);
        return;
    }
    if (strcmp(v->name, "format") == 0) {
        given.format = parse_format(text);
        return;
    }
    if (strcmp(v->name, "path") == 0) {
        make_sample_file(text);
        return;
    }
    if (is_sparse_text(text)) {
        v->sparse = new_sparse(v->name, text);
        return;
    }
    if (!strchr(text, ':')) {
        v->number = strtod(text, NULL);
        return;
    }
    array a = parse_array(text, given.type);
    for (int axis = 0; axis < a.rank; axis++)
        longest_extent = a.shape[axis] > longest_extent ? a.shape[axis] : longest_extent;

    if (strcmp(v->name, "host") == 0) {
        given.host = a.data;
        given.bytes = bytes_in(&a);
        v->tensor = tdm_wrap(given.cpu, "host", a.data, a.type, a.rank, a.shape, NULL);
    } else {
        v->tensor = new_tensor(v->name, &a);
        tdm_write(v->tensor, a.data, bytes_in(&a));
        free(a.data);
    }
}

/* The variables point into `fields`. */
static void take_fields(char *fields)
{
    variable_count = 0;
    longest_extent = 0;
    for (char *name; (name = strsep(&fields, "\t"));) {
        char *mark = name + strcspn(name, "=>");
        bool is_output = *mark == '>';
        *mark = '\0';
        if (is_output)
            named(name)->expected = mark + 1;
        else
            take_input(named(name), mark + 1);
    }
}

/* ---- Outputs ---- */

/* Inputs are about 1 in size, and a result is a few steps or a sum along some axes. A sample gives
 * its `accuracy` if its expected values are rougher than that. */
static bool is_close(double seen, double expected, tdm_dtype type)
{
    if (is_integer_type(type) || !isfinite(expected))
        return seen == expected || (isnan(seen) && isnan(expected));
    double roundings = 4.0 * (double)(longest_extent + 4);
    double share = fmax(roundings * epsilon_of(type), real("accuracy"));
    return fabs(seen - expected) <= share * fmax(fabs(expected), 1);
}

static bool holds(const char *name, tdm_tensor t, const array *expected, FILE *why)
{
    if (t.type != expected->type || t.rank != expected->rank ||
        memcmp(t.shape, expected->shape, t.rank * sizeof *t.shape) != 0) {
        fprintf(why, "%s is not ", name);
        print_shape(why, expected);
        return false;
    }

    double *seen = read_doubles(t);
    int64_t i = 0;
    while (i < expected->count && is_close(seen[i], load_real(expected->data, t.type, i), t.type))
        i++;
    if (i < expected->count) {
        fprintf(why, "in %s, %s", tdm_dtype_name(t.type), name);
        print_position(why, expected, i);
        fprintf(why, " is %.17g, not ", seen[i]);
        print_element(why, expected, i);
    }
    free(seen);
    return i == expected->count;
}

/* The values of stored rows or columns are a matrix, with any strides. */
static tdm_tensor flattened(tdm_tensor t)
{
    tdm_tensor packed = tdm_zeros(tdm_context_of(t), t.type, t.rank, t.shape);
    assert_ok(tdm_copy(packed, t));
    return tdm_reshape(packed, 1, (int64_t[]){tdm_count(t)});
}

static bool has_entries(const variable *v, const sparse_arrays *expected, FILE *why)
{
    tdm_sparse s = v->sparse;
    tdm_context *ctx = context_for(v->name);
    tdm_tensor values = tdm_sparse_values(s);
    if (tdm_context_of(values) != ctx) {
        fprintf(why, "%s is invalid, or in the wrong context", v->name);
        return false;
    }
    if (s.format != expected->format || memcmp(s.shape, expected->shape, sizeof s.shape) != 0 ||
        s.entries != expected->values.count) {
        fprintf(why, "%s is %s %" PRId64 "x%" PRId64 " with %" PRId64 " entries, not %.40s",
                v->name, format_name(s.format), s.shape[0], s.shape[1], s.entries, v->expected);
        return false;
    }

    tdm_tensor rows = tdm_zeros(ctx, TDM_I64, values.rank, values.shape);
    tdm_tensor cols = tdm_zeros_like(rows);
    assert_ok(tdm_sparse_coordinates(rows, cols, s));
    bool ok = holds("row", flattened(rows), &expected->rows, why) &&
              holds("column", flattened(cols), &expected->cols, why) &&
              holds("value", flattened(values), &expected->values, why);
    if (!ok)
        fprintf(why, ", among the entries of %s", v->name);
    return ok;
}

static bool is_as_expected(const variable *v, FILE *why)
{
    if (strcmp(v->name, "path") == 0)
        return sample_file_holds(v->expected, why);
    if (is_sparse_text(v->expected)) {
        sparse_arrays expected = parse_sparse(v->expected, given.type);
        bool ok = has_entries(v, &expected, why);
        free_sparse_arrays(&expected);
        return ok;
    }
    if (!strchr(v->expected, ':')) {
        bool close = is_close(v->number, strtod(v->expected, NULL), given.type);
        if (!close)
            fprintf(why, "%s is %.17g, not %s", v->name, v->number, v->expected);
        return close;
    }
    array expected = parse_array(v->expected, given.type);
    bool ok = holds(v->name, v->tensor, &expected, why);
    free(expected.data);
    return ok;
}

/* ---- The run ---- */

static bool a_call_failed;

static void note_failure(tdm_status status, const char *message, void *why)
{
    (void)status;
    fprintf(why, "%s. ", message);
    a_call_failed = true;
}

static void watch_calls(tdm_error_handler *handler, FILE *why)
{
    tdm_set_error_handler(given.ctx, handler, why);
    tdm_set_error_handler(given.cpu, handler, why);
}

bool gives_expected_outputs(const porting_recipe *chosen, const char *sample, tdm_dtype type,
                            FILE *why)
{
    given = (struct surroundings){.ctx = tested, .cpu = reference, .type = type};
    a_call_failed = false;
    watch_calls(note_failure, why);
    char *fields = checked(strdup(strchr(sample, '\t') + 1));
    take_fields(fields);
    chosen->run();
    tdm_sync(tested);
    watch_calls(NULL, NULL);

    bool ok = !a_call_failed;
    int outputs = 0;
    for (int i = 0; i < variable_count && ok; i++) {
        if (variables[i].expected) {
            ok = is_as_expected(&variables[i], why);
            outputs++;
        }
    }
    if (given.path)
        remove(given.path);
    free(given.host);
    free(fields);
    return ok && outputs > 0;
}
