#include "tests/training/problem.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backends/common/element.h"

/* Real inputs lie among NaN, which spoils whatever reads it. The rest lie among this. */
enum { GUARD_VALUE = 77 };

int count_parameters(const subject *s)
{
    int count = 0;
    while (count < MOST_PARAMETERS && s->parameters[count].name)
        count++;
    return count;
}

int count_outputs(const subject *s)
{
    int count = 0;
    while (s->parameters[count].role == OUTPUT)
        count++;
    return count;
}

int count_forms(const subject *s)
{
    return s->forms > 0 ? s->forms : 1;
}

static role role_of(const problem *p, int which)
{
    return p->subject->parameters[which].role;
}

/* ---- Values ---- */

double between(double low, double high)
{
    return low + (high - low) * 0x1p-53 * (double)pick((int64_t)1 << 53);
}

double draw_nan(const problem *p, int64_t element)
{
    (void)p, (void)element;
    return NAN;
}

double draw_real(const problem *p, int64_t element)
{
    (void)p, (void)element;
    return between(-1, 1);
}

double draw_addend(const problem *p, int64_t element)
{
    return p->beta == 0 ? NAN : draw_real(p, element);
}

double draw_score(const problem *p, int64_t element)
{
    bool may_forbid = p->setup.flavour == INFINITIES && element % p->setup.size.n != 0;
    return may_forbid && pick(4) == 0 ? -INFINITY : between(-2, 2);
}

double draw_label(const problem *p, int64_t element)
{
    (void)element;
    int64_t n = p->setup.size.n;
    const int64_t bad[] = {n, -2, INT32_MAX};
    if (p->setup.flavour == BAD_LABELS && pick(4) == 0)
        return (double)PICK(bad);
    return n == 0 || pick(6) == 0 ? -1 : (double)pick(n);
}

int64_t label_at(const problem *p, int which, int64_t element)
{
    int64_t label = (int64_t)before(p, which)[element];
    return label >= 0 && label < p->setup.size.n ? label : -1;
}

void clear_output(problem *p, int which)
{
    memset(after(p, which), 0, bytes_in(&p->twins[which].after));
}

double kept_share(const problem *p, int which, int64_t element)
{
    return p->beta == 0 ? 0 : p->beta * before(p, which)[element];
}

void prepare_matrix(problem *p, tdm_sparse_format format, double low, double high)
{
    const extents size = p->setup.size;
    model m = empty_model(size.m, size.n, size.m * size.n);
    for (int64_t i = 0; i < size.m; i++)
        for (int64_t j = pick(3) == 0 ? size.n : 0; j < size.n; j++)
            if (pick(3) == 0)
                append(&m, i, j, pick(8) == 0 ? 0 : (float)between(low, high));
    p->matrix = upload(p->setup.type, format, m);
    p->entries = stored_as(format, m);
}

/* ---- Posing ---- */

static int64_t extent_named(const extents *size, int letter)
{
    switch (tolower(letter)) {
    case 'm': return size->m;
    case 'n': return size->n;
    case 'k': return size->k;
    default: return size->s;
    }
}

static array borrow_doubles(const char *shape, const extents *size, bool drops_axes)
{
    array a = {TDM_F64, .count = 1};
    for (const char *letter = shape; *letter; letter++) {
        int64_t extent = extent_named(size, *letter);
        if (extent != 1 || !drops_axes || !isupper(*letter))
            a.shape[a.rank++] = extent;
        a.count *= extent;
    }
    a.data = borrow(a.count, sizeof(double));
    return a;
}

static layout pick_layout(const problem *p, int which)
{
    /* Repeating a row of scores would forbid label 0 too. */
    bool may_repeat =
        role_of(p, which) != OUTPUT && p->setup.flavour != INFINITIES && p->setup.host == 0;
    return p->setup.packed ? PACKED : (layout)pick((may_repeat ? ONE_COLUMN : PERMUTED) + 1);
}

static void give_storage(problem *p, int which, int64_t room)
{
    static const tdm_dtype integer_types[] = {TDM_I32, TDM_I64};
    role kind = role_of(p, which);
    bool is_integer = kind == LABELS || kind == INTEGERS;

    twin *t = &p->twins[which];
    t->storage = own(tdm_vector(tested, is_integer ? PICK(integer_types) : p->setup.type, room));
    t->image = borrow(room, sizeof(double));
    for (int64_t i = 0; i < room; i++)
        t->image[i] = is_integer || kind == OUTPUT ? GUARD_VALUE : NAN;
}

static void lay_out(problem *p)
{
    int host = p->setup.host, lodger = p->setup.lodger;
    layout layouts[MOST_PARAMETERS] = {PACKED};
    for (int i = 0; i < p->count; i++)
        layouts[i] = pick_layout(p, i);
    if (!p->setup.lodger_shifts)
        layouts[lodger] = layouts[host];

    int64_t extra = host ? room_for(&p->twins[lodger].before, layouts[lodger]) : 0;
    for (int i = 0; i < p->count; i++)
        give_storage(p, i, room_for(&p->twins[i].before, layouts[i]) + (i == host ? extra : 0));
    p->twins[lodger].storage = p->twins[host].storage;
    p->twins[lodger].image = p->twins[host].image;

    for (int i = 0; i < p->count; i++)
        p->views[i] = view_in(p->twins[i].storage, &p->twins[i].before, layouts[i]);
}

problem *pose(const subject *s, setup how)
{
    static const double alphas[] = {1, -0.75, 1.5}, betas[] = {0, 1, -0.5};
    begin_case("%s in %s, of %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64
               ", form %d, flavour %d, overlap %d %d %d",
               s->name, tdm_dtype_name(how.type), how.size.m, how.size.n, how.size.k, how.size.s,
               how.form, how.flavour, how.host, how.lodger, how.lodger_shifts);

    problem *p = borrow(1, sizeof *p);
    *p = (problem){s, how, count_parameters(s), .tolerance = 16 * epsilon_of(how.type)};
    p->alpha = PICK(alphas);
    p->beta = PICK(betas);
    bool drops_axes = pick(2);
    for (int i = 0; i < p->count; i++) {
        twin *t = &p->twins[i];
        t->before = t->after = borrow_doubles(s->parameters[i].shape, &how.size, drops_axes);
        t->after.data = borrow(t->after.count, sizeof(double));
        for (int64_t e = 0; e < t->before.count; e++)
            before(p, i)[e] = s->parameters[i].draw(p, e);
    }
    if (s->prepare)
        s->prepare(p);
    lay_out(p);
    send_operands(p);
    return p;
}

/* The twins then follow any rounding, broadcasting and overlap. */
static void read_images(problem *p)
{
    for (int i = 0; i < p->count; i++) {
        twin *t = &p->twins[i];
        read_through(&t->before, t->image, &p->views[i]);
        memcpy(t->after.data, t->before.data, bytes_in(&t->before));
    }
}

void send_operands(problem *p)
{
    for (int i = 0; i < p->count; i++) {
        twin *t = &p->twins[i];
        write_through(t->image, &p->views[i], &t->before);

        array stored = new_array(t->storage.type, 1, t->storage.shape);
        for (int64_t e = 0; e < stored.count; e++) {
            store_real(stored.data, stored.type, e, t->image[e]);
            t->image[e] = load_real(stored.data, stored.type, e);
        }
        tdm_status status = tdm_write(t->storage, stored.data, bytes_in(&stored));
        free(stored.data);
        require_ok(status);
    }
    read_images(p);
}

/* ---- Checking ---- */

static bool is_near(double seen, double expected, double tolerance)
{
    if (seen == expected || (isnan(seen) && isnan(expected)))
        return true;
    return isfinite(expected) && fabs(seen - expected) <= tolerance * (1 + fabs(expected));
}

/* Leaves what the output holds in its image. */
static void check_output(problem *p, int which, const double *stored)
{
    twin *t = &p->twins[which];
    const double *seen = t->before.data, *expected = t->after.data;
    read_through(&t->before, stored, &p->views[which]);
    for (int64_t e = 0; e < t->after.count; e++)
        require(is_near(seen[e], expected[e], p->tolerance),
                "element %" PRId64 " of %s is %.17g, not %.17g", e,
                p->subject->parameters[which].name, seen[e], expected[e]);
    write_through(t->image, &p->views[which], &t->before);
}

static void check_storage(problem *p, bool outputs_changed)
{
    for (int i = 0; i < p->count; i++) {
        const twin *t = &p->twins[i];
        double *stored = read_doubles(t->storage);
        if (outputs_changed && role_of(p, i) == OUTPUT)
            check_output(p, i, stored);
        for (int64_t e = 0; e < t->storage.shape[0]; e++)
            require(is_near(stored[e], t->image[e], 0), "the storage of %s changed at %" PRId64,
                    p->subject->parameters[i].name, e - p->views[i].offset);
        free(stored);
    }
    read_images(p);
}

void check_unchanged(problem *p)
{
    check_storage(p, false);
}

static bool has_bad_label(const problem *p)
{
    for (int i = 0; i < p->count; i++)
        for (int64_t e = 0; role_of(p, i) == LABELS && e < p->twins[i].before.count; e++)
            if ((double)label_at(p, i, e) != before(p, i)[e])
                return true;
    return false;
}

void check_outcome(problem *p)
{
    tdm_status status = tdm_sync(tested);
    if (has_bad_label(p))
        require(status == TDM_ERR_DATA && strstr(tdm_last_error(), p->subject->name),
                "a bad label is not reported");
    else
        require(status == TDM_OK, "%s", tdm_last_error());
    p->subject->model(p);
    check_storage(p, true);
}

void solve(problem *p)
{
    require_ok(p->subject->call(p, p->views));
    check_outcome(p);
}

/* ---- Finite differences ---- */

static double objective(problem *p, double *element, double step)
{
    double old = *element;
    *element += step;
    send_operands(p);
    *element = old;
    require_ok(p->subject->call(p, p->views));

    double *losses = read_doubles(p->views[0]);
    double sum = 0;
    for (int64_t i = 0; i < p->twins[0].after.count; i++)
        sum += losses[i];
    free(losses);
    return p->alpha * sum;
}

/* The step leaves both the truncation and the rounding of a difference near 1e-9. */
void check_slopes(problem *p, int which, tdm_tensor gradient)
{
    const double step = 1e-6;
    double *claimed = read_doubles(gradient);
    const char *name = p->subject->parameters[which].name;
    double size = 0;
    for (int64_t e = 0; e < p->twins[which].before.count; e++) {
        double *x = &before(p, which)[e];
        double slope = (objective(p, x, step) - objective(p, x, -step)) / (2 * step);
        require(is_near(claimed[e], slope, 1e-7),
                "the slope at element %" PRId64 " of %s is %.9g, but its gradient is %.9g", e, name,
                slope, claimed[e]);
        size += fabs(slope);
    }
    free(claimed);
    require(size > 0.1, "%s has no effect", name);
}

/* ---- Worked examples ---- */

tdm_tensor given(const char *text)
{
    return own(tensor_from(tested, text));
}

void check_values(const char *what, tdm_tensor t, const char *text)
{
    array wanted = parse_array(text, TDM_F64);
    require(wanted.count == tdm_count(t), "%s does not have the size of %s", what, text);
    double *seen = read_doubles(t);
    const double *expected = wanted.data;
    for (int e = 0; e < wanted.count; e++)
        require(matches(seen[e], expected[e], t.type), "element %d of %s is %.17g, not %.17g", e,
                what, seen[e], expected[e]);
    free(seen);
    free(wanted.data);
}
