#include "tests/porting/sparse_text.h"

#include <stdlib.h>
#include <string.h>

#include "tests/harness.h"

static const char *const format_names[] = {
    [TDM_CSR] = "csr",
    [TDM_CSC] = "csc",
    [TDM_STORED_ROWS] = "rows",
    [TDM_STORED_COLUMNS] = "columns",
};

tdm_sparse_format parse_format(const char *text)
{
    for (tdm_sparse_format format = TDM_CSR; format <= TDM_STORED_COLUMNS; format++)
        if (strncmp(text, format_names[format], strlen(format_names[format])) == 0)
            return format;
    ck_abort_msg("no format in %.40s", text);
}

const char *format_name(tdm_sparse_format format)
{
    return format_names[format];
}

bool is_sparse_text(const char *text)
{
    return strchr(text, '|') != NULL;
}

/* Reads the vector after the bar at `*rest`, and moves on to its end. */
static array next_vector(char **rest, tdm_dtype real)
{
    if (**rest != '|')
        ck_abort_msg("a sparse matrix needs three vectors");
    size_t length = strcspn(*rest + 1, "|");
    char *text = checked(strndup(*rest + 1, length));
    array vector = parse_array(text, real);
    free(text);
    *rest += length + 1;
    return vector;
}

sparse_arrays parse_sparse(const char *text, tdm_dtype real)
{
    sparse_arrays s = {.format = parse_format(text)};
    char *rest = NULL;
    s.shape[0] = strtoll(text + strlen(format_name(s.format)), &rest, 10);
    s.shape[1] = strtoll(rest + 1, &rest, 10);
    s.rows = next_vector(&rest, real);
    s.cols = next_vector(&rest, real);
    s.values = next_vector(&rest, real);
    return s;
}

void free_sparse_arrays(sparse_arrays *s)
{
    free(s->rows.data);
    free(s->cols.data);
    free(s->values.data);
}
