/* Lays a formula's graph out as a program: the steps that feed the reduction, the reduction, then
 * the steps of the results. A node that both sides need appears on both. */
#include "core/formula/compiler.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

/* The nodes that one side needs. */
typedef struct side {
    bool needs[TDM_MAX_FORMULA_STEPS];
    int count;
} side;

static void need(side *s, const graph *g, int node)
{
    if (node < 0 || s->needs[node])
        return;
    s->needs[node] = true;
    s->count++;

    if (node != g->reduction)
        for (int i = 0; i < 3; i++)
            need(s, g, g->nodes[node].arguments[i]);
}

static int place_input(formula *f, int letter)
{
    int place = 0;
    while (place < f->program.input_count && f->inputs[place].letter != letter)
        place++;
    if (place == f->program.input_count)
        f->inputs[f->program.input_count++].letter = letter;
    return place;
}

/* `steps` maps each node to its latest step. */
static void emit(formula *f, const graph *g, int node, bool reduced, int *steps)
{
    tdm_step step = g->nodes[node];
    const tdm_opcode_info *info = tdm_describe_opcode(step.opcode);
    for (int i = 0; i < info->arity; i++)
        step.arguments[i] = steps[step.arguments[i]];

    if (step.opcode == TDM_OP_INPUT) {
        step.integer = place_input(f, (int)step.integer);
        formula_input *input = &f->inputs[step.integer];
        *(reduced ? &input->reduced : &input->elementwise) = true;
    }
    if (info->opcode_class == TDM_CLASS_BITWISE)
        f->bitwise_operator = info->name;
    else if (info->opcode_class != TDM_CLASS_PLAIN)
        f->needs_floating = true;

    steps[node] = f->program.step_count;
    f->steps[f->program.step_count++] = step;
}

static void emit_all(formula *f, const graph *g, const side *before, const side *after)
{
    int steps[TDM_MAX_FORMULA_STEPS] = {0};

    for (int node = 0; node < g->node_count; node++)
        if (before->needs[node])
            emit(f, g, node, true, steps);
    if (before->count > 0) {
        f->program.reduction = f->program.step_count;
        emit(f, g, g->reduction, true, steps);
    }
    for (int node = 0; node < g->node_count; node++)
        if (after->needs[node] && node != g->reduction)
            emit(f, g, node, false, steps);

    for (int i = 0; i < g->result_count; i++)
        f->results[i] = steps[g->results[i]];
}

static int count_letters(const graph *g)
{
    int count = 0;
    for (int node = 0; node < g->node_count; node++)
        if (g->nodes[node].opcode == TDM_OP_INPUT && g->nodes[node].integer >= count)
            count = (int)g->nodes[node].integer + 1;
    return count;
}

/* Each word goes through the finaliser of SplitMix64. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count)
{
    for (size_t at = 0; at < count; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at,
               count - at < sizeof word ? count - at : sizeof word);
        hash = (hash ^ word) + 0x9E3779B97F4A7C15U;
        hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9U;
        hash = (hash ^ hash >> 27) * 0x94D049BB133111EBU;
        hash ^= hash >> 31;
    }
    return hash;
}

static uint64_t identify(const tdm_program *program)
{
    _Static_assert(sizeof(tdm_step) == 32, "padding would spoil the hash");
    uint64_t hash = hash_bytes(0, &program->output_count, sizeof program->output_count);
    hash = hash_bytes(hash, program->results, program->output_count * sizeof *program->results);
    return hash_bytes(hash, program->steps, program->step_count * sizeof *program->steps) | 1;
}

tdm_status compile_formula(const char *text, blend_kind blend, formula_room *room)
{
    graph g;
    TRY(parse_formula(text, blend, &g));

    side before = {0};
    side after = {0};
    for (int i = 0; i < g.result_count; i++)
        need(&after, &g, g.results[i]);
    if (g.reduction >= 0 && after.needs[g.reduction])
        need(&before, &g, g.nodes[g.reduction].arguments[0]);

    int step_count = before.count + after.count;
    if (step_count > TDM_MAX_FORMULA_STEPS)
        return tdm_fail(TDM_ERR_FORMULA, "the formula has more than %d steps",
                        TDM_MAX_FORMULA_STEPS);

    formula *f = memset(room, 0, sizeof *f);
    f->program = (tdm_program){
        .size = sizeof f->program,
        .steps = f->steps,
        .results = f->results,
        .output_count = g.result_count,
        .reduction = -1,
    };
    f->letter_count = count_letters(&g);
    f->needs_floating = g.has_fraction;
    emit_all(f, &g, &before, &after);
    f->program.id = identify(&f->program);
    return TDM_OK;
}

formula *copy_formula(const formula *f)
{
    size_t bytes = sizeof *f + f->program.step_count * sizeof *f->steps;
    formula *copy = malloc(bytes);
    if (!copy)
        return NULL;
    memcpy(copy, f, bytes);
    copy->program.steps = copy->steps;
    copy->program.results = copy->results;
    return copy;
}
