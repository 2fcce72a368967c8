#include "tools/comparison.h"

#include <inttypes.h>
#include <string.h>

#include "backends/common/element.h"
#include "tools/elements.h"

typedef struct differences {
    int64_t count;

    /* Of the worst: the first of those furthest beyond their tolerance. */
    int64_t position;
    number x, y, excess;
} differences;

/* Positive if the two are not close. */
static number excess_of(number x, number y, closeness rule)
{
    if (x == y || (isnan(x) && isnan(y)))
        return 0;
    if (!isfinite(x) || !isfinite(y))
        return INFINITY;
    return fabsl(x - y) - (rule.absolute + rule.relative * fabsl(y));
}

static element peek(const elements *e, int64_t i)
{
    return i < e->count ? element_at(e, i) : (element){.position = INT64_MAX};
}

/* Walks the positions that either stores. */
static differences find_differences(const elements *a, const elements *b, closeness rule)
{
    differences d = {0};
    for (int64_t i = 0, j = 0; i < a->count || j < b->count;) {
        element from_a = peek(a, i), from_b = peek(b, j);
        bool in_a = from_a.position <= from_b.position, in_b = from_b.position <= from_a.position;
        number x = in_a ? from_a.value : 0, y = in_b ? from_b.value : 0;
        i += in_a;
        j += in_b;

        number excess = excess_of(x, y, rule);
        d.count += excess > 0;
        if (excess > d.excess)
            d = (differences){d.count, in_a ? from_a.position : from_b.position, x, y, excess};
    }
    return d;
}

static void print_key(const char *key)
{
    if (key) {
        put_safely(key, stdout);
        fputs(": ", stdout);
    }
}

/* The float nearest 0.1 must not look like the double. */
static tdm_dtype type_to_show(tdm_dtype own, tdm_dtype other)
{
    return own == other || is_integer_type(own) ? own : TDM_F64;
}

static void print_differences(const differences *d, const outline *a, const outline *b)
{
    int64_t total = 1;
    for (int axis = 0; axis < a->rank; axis++)
        total *= a->shape[axis];

    printf("%" PRId64 " of %" PRId64 " elements differ; the worst is ", d->count, total);
    print_indices(a, d->position);
    fputs(": ", stdout);
    print_number(d->x, type_to_show(a->type, b->type));
    fputs(" and ", stdout);
    print_number(d->y, type_to_show(b->type, a->type));
    if (a->type != b->type)
        printf(" (%s and %s)", tdm_dtype_name(a->type), tdm_dtype_name(b->type));
    putchar('\n');
}

static verdict compare_shapes(const char *key, outline a, outline b)
{
    if (a.rank == b.rank && memcmp(a.shape, b.shape, a.rank * sizeof *a.shape) == 0)
        return FINE;
    print_key(key);
    fputs("the shapes differ: ", stdout);
    print_extents(&a);
    fputs(" and ", stdout);
    print_extents(&b);
    putchar('\n');
    return FAILED;
}

static verdict compare_values(const char *key, const elements *a, const elements *b, closeness rule)
{
    differences d = find_differences(a, b, rule);
    if (d.count == 0)
        return FINE;
    print_key(key);
    print_differences(&d, &a->outline, &b->outline);
    return FAILED;
}

verdict compare_objects(const char *key, const tdm_object *a, const tdm_object *b, closeness rule)
{
    if (compare_shapes(key, outline_of(a), outline_of(b)) != FINE)
        return FAILED;

    elements of_a = {0}, of_b = {0};
    verdict result = fetch_elements(&of_a, a) && fetch_elements(&of_b, b)
                         ? compare_values(key, &of_a, &of_b, rule)
                         : TROUBLE;
    free_elements(&of_b);
    free_elements(&of_a);
    return result;
}
