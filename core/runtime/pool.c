#include "core/runtime/pool.h"

#include <stdlib.h>

enum {
    LEAST_STEP = 256,
    GREATEST_STEP = 2 << 20, /* so that rounding cannot cost a huge tensor its place */
    IDLE_ALLOWANCE = 64 << 20,
};

/* The width of a class: an eighth of the power of two at or below `bytes`. */
static size_t class_width(size_t bytes)
{
    return ((size_t)1 << (63 - __builtin_clzll(bytes))) / CLASSES_PER_DOUBLING;
}

static size_t class_of(size_t bytes)
{
    size_t width = class_width(bytes);
    return (size_t)__builtin_ctzll(width) * CLASSES_PER_DOUBLING + bytes / width;
}

static size_t round_up(size_t bytes)
{
    if (bytes <= LEAST_STEP)
        return LEAST_STEP;

    size_t step = class_width(bytes);
    step = step < LEAST_STEP ? LEAST_STEP : step > GREATEST_STEP ? GREATEST_STEP : step;
    return (bytes + step - 1) / step * step;
}

/* Takes a block that is large enough, and at most about twice that. */
static block *take_idle(pool *p, size_t bytes)
{
    size_t first = class_of(bytes);
    for (size_t bin = first; bin <= first + CLASSES_PER_DOUBLING; bin++) {
        for (block **link = &p->idle[bin]; *link; link = &(*link)->next) {
            block *found = *link;
            if (found->bytes >= bytes) {
                *link = found->next;
                p->idle_bytes -= found->bytes;
                return found;
            }
        }
    }
    return NULL;
}

static block *take_reserved(block **reserve, size_t bytes)
{
    block **link = reserve;
    while (*link && ((*link)->bytes < bytes || (*link)->bytes / 2 > bytes))
        link = &(*link)->next;
    block *found = *link;
    if (found)
        *link = found->next;
    return found;
}

static block *take_new(pool *p, tdm_layer *source, size_t bytes, tdm_status *status)
{
    block *fresh = malloc(sizeof *fresh);
    if (!fresh) {
        *status = tdm_fail(TDM_ERR_MEMORY, "out of host memory");
        return NULL;
    }

    /* A host that overcommits never says no, so sizes that keep changing must not pile up. */
    if (p->idle_bytes > IDLE_ALLOWANCE + 2 * p->peak_busy_bytes)
        pool_trim(p, source);

    fresh->bytes = bytes;
    *status = tdm_layer_allocate(source, bytes, &fresh->memory);
    if (*status == TDM_ERR_MEMORY && p->idle_bytes > 0) {
        pool_trim(p, source);
        *status = tdm_layer_allocate(source, bytes, &fresh->memory);
    }
    if (*status == TDM_OK) {
        p->allocations++;
        return fresh;
    }

    if (*status == TDM_ERR_MEMORY)
        tdm_fail(*status, "out of memory for %zu bytes, with %zu in use", bytes, p->busy_bytes);
    free(fresh);
    return NULL;
}

tdm_status pool_take(pool *p, tdm_layer *source, size_t bytes, block **taken)
{
    tdm_status status = TDM_OK;
    bytes = round_up(bytes);
    *taken = p->reserve ? take_reserved(p->reserve, bytes) : NULL;
    if (*taken)
        return TDM_OK;

    *taken = take_idle(p, bytes);
    if (!*taken)
        *taken = take_new(p, source, bytes, &status);
    if (!*taken)
        return status;

    p->busy_bytes += (*taken)->bytes;
    if (p->busy_bytes > p->peak_busy_bytes)
        p->peak_busy_bytes = p->busy_bytes;
    return TDM_OK;
}

void pool_give(pool *p, block *given)
{
    block **list = p->reserve ? p->reserve : &p->idle[class_of(given->bytes)];
    given->next = *list;
    *list = given;
    if (!p->reserve) {
        p->busy_bytes -= given->bytes;
        p->idle_bytes += given->bytes;
    }
}

void pool_give_all(pool *p, block **list)
{
    while (*list) {
        block *first = *list;
        *list = first->next;
        pool_give(p, first);
    }
}

void pool_trim(pool *p, tdm_layer *source)
{
    for (size_t bin = 0; bin < POOL_CLASSES; bin++) {
        while (p->idle[bin]) {
            block *idle = p->idle[bin];
            p->idle[bin] = idle->next;
            tdm_layer_release(source, idle->memory);
            free(idle);
        }
    }
    p->idle_bytes = 0;
}
