#include "plugins/crosscheck/report.h"

#include <inttypes.h>

static void say_worst(text *words, const trial *t, const difference *d)
{
    const mirror *m = t->operands[d->output];
    const outcome *o = &t->outcomes[d->output];
    int64_t position[TDM_MAX_RANK];
    mirror_position(m, d->place, position);

    say_position(words, t->call, d->output, position);
    say(words, " is ");
    say_element(words, o->first.data, m->twin.type, d->place);
    say(words, " on %s and ", backend_below(t->first)->name);
    say_element(words, o->second.data, m->remote_type, d->place);
    say(words, " on %s%s; tolerance ", backend_below(t->second)->name,
        t->is_widened ? " in f64" : "");
    say_real(words, d->tolerance, 3);
}

void say_mismatch(text *report, const trial *t, const verdict *v, const census *tensors)
{
    int64_t element_count = 0;
    for (int i = 0; i < t->call->output_count; i++)
        element_count += t->operands[i]->count;

    say(report, "tandem crosscheck: mismatch in ");
    say_call(report, t->call, t->first->origin->label);
    say_details(report, t->call, "\n  ");
    say(report,
        "\n  beyond tolerance: %" PRId64 " of %" PRId64 " elements\n  worst: ", v->bad_count,
        element_count);
    say_worst(report, t, &v->worst);

    const mirror *out = t->operands[v->worst.output];
    int64_t position[TDM_MAX_RANK];
    mirror_position(out, v->worst.place, position);
    say_whereabouts(report, "\n  that is ", tensors, address_in(&out->source, position));
}

tdm_status fail_with_mismatch(const trial *t, const verdict *v)
{
    text worst = {0};
    say_worst(&worst, t, &v->worst);
    return tdm_fail(TDM_ERR_MISMATCH, "mismatch in call %" PRIu64 ": %s", t->call->number,
                    worst.bytes);
}
