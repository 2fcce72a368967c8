#include "tests/sparse/model.h"

#include <string.h>

#include "tests/common/case.h"

model empty_model(int64_t rows, int64_t cols, int64_t room)
{
    return (model){{rows, cols}, 0, borrow(room, sizeof(entry))};
}

void append(model *m, int64_t row, int64_t col, double value)
{
    m->entries[m->count++] = (entry){{row, col}, value};
}

static inline bool precedes(const entry *a, const entry *b)
{
    return a->at[0] != b->at[0] ? a->at[0] < b->at[0] : a->at[1] < b->at[1];
}

/* Most lists here are nearly sorted, and qsort() would take most of the suite's time. */
static void merge_sort(entry *list, int64_t count, entry *spare)
{
    int64_t half = count / 2;
    if (half == 0)
        return;
    merge_sort(list, half, spare);
    merge_sort(list + half, count - half, spare);
    if (!precedes(&list[half], &list[half - 1]))
        return;

    memcpy(spare, list, half * sizeof *list);
    for (int64_t i = 0, j = half, k = 0; i < half; k++)
        list[k] = j < count && precedes(&list[j], &spare[i]) ? list[j++] : spare[i++];
}

model settled(model m)
{
    merge_sort(m.entries, m.count, borrow(m.count / 2, sizeof(entry)));
    int64_t kept = 0;
    for (int64_t e = 0; e < m.count; e++) {
        if (kept > 0 && !precedes(&m.entries[kept - 1], &m.entries[e]))
            m.entries[kept - 1].value += m.entries[e].value;
        else
            m.entries[kept++] = m.entries[e];
    }
    m.count = kept;
    return m;
}

/* The first entry at or after a position. */
static int64_t seek(model m, int64_t row, int64_t col)
{
    entry key = {{row, col}, 0};
    int64_t low = 0;
    for (int64_t high = m.count; low < high;) {
        int64_t middle = (low + high) / 2;
        if (precedes(&m.entries[middle], &key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const entry *find(model m, int64_t row, int64_t col)
{
    const entry *e = m.entries + seek(m, row, col);
    return e < m.entries + m.count && e->at[0] == row && e->at[1] == col ? e : NULL;
}

double value_at(model m, int64_t row, int64_t col)
{
    const entry *e = find(m, row, col);
    return e ? e->value : 0;
}

int line_axis(tdm_sparse_format format)
{
    return format == TDM_CSC || format == TDM_STORED_COLUMNS;
}

bool stores_whole_lines(tdm_sparse_format format)
{
    return format == TDM_STORED_ROWS || format == TDM_STORED_COLUMNS;
}

model stored_as(tdm_sparse_format format, model m)
{
    if (!stores_whole_lines(format))
        return m;

    int axis = line_axis(format);
    model lines = empty_model(m.shape[axis], 1, m.count);
    for (int64_t e = 0; e < m.count; e++)
        append(&lines, m.entries[e].at[axis], 0, 0);
    lines = settled(lines);

    int64_t rows = axis == 0 ? lines.count : m.shape[0];
    int64_t cols = axis == 1 ? lines.count : m.shape[1];
    if (rows * cols == m.count)
        return m;

    model full = empty_model(m.shape[0], m.shape[1], rows * cols);
    for (int64_t i = 0; i < rows * cols; i++) {
        int64_t at[] = {i / cols, i % cols};
        at[axis] = lines.entries[at[axis]].at[0];
        append(&full, at[0], at[1], value_at(m, at[0], at[1]));
    }
    return full;
}

model transposed(model m)
{
    model t = empty_model(m.shape[1], m.shape[0], m.count);
    for (const entry *e = m.entries; e < m.entries + m.count; e++)
        append(&t, e->at[1], e->at[0], e->value);
    return settled(t);
}

model pruned(model m)
{
    model p = empty_model(m.shape[0], m.shape[1], m.count + 1);
    for (const entry *e = m.entries; e < m.entries + m.count; e++)
        if (e->value != 0)
            append(&p, e->at[0], e->at[1], e->value);
    return p;
}

model product_of(model a, model b)
{
    int64_t terms = 0;
    for (const entry *e = a.entries; e < a.entries + a.count; e++)
        terms += seek(b, e->at[1] + 1, 0) - seek(b, e->at[1], 0);

    model p = empty_model(a.shape[0], b.shape[1], terms);
    for (const entry *e = a.entries; e < a.entries + a.count; e++)
        for (int64_t f = seek(b, e->at[1], 0); f < b.count && b.entries[f].at[0] == e->at[1]; f++)
            append(&p, e->at[0], b.entries[f].at[1], e->value * b.entries[f].value);
    return settled(p);
}
