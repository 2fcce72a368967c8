#include "plugins/common/census.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "plugins/common/mirror.h"
#include "plugins/common/record.h"

static int compare_ids(const void *left, const void *right)
{
    uint64_t x = *(const uint64_t *)left, y = *(const uint64_t *)right;
    return (x > y) - (x < y);
}

tdm_status census_add(census *c, const tdm_origin *origin, uint64_t id, const tdm_operand *values)
{
    size_t label_size = strlen(origin->label) + 1;
    resident *r = malloc(sizeof *r + label_size);
    if (r)
        *r = (resident){id, c->births + 1, *values, c->newest, NULL, origin->function};
    if (!r || !tsearch(r, &c->index, compare_ids)) {
        free(r);
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    }
    memcpy(r->label, origin->label, label_size);
    *(c->newest ? &c->newest->newer : &c->oldest) = r;
    c->newest = r;
    c->births++;
    return TDM_OK;
}

resident *census_find(const census *c, uint64_t id)
{
    resident **found = tfind(&id, &c->index, compare_ids);
    return found ? *found : NULL;
}

void census_remove(census *c, resident *r)
{
    if (!r)
        return;
    tdelete(r, &c->index, compare_ids);
    *(r->older ? &r->older->newer : &c->oldest) = r->newer;
    *(r->newer ? &r->newer->older : &c->newest) = r->older;
    free(r);
}

bool census_holds(const census *c, const char *address)
{
    const stretch byte = {(uintptr_t)address, (uintptr_t)address + 1};
    const resident *r = c->newest;
    while (r && !stretches_meet(stretch_of(&r->values), byte))
        r = r->older;
    return r != NULL;
}

void census_free(census *c)
{
    tdestroy(c->index, free);
}

void say_resident(text *t, const resident *r)
{
    say(t, "tensor %" PRIu64 " (", r->number);
    say_shape(t, &r->values);
    say(t, ", from ");
    say_origin(t, r->function, r->label);
    say(t, ")");
}

static bool locate(const tdm_operand *x, const char *address, int64_t *position)
{
    uintptr_t number = ((uintptr_t)address - (uintptr_t)x->data) / tdm_dtype_size(x->type);
    if (number >= (uintptr_t)count_elements(x))
        return false;
    find_position(x, (int64_t)number, position);
    return address_in(x, position) == address;
}

void say_whereabouts(text *t, const char *before, const census *c, const char *address)
{
    int64_t position[TDM_MAX_RANK];
    const resident *r = c->oldest;
    while (r && !locate(&r->values, address, position))
        r = r->newer;
    if (!r)
        return;
    say(t, "%s[", before);
    say_list(t, position, r->values.rank, ", ");
    say(t, "] of ");
    say_resident(t, r);
}
