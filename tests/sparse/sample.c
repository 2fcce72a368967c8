#include "tests/sparse/sample.h"

sample_size largest_samples;

/* Rows whose lengths go from `shortest` to `longest`, and round again. */
typedef struct run {
    int64_t rows, shortest, longest;
} run;

static const struct pattern {
    const char *name;
    sample_size size;
    bool all_zero;
    int64_t cols;
    run runs[5];
} patterns[] = {
    {"no entries", SMALL, .cols = 6, .runs = {{5, 0, 0}}},
    {"0 x n", SMALL, .cols = 4, .runs = {{0, 0, 0}}},
    {"m x 0", SMALL, .cols = 0, .runs = {{4, 0, 0}}},
    {"1 x 1", SMALL, .cols = 1, .runs = {{1, 1, 1}}},
    {"1 x n", SMALL, .cols = 70, .runs = {{1, 33, 33}}},
    {"m x 1", SMALL, .cols = 1, .runs = {{70, 0, 1}}},
    {"full", SMALL, .cols = 7, .runs = {{6, 7, 7}}},
    {"only zeros", SMALL, .cols = 5, .runs = {{5, 0, 2}}, .all_zero = true},
    {"empty rows", SMALL, .cols = 13, .runs = {{2, 0, 0}, {9, 0, 3}, {2, 0, 0}}},
    {"half in the first row", SMALL, .cols = 31, .runs = {{1, 24, 24}, {12, 1, 3}}},
    {"half in a middle row", SMALL, .cols = 31, .runs = {{6, 1, 3}, {1, 24, 24}, {6, 1, 3}}},
    {"half in the last row", SMALL, .cols = 31, .runs = {{12, 1, 3}, {1, 24, 24}}},
    {"2^40 columns", SMALL, .cols = (int64_t)1 << 40, .runs = {{5, 0, 3}, {1, 20, 20}}},
    {"2^60 + 1 columns", SMALL, .cols = ((int64_t)1 << 60) + 1, .runs = {{3, 4, 6}}},
    {"rows of 0 to 130", MEDIUM, .cols = 140, .runs = {{131, 0, 130}}},
    {"rows around 1250", MEDIUM, .cols = 1300,
     .runs = {{3, 1215, 1217}, {2, 0, 1}, {3, 1279, 1281}}},
    {"thousands of empty rows", MEDIUM, .cols = 3,
     .runs = {{2100, 0, 0}, {70, 1, 3}, {2500, 0, 0}, {70, 0, 2}, {2100, 0, 0}}},
    {"10^5 in a middle row", LARGE, .cols = 140000,
     .runs = {{4500, 0, 30}, {1, 135000, 135000}, {4500, 0, 30}}},
    {"10^5 in the first row", ALL_LARGE, .cols = 70000, .runs = {{1, 66000, 66000}, {2000, 0, 66}}},
    {"10^5 in the last row", ALL_LARGE, .cols = 70000, .runs = {{2000, 0, 66}, {1, 66000, 66000}}},
    {"6000 in a middle row", ALL_LARGE, .cols = 6100,
     .runs = {{300, 0, 20}, {1, 6000, 6000}, {300, 0, 20}}},
    {"rows of 1215 to 1281", ALL_LARGE, .cols = 1300, .runs = {{67, 1215, 1281}}},
};

/* A larger pattern takes only the first few, so those are a fair mix. */
static const struct variant {
    tdm_sparse_format format;
    tdm_dtype type;
    bool transposed;
} variants[] = {
    {TDM_CSR, TDM_F32, false},         {TDM_CSC, TDM_F64, false},
    {TDM_CSR, TDM_F64, true},          {TDM_CSC, TDM_F32, true},
    {TDM_STORED_ROWS, TDM_F32, false}, {TDM_STORED_COLUMNS, TDM_F64, true},
    {TDM_STORED_ROWS, TDM_F64, true},  {TDM_STORED_COLUMNS, TDM_F32, false},
    {TDM_CSR, TDM_F64, false},         {TDM_CSC, TDM_F32, false},
    {TDM_CSR, TDM_F32, true},          {TDM_CSC, TDM_F64, true},
    {TDM_STORED_ROWS, TDM_F64, false}, {TDM_STORED_COLUMNS, TDM_F32, true},
    {TDM_STORED_ROWS, TDM_F32, true},  {TDM_STORED_COLUMNS, TDM_F64, false},
};

static int variant_count(const sample *t, sample_size size)
{
    return size == SMALL ? LENGTH_OF(variants) : size == MEDIUM ? 6 : t->up_to == LARGE ? 1 : 2;
}

bool is_vast(int64_t extent)
{
    return extent > INT32_MAX;
}

bool fits_densely(const int64_t *shape)
{
    return !is_vast(shape[0]) && !is_vast(shape[1]) && shape[0] * shape[1] <= 50000;
}

bool suits(tdm_sparse_format format, const int64_t *shape)
{
    bool many_lines = is_vast(shape[line_axis(format)]);
    return stores_whole_lines(format) ? many_lines || fits_densely(shape) : !many_lines;
}

tdm_sparse_format pick_format(const int64_t *shape)
{
    for (;;) {
        tdm_sparse_format format = (tdm_sparse_format)(TDM_CSR + pick(4));
        if (suits(format, shape))
            return format;
    }
}

static int64_t length_of_row(const run *r, int64_t i)
{
    return r->shortest + i % (r->longest - r->shortest + 1);
}

/* A row of n entries has one in each of n equal stretches. Odd rows reach the last column. */
static void append_row(model *m, int64_t row, int64_t length, tdm_dtype type, bool all_zero)
{
    int64_t cols = m->shape[1];
    for (int64_t k = 0, start = 0; k < length; k++) {
        int64_t width = cols / length + (k < cols % length);
        int64_t col = row % 2 && k == length - 1 ? cols - 1 : start + pick(width);
        append(m, row, col, all_zero ? 0 : pick_value(type));
        start += width;
    }
}

static model model_of(const struct pattern *p, const int64_t *shape, tdm_dtype type)
{
    int64_t room = 0;
    for (int r = 0; r < LENGTH_OF(p->runs); r++)
        room += p->runs[r].rows * p->runs[r].longest;

    model m = empty_model(shape[0], shape[1], room);
    for (int r = 0, row = 0; r < LENGTH_OF(p->runs); r++)
        for (int64_t i = 0; i < p->runs[r].rows; i++)
            append_row(&m, row++, length_of_row(&p->runs[r], i), type, p->all_zero);
    return m;
}

bool next_sample(sample *t)
{
    static const char *const formats[] = {"", "CSR", "CSC", "stored rows", "stored columns"};
    if (t->round > 0)
        end_case();

    while (t->round < LENGTH_OF(patterns) * LENGTH_OF(variants)) {
        const struct pattern *p = &patterns[t->round / LENGTH_OF(variants)];
        const struct variant *v = &variants[t->round++ % LENGTH_OF(variants)];
        int64_t shape[] = {0, p->cols};
        for (int r = 0; r < LENGTH_OF(p->runs); r++)
            shape[0] += p->runs[r].rows;
        if (p->size > t->up_to || p->size > largest_samples ||
            v - variants >= variant_count(t, p->size) || !suits(v->format, shape))
            continue;

        begin_case("%s, %s, %s%s", p->name, tdm_dtype_name(v->type), formats[v->format],
                   v->transposed ? ", transposed" : "");
        if (t->every_digit)
            use_every_digit();
        t->size = p->size;
        t->leads = v - variants < 2;
        t->m = model_of(p, shape, v->type);
        t->s = upload(v->type, v->format, t->m);
        t->m = stored_as(v->format, t->m);
        if (v->transposed) {
            t->s = tdm_sparse_transpose(t->s);
            t->m = transposed(t->m);
        }
        return true;
    }
    return false;
}

model random_model(tdm_dtype type, int64_t rows, int64_t cols, int64_t count)
{
    model m = empty_model(rows, cols, count);
    while (rows > 0 && cols > 0 && m.count < count) {
        int64_t row = pick(rows);
        append(&m, row, pick(cols), 0);
    }
    m = settled(m);
    for (int64_t e = 0; e < m.count; e++)
        m.entries[e].value = pick_value(type);
    return m;
}

tdm_sparse upload_any(tdm_dtype type, model *m)
{
    tdm_sparse s = upload(type, pick_format(m->shape), *m);
    *m = stored_as(s.format, *m);
    return s;
}

model relative_of(const sample *t)
{
    model others = random_model(t->s.type, t->m.shape[0], t->m.shape[1], 3 + t->m.count / 16);
    model m = empty_model(t->m.shape[0], t->m.shape[1], t->m.count + others.count);
    for (const entry *e = t->m.entries; e < t->m.entries + t->m.count; e++)
        if (pick(2))
            append(&m, e->at[0], e->at[1], pick_value(t->s.type));
    for (int64_t e = 0; e < others.count; e++)
        m.entries[m.count++] = others.entries[e];
    return settled(m);
}

dense broadcast_input(const sample *t, tdm_dtype type)
{
    int64_t shape[2];
    for (int axis = 0; axis < 2; axis++)
        shape[axis] = is_vast(t->m.shape[axis]) || pick(3) == 0 ? 1 : t->m.shape[axis];
    if (!fits_densely(shape))
        shape[pick(2)] = 1;
    return input(type, shape[0], shape[1]);
}

scaling pick_scaling(const sample *t)
{
    /* The signs agree, so that positive values never cancel. */
    static const scaling scalings[] = {{1, 0}, {1, 1}, {-2, -0.5}, {0.5, 0},
                                       {3, 1}, {0, 2}, {0, 1},     {0, 0}};

    /* The last three would waste a larger sample. */
    return scalings[pick(LENGTH_OF(scalings) - (t->size == SMALL ? 0 : 3))];
}
