/* The values of operands. They are edited on the host, which costs a GPU no kernel. */
#include "backends/common/element.h"
#include "tests/differential/pool.h"

enum { MOST_ENTRIES = 6000 };

static double get(const view *v, int64_t position)
{
    return load_real(v->store->values, v->tensor.type, place_of(&v->tensor, position));
}

static void set(const view *v, int64_t position, double value)
{
    store_real(v->store->values, v->tensor.type, place_of(&v->tensor, position), value);
    v->store->edited = true;
}

static double special_value(dice *d)
{
    static const double specials[] = {NAN,  NAN,   INFINITY, -INFINITY, -INFINITY, -0.0,  0,
                                      3e38, -1e30, 1e-40,    1e300,     1e-310,    65504, 0x1p31};
    return ONE_OF(d, specials);
}

typedef enum style { TIED, WIDE, PLAIN } style;

static style random_style(dice *d)
{
    return one_in(d, 3) ? (style)below(d, PLAIN) : PLAIN;
}

static double ordinary_value(dice *d, style kind)
{
    double x = between(d, -3, 3);
    if (kind == WIDE)
        return ldexp(x, (int)below(d, 25) - 12);
    return kind == TIED ? round(x) : x;
}

void renew_values(view v, dice *d)
{
    int64_t count = tdm_count(v.tensor);
    style kind = random_style(d);
    double scale = is_integer_type(v.tensor.type) ? 20 : 1;
    for (int64_t i = 0; i < count; i++) {
        double value = scale * ordinary_value(d, kind);
        set(&v, i, v.tensor.type == TDM_U8 ? fabs(value) : value);
    }
}

census take_census(const tdm_tensor *t, const void *store_values)
{
    census c = {0};
    for (int64_t i = 0, count = tdm_count(*t); i < count; i++) {
        double value = load_real(store_values, t->type, place_of(t, i));
        ++*(isnan(value)   ? &c.nans
            : isinf(value) ? &c.infinities
            : value == 0   ? &c.zeros
                           : &c.ordinary);
    }
    return c;
}

void tend_values(view v, dice *d)
{
    census c = take_census(&v.tensor, v.store->values);
    bool has_decayed = c.nans + c.infinities > 0 || c.zeros > c.ordinary;
    if (has_decayed ? !one_in(d, 8) : one_in(d, 4))
        renew_values(v, d);

    int64_t count = tdm_count(v.tensor);
    for (bool more = count > 0 && one_in(d, 12); more; more = one_in(d, 2)) {
        int64_t position = below(d, count);
        set(&v, position, special_value(d));
    }
}

static bool is_exception(dice *d)
{
    return one_in(d, 12);
}

void make_positive(view v, dice *d)
{
    for (int64_t i = is_exception(d) ? 0 : tdm_count(v.tensor); i-- > 0;)
        set(&v, i, fabs(get(&v, i)));
}

/* Each element of the diagonal outweighs its row and its column. */
void make_definite(view v, dice *d)
{
    int64_t order = v.tensor.shape[v.tensor.rank - 1];
    int64_t count = is_exception(d) ? 0 : tdm_count(v.tensor);
    for (int64_t first = 0; first < count; first += order * order) {
        for (int64_t i = 0; i < order; i++) {
            double weight = between(d, 0.1, 1);
            for (int64_t k = 0; k < order; k++)
                weight +=
                    fabs(get(&v, first + i * order + k)) + fabs(get(&v, first + k * order + i));
            set(&v, first + i * order + i, weight);
        }
    }
}

void make_indices(view v, dice *d, int64_t extent, bool allows_none)
{
    int64_t count = tdm_count(v.tensor);
    int64_t reach = one_in(d, 4) ? 1 + below(d, extent) : extent;
    bool keeps = one_in(d, 3);
    for (int64_t i = 0; i < count; i++) {
        double index = (double)below(d, reach);
        if (allows_none && (extent == 0 || one_in(d, 16)))
            index = -1;
        if (!keeps || get(&v, i) < 0 || get(&v, i) >= (double)extent)
            set(&v, i, index);
    }

    const double bad[] = {(double)extent, (double)extent + 7, -2, 0x1p32, -0x1p63, 0x1p63};
    for (bool more = count > 0 && is_exception(d); more; more = one_in(d, 2)) {
        int64_t position = below(d, count);
        set(&v, position, ONE_OF(d, bad));
    }
}

void make_offsets(view v, dice *d, int64_t entries)
{
    int64_t count = is_exception(d) ? 0 : tdm_count(v.tensor);
    int64_t offset = 0;
    for (int64_t i = 0; i < count; i++) {
        set(&v, i, (double)(i == count - 1 ? entries : offset));
        offset += below(d, 1 + 2 * (entries - offset) / (count - i + 1));
    }
}

/* A power of a uniform value crowds the entries into the first rows. */
tdm_sparse random_sparse(tdm_context *ctx, dice *d, tdm_dtype type, int64_t rows, int64_t cols)
{
    static int32_t row_indices[MOST_ENTRIES];
    static int32_t col_indices[MOST_ENTRIES];
    static double values[MOST_ENTRIES];

    tdm_sparse_format format = TDM_CSR + (int)below(d, one_in(d, 2) ? 2 : 4);
    int64_t entries = below(d, 2 * rows * cols < MOST_ENTRIES ? 2 * rows * cols : MOST_ENTRIES);
    double crowding = one_in(d, 3) ? 6 : 1;
    style kind = random_style(d);
    int64_t special = one_in(d, 12) ? below(d, entries) : -1;
    for (int64_t e = 0; e < entries; e++) {
        row_indices[e] = (int32_t)((double)rows * pow(between(d, 0, 1), crowding));
        col_indices[e] = (int32_t)below(d, cols);
        store_real(values, type, e, e == special ? special_value(d) : ordinary_value(d, kind));
    }
    return tdm_sparse_from_coo(
        ctx, format, rows, cols, tdm_host_array(TDM_I32, entries, row_indices),
        tdm_host_array(TDM_I32, entries, col_indices), tdm_host_array(type, entries, values));
}
