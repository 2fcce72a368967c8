/* TDM_COMPARE_ROUNDED: a few roundings, at the size of the result and of the attributes. */
#include "plugins/common/precision.h"
#include "plugins/crosscheck/compare.h"

/* A normal value needs the most: the rounding of its angle, up to 7 units, is multiplied by a
 * radius of up to 9, on each of the two back ends. */
static double rounded_tolerance(void *state, const difference *d)
{
    const double roundings = 128;
    const trial *t = state;
    precision p = precision_of(t->operands[d->output]->twin.type);
    return roundings * (p.roundoff * result_size(t, d) + p.roundoff * attribute_size(t) + p.least);
}

verdict compare_rounded(trial *t)
{
    return judge(t, rounded_tolerance, t);
}
