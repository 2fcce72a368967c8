#include "tests/common/golden.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "backends/common/element.h"
#include "tests/common/tensors.h"

static char *read_source_file(const char *path)
{
    char whole_path[PATH_MAX];
    snprintf(whole_path, sizeof whole_path, "%s/%s", SOURCE_FOLDER, path);
    FILE *file = fopen(whole_path, "r");
    if (!file)
        ck_abort_msg("cannot open %s", whole_path);

    char *text = NULL;
    ssize_t length = getdelim(&text, &(size_t){0}, '\0', checked(file));
    fclose(file);
    ck_assert_msg(length > 0 && text[length - 1] == '\n', "%s is cut short", path);
    return text;
}

static const char *next_line(const char *line)
{
    return strchr(line, '\n') + 1;
}

static bool starts_with(const char *text, const char *word, char ending)
{
    return strncmp(text, word, strlen(word)) == 0 && text[strlen(word)] == ending;
}

bool next_golden(golden *g)
{
    bool is_first = !g->text;
    if (is_first)
        g->text = read_source_file(g->path);

    do {
        g->record = g->record ? next_line(g->record) : g->text;
        g->line++;
        if (starts_with(g->record, g->kind, '\n'))
            return true;
    } while (*g->record);

    free(g->text);
    ck_assert_msg(!is_first, "%s has no %s", g->path, g->kind);
    return false;
}

static const char *find_field(const golden *g, const char *field)
{
    for (const char *line = next_line(g->record); *line == ' '; line = next_line(line)) {
        const char *name = line + strspn(line, " ");
        if (starts_with(name, field, ' '))
            return name + strlen(field) + 1;
    }
    return NULL;
}

bool has_golden(const golden *g, const char *field)
{
    return find_field(g, field);
}

array golden_array(const golden *g, const char *field, tdm_dtype real)
{
    const char *value = find_field(g, field);
    if (!value)
        ck_abort_msg("%s:%d: no %s", g->path, g->line, field);

    char *text = checked(strndup(value, strcspn(value, "\n")));
    array a = parse_array(text, real);
    free(text);
    return a;
}

double golden_number(const golden *g, const char *field)
{
    array a = golden_array(g, field, TDM_F64);
    ck_assert_msg(a.count == 1, "%s:%d: %s is no number", g->path, g->line, field);
    double number = load_real(a.data, a.type, 0);
    free(a.data);
    return number;
}

tdm_tensor golden_tensor(const golden *g, const char *field, tdm_dtype real)
{
    array a = golden_array(g, field, real);
    tdm_tensor t = tdm_zeros(tested, a.type, a.rank, a.shape);
    assert_ok(tdm_write(t, a.data, bytes_in(&a)));
    free(a.data);
    return t;
}

static double greatest_finite(const array *a)
{
    double greatest = 0;
    for (int64_t i = 0; i < a->count; i++) {
        double size = fabs(load_real(a->data, a->type, i));
        greatest = isfinite(size) ? fmax(greatest, size) : greatest;
    }
    return greatest;
}

void assert_golden(const golden *g, const char *field, tdm_tensor seen, double roundings)
{
    array wanted = golden_array(g, field, TDM_F64);
    ck_assert_msg(seen.rank == wanted.rank &&
                      memcmp(seen.shape, wanted.shape, seen.rank * sizeof *seen.shape) == 0,
                  "%s:%d: %s has another shape", g->path, g->line, field);

    double epsilon = epsilon_of(seen.type);
    double tolerance = roundings * epsilon * greatest_finite(&wanted);
    double *values = read_doubles(seen);
    for (int i = 0; i < wanted.count; i++) {
        double x = values[i], y = load_real(wanted.data, wanted.type, i);
        if (!(x == y || (isnan(x) && isnan(y)) || fabs(x - y) <= tolerance))
            ck_abort_msg("%s:%d: in %s, element %d of %s is %.17g, not %.17g", g->path, g->line,
                         tdm_dtype_name(seen.type), i, field, x, y);
    }
    free(values);
    free(wanted.data);
}
