#include "tests/common/case.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

typedef struct possession {
    struct possession *next;
    void *thing;
    void (*release)(void *thing);
    tdm_tensor tensor;
    tdm_sparse sparse;
} possession;

static struct state {
    char name[128];
    uint64_t seed;
    bool every_digit;
    double roundings;
    size_t used_before;
    possession *possessions;
} current;

static possession *new_possession(void)
{
    possession *p = checked(calloc(1, sizeof *p));
    p->next = current.possessions;
    return current.possessions = p;
}

void *own_until_end(void *thing, void (*release)(void *thing))
{
    possession *p = new_possession();
    p->release = release;
    return p->thing = thing;
}

void *borrow(int64_t count, size_t size)
{
    return own_until_end(checked(calloc(count + 1, size)), free);
}

tdm_tensor own(tdm_tensor t)
{
    return new_possession()->tensor = t;
}

tdm_sparse own_sparse(tdm_sparse s)
{
    return new_possession()->sparse = s;
}

void drop_case(void)
{
    while (current.possessions) {
        possession *p = current.possessions;
        current.possessions = p->next;
        if (tdm_valid(p->tensor))
            tdm_free(p->tensor);
        if (tdm_sparse_valid(p->sparse))
            tdm_sparse_free(p->sparse);
        if (p->release)
            p->release(p->thing);
        free(p);
    }
}

void begin_case(const char *format, ...)
{
    drop_case();
    current = (struct state){.used_before = memory_stats().used};

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current.name, sizeof current.name, format, arguments);
    va_end(arguments);
    for (const char *c = current.name; *c; c++)
        current.seed = current.seed * 131 + (uint64_t)*c;
}

void end_case(void)
{
    require_ok(tdm_sync(tested));
    drop_case();
    size_t used = memory_stats().used;
    require(used == current.used_before, "%zu bytes are in use, not %zu", used,
            current.used_before);
}

void fail_case(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ck_abort_msg("%s; in the case \"%s\"", message, current.name);
    abort();
}

int64_t pick(int64_t limit)
{
    /* Steele, Lea and Flood's SplitMix64. */
    uint64_t x = current.seed += 0x9E3779B97F4A7C15U;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return (int64_t)((x ^ x >> 31) % (uint64_t)limit);
}

void use_every_digit(void)
{
    current.every_digit = true;
}

double pick_value(tdm_dtype type)
{
    if (!current.every_digit)
        return (double)(pick(7) - 3);
    double value = 0.5 + 0x1p-53 * (double)pick((int64_t)1 << 53);
    return type == TDM_F32 ? (float)value : value;
}

void allow_roundings(double count)
{
    current.roundings = count;
}

bool matches(double seen, double expected, tdm_dtype type)
{
    if (seen == expected || (isnan(seen) && isnan(expected)))
        return true;
    return isfinite(expected) &&
           fabs(seen - expected) <= current.roundings * epsilon_of(type) * fabs(expected);
}
