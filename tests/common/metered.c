#include "tests/common/metered.h"

#include <limits.h>

static tdm_context *metered, *replaced;

meter *open_metered(const char *plugins)
{
    close_metered();
    assert_ok(tdm_open(&metered, tested_spec, plugins));
    replaced = tested;
    tested = metered;
    return tdm_outermost_layer(metered)->state;
}

void close_metered(void)
{
    drop_case();
    if (!metered)
        return;
    tdm_close(metered);
    metered = NULL;
    tested = replaced;
}

void limit_allocations(meter *m, int count)
{
    require_ok(tdm_trim(tested));
    m->most_allocations = m->allocations + count;
}

void lift_limit(meter *m)
{
    m->most_allocations = INT_MAX;
}
