/* Crosses a case with the settings, and has the reference say what each trial should give. */
#include <stdlib.h>
#include <string.h>

#include "backends/common/element.h"
#include "tests/conformance/cases.h"

typedef struct entry {
    const setting *setting;
    tdm_dtype real;
    int output, input; /* two operands that share storage; the same where none do */
    trial *trial;      /* NULL until it is needed */
} entry;

struct plan {
    const test_case *test_case;
    tdm_context *reference;
    const operand_pattern *patterns[MAX_OPERANDS];
    int output_count;
    int operand_count;
    entry *entries;
    int entry_count;
};

/* ---- Choosing the trials ---- */

static void add_entry(plan *p, entry e)
{
    p->entries = checked(reallocarray(p->entries, p->entry_count + 1, sizeof e));
    p->entries[p->entry_count++] = e;
}

static bool is_immediate(const operand_pattern *pattern)
{
    return pattern->shape[0] == '=';
}

static void add_entries(plan *p, const setting *s, tdm_dtype real)
{
    bool repeats = s->first_input_layout == ONE_ROW || s->first_input_layout == ONE_COLUMN;
    if (p->test_case->well_posed && (repeats || s->twist == HOSTILE))
        return;
    if (s->twist != OVERLAPPING) {
        int input = p->output_count;
        add_entry(p, (entry){s, real, p->test_case->in_place ? input - 1 : input, input});
        return;
    }
    for (int output = 0; output < p->output_count && !p->test_case->in_place; output++)
        for (int input = p->output_count; input < p->operand_count; input++)
            if (p->patterns[output]->type == p->patterns[input]->type &&
                !is_immediate(p->patterns[input]))
                add_entry(p, (entry){s, real, output, input});
}

plan *new_plan(const test_case *c, tdm_context *reference)
{
    plan *p = checked(calloc(1, sizeof *p));
    p->test_case = c;
    p->reference = reference;
    for (int i = 0; i < MAX_OUTPUTS && c->outputs[i].shape; i++)
        p->patterns[p->operand_count++] = &c->outputs[i];
    p->output_count = p->operand_count;
    for (int i = 0; i < MAX_INPUTS && c->inputs[i].shape; i++)
        p->patterns[p->operand_count++] = &c->inputs[i];

    bool any_real = false;
    for (int i = 0; i < p->operand_count; i++)
        any_real |= p->patterns[i]->type == 0 && !is_immediate(p->patterns[i]);

    for (const setting *s = settings; s < settings + setting_count; s++) {
        if (s->reach <= c->reach)
            add_entries(p, s, s->only ? s->only : TDM_F32);
        if (s->reach <= c->reach && !s->only && any_real)
            add_entries(p, s, TDM_F64);
    }
    return p;
}

void free_plan(plan *p)
{
    for (entry *e = p->entries; e < p->entries + p->entry_count; e++) {
        if (e->trial)
            free_trial(e->trial);
        free(e->trial);
    }
    free(p->entries);
    free(p);
}

/* ---- Building one ---- */

static int64_t extent_of(const setting *s, int letter)
{
    switch (letter) {
    case 'm': return s->m;
    case 'n': return s->n;
    case 'k': return s->k;
    case 'f': return s->n < 5 ? s->n : 5;
    case 'g': return s->n < 40 ? s->n : 40;
    case 'h': return s->m < 32 ? s->m : 32;
    case 'p': return s->k * (s->k + 1) / 2;
    case 'q': return (int64_t)s->m * s->k;
    case 's': return s->m + s->k;
    case 't': return s->n + s->k;
    case 'u': return 2L * s->m;
    case 'v': return 3L * s->n;
    default: return letter - '0';
    }
}

static array shaped_array(tdm_dtype type, const char *pattern, const setting *s)
{
    int rank = 0;
    int64_t shape[TDM_MAX_RANK] = {0};
    if (*pattern == '*' || *pattern == '.') {
        for (; rank < TDM_MAX_RANK - 2 && s->batch[rank] != 0; rank++)
            shape[rank] = *pattern == '*' ? s->batch[rank] : 1;
        pattern++;
    }
    for (; *pattern; pattern++)
        shape[rank++] = extent_of(s, *pattern);
    return new_array(type, rank, shape);
}

static array operand_values(const operand_pattern *pattern, const entry *e, uint64_t seed)
{
    if (is_immediate(pattern))
        return immediate_array(pattern->parameter);

    recipe from = {pattern->values, pattern->parameter, e->setting->twist == HOSTILE, seed};
    if (pattern->values == INDICES)
        from.parameter = (double)extent_of(e->setting, (int)pattern->parameter);

    array a = shaped_array(pattern->type ? pattern->type : e->real, pattern->shape, e->setting);
    generate(&a, from);
    return a;
}

/* From the case's name, so that a new row changes no other row's data. */
static uint64_t seed_of(const plan *p, const entry *e)
{
    uint32_t hash = (uint32_t)(e->setting - settings) + 1;
    for (const char *letter = p->test_case->name; *letter; letter++)
        hash = hash * 31 + (unsigned char)*letter;
    return hash;
}

static void build_trial(trial *t, const plan *p, const entry *e)
{
    const test_case *c = p->test_case;
    const setting *s = e->setting;
    *t = (trial){c->call, c->accuracy, seed_of(p, e), p->output_count};

    for (int i = 0; i < p->operand_count; i++) {
        operand *x = add_operand(t, operand_values(p->patterns[i], e, t->seed * MAX_OPERANDS + i));
        x->layout = i < p->output_count    ? s->output_layout
                    : i == p->output_count ? s->first_input_layout
                                           : s->other_input_layout;
    }
    t->operands[e->output].home = e->input;
    if (c->in_place)
        t->operands[e->input].layout = s->output_layout;
}

/* ---- Asking the reference ---- */

static bool elements_share_memory(const trial *t)
{
    for (int i = 0; i < t->operand_count; i++) {
        const operand *x = &t->operands[i];
        if (x->home != i || x->layout == ONE_ROW || x->layout == ONE_COLUMN)
            return true;
    }
    return false;
}

/* Values that are not finite count as 0: a result is either free of them, or judged exactly. */
static array absolute_values(const array *a)
{
    array sizes = array_like(a);
    memcpy(sizes.data, a->data, bytes_in(a));
    for (int64_t i = 0; !is_integer_type(a->type) && i < a->count; i++) {
        double x = load_real(a->data, a->type, i);
        store_real(sizes.data, a->type, i, isfinite(x) ? fabs(x) : 0);
    }
    return sizes;
}

static bool find_term_sizes(tdm_context *reference, trial *t, FILE *why)
{
    trial absolute = {.call = t->call, .output_count = t->output_count};
    for (size_t i = 0; i < sizeof t->call.numbers / sizeof t->call.numbers[0]; i++)
        absolute.call.numbers[i] = fabs(t->call.numbers[i]);
    for (int i = 0; i < t->operand_count; i++)
        add_operand(&absolute, absolute_values(&t->operands[i].values));

    bool ok = perform(reference, &absolute, &t->term_sizes, why);
    free_trial(&absolute);
    return ok;
}

static bool consult(tdm_context *reference, trial *t, FILE *why)
{
    if (elements_share_memory(t) && !reconcile_values(reference, t, why))
        return false;

    trial packed = {.call = t->call, .output_count = t->output_count};
    for (int i = 0; i < t->operand_count; i++)
        add_operand(&packed, t->operands[i].values);
    return perform(reference, &packed, &t->expected, why) &&
           (!needs_term_sizes(t->accuracy) || find_term_sizes(reference, t, why));
}

static bool prepare(const plan *p, entry *e, FILE *why)
{
    trial *t = checked(malloc(sizeof *t));
    build_trial(t, p, e);
    if (consult(p->reference, t, why)) {
        e->trial = t;
        return true;
    }
    fputs(" (on the reference)", why);
    describe_trial(why, t);
    free_trial(t);
    free(t);
    return false;
}

bool agrees_with_reference(tdm_context *ctx, plan *p, reach most, FILE *why)
{
    for (entry *e = p->entries; e < p->entries + p->entry_count; e++) {
        if (e->setting->reach > most)
            continue;
        if ((!e->trial && !prepare(p, e, why)) || !passes(ctx, e->trial, why))
            return false;
    }
    return true;
}

/* ---- Without the reference ---- */

int count_trials(const plan *p, reach most)
{
    int count = 0;
    while (count < p->entry_count && p->entries[count].setting->reach <= most)
        count++;
    return count;
}

bool perform_trial(tdm_context *ctx, const plan *p, int number, FILE *why)
{
    trial t;
    outcome seen = {0};
    build_trial(&t, p, &p->entries[number]);
    bool ok = (!elements_share_memory(&t) || reconcile_values(ctx, &t, why)) &&
              perform(ctx, &t, &seen, why);
    if (!ok)
        describe_trial(why, &t);
    free_outcome(&seen);
    free_trial(&t);
    return ok;
}
