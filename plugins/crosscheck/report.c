/* Puts a mismatch into words. */
#include "plugins/crosscheck/report.h"

#include <inttypes.h>
#include <stdio.h>

#include "backends/common/element.h"

/* Returned by value, so that a phrase can be an argument of the line that holds it. */
typedef struct phrase {
    char text[512];
} phrase;

const char *backend_below(const tdm_layer *layer)
{
    while (layer->next)
        layer = layer->next;
    return layer->vtable->name;
}

static phrase list_of(const int64_t *values, int count, const char *separator)
{
    phrase p = {""};
    int length = 0;
    for (int i = 0; i < count; i++)
        length += tdm_format(p.text + length, sizeof p.text - length, "%s%" PRId64,
                             i > 0 ? separator : "", values[i]);
    return p;
}

/* With the digits that tell any two values of the type apart. */
static phrase real_number(double value, tdm_dtype type)
{
    phrase p;
    tdm_format(p.text, sizeof p.text, "%.*g", type == TDM_F64 ? 17 : 9, value);
    return p;
}

static phrase element_of(const buffer *values, tdm_dtype type, int64_t place)
{
    if (!is_integer_type(type))
        return real_number(load_real(values->data, type, place), type);
    int64_t value = load_integer(values->data, type, place);
    return list_of(&value, 1, "");
}

static phrase operand_name(const trial *t, int operand)
{
    phrase p;
    int output_count = t->call->output_count;
    if (t->info->operands[0])
        tdm_format(p.text, sizeof p.text, "%s", t->info->operands[operand]);
    else if (operand >= output_count)
        tdm_format(p.text, sizeof p.text, "in%d", operand - output_count);
    else if (output_count > 1)
        tdm_format(p.text, sizeof p.text, "out%d", operand);
    else
        tdm_format(p.text, sizeof p.text, "out");
    return p;
}

static phrase operand_layout(const tdm_operand *operand)
{
    if (operand->immediate)
        return real_number(operand->value, TDM_F64);

    phrase p;
    tdm_format(p.text, sizeof p.text, "%s %s, strides %s", tdm_dtype_name(operand->type),
               list_of(operand->shape, operand->rank, " x ").text,
               list_of(operand->strides, operand->rank, ", ").text);
    return p;
}

static phrase worst_element(const trial *t, const difference *d)
{
    const mirror *m = t->operands[d->output];
    const outcome *o = &t->outcomes[d->output];
    int64_t position[TDM_MAX_RANK];
    mirror_position(m, d->place, position);

    phrase p;
    tdm_format(p.text, sizeof p.text, "%s[%s] is %s on %s and %s on %s; tolerance %.3g",
               operand_name(t, d->output).text, list_of(position, m->twin.rank, ", ").text,
               element_of(&o->first, m->twin.type, d->place).text, backend_below(t->first),
               element_of(&o->second, m->twin.type, d->place).text, backend_below(t->second),
               d->tolerance);
    return p;
}

void report_mismatch(const trial *t, const verdict *v)
{
    const tdm_call *call = t->call;
    int64_t element_count = 0;
    for (int i = 0; i < call->output_count; i++)
        element_count += t->operands[i]->count;

    flockfile(stderr);
    fprintf(stderr, "tandem crosscheck: mismatch in call %" PRIu64 ", %s (%s)\n", call->number,
            call->function, t->info->name);
    for (int i = 0; i < call->operand_count; i++)
        fprintf(stderr, "  %s: %s\n", operand_name(t, i).text,
                operand_layout(&call->operands[i]).text);
    for (int i = 0; t->info->attributes[i]; i++)
        fprintf(stderr, "  %s: %s\n", t->info->attributes[i],
                real_number(call->attributes[i], TDM_F64).text);
    for (const tdm_window_axis *w = call->window; w < call->window + TDM_MAX_WINDOW_RANK && w->taps;
         w++)
        fprintf(stderr, "  taps, stride, dilation, padding: %s\n",
                list_of((int64_t[]){w->taps, w->stride, w->dilation, w->padding}, 4, ", ").text);
    fprintf(stderr, "  beyond tolerance: %" PRId64 " of %" PRId64 " elements\n", v->bad_count,
            element_count);
    fprintf(stderr, "  worst: %s\n", worst_element(t, &v->worst).text);
    funlockfile(stderr);
}

tdm_status fail_with_mismatch(const trial *t, const verdict *v)
{
    return tdm_fail(TDM_ERR_MISMATCH, "mismatch in call %" PRIu64 ": %s", t->call->number,
                    worst_element(t, &v->worst).text);
}
