#include "core/formula/map.h"

#include "core/check.h"
#include "core/formula/map_layout.h"
#include "core/runtime/context.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

#include <math.h>
#include <string.h>

static const tdm_operand *input_of(const map_job *job, const formula_input *input)
{
    return &job->operands[place_of_letter(job, input->letter)];
}

static const char *name_at(const map_job *job, int place)
{
    return job->names ? job->names[place] : "an operand";
}

static const char *name_of(const map_job *job, const formula_input *input)
{
    return name_at(job, place_of_letter(job, input->letter));
}

static tdm_status check_counts(const map_job *job, const formula *f)
{
    int count = job->input_count - (job->blend == BLEND_NONE ? 0 : BLEND_INPUTS);
    if (f->letter_count > count)
        return tdm_fail(TDM_ERR_FORMULA, "the formula reads %c, but has only %d input(s)",
                        'a' + f->letter_count - 1, count);
    if (f->program.output_count != job->output_count)
        return tdm_fail(TDM_ERR_FORMULA, "the formula has %d result(s), for %d output(s)",
                        f->program.output_count, job->output_count);
    return TDM_OK;
}

static tdm_status check_outputs(const map_job *job)
{
    for (int i = 1; i < job->output_count; i++) {
        TRY(check_same_shape(name_at(job, i), &job->operands[i], name_at(job, 0),
                             &job->operands[0]));
        for (int j = 0; j < i; j++)
            TRY(check_disjoint(name_at(job, i), &job->operands[i], name_at(job, j),
                               &job->operands[j]));
    }
    return TDM_OK;
}

static bool fits_int64(double value)
{
    return value == trunc(value) && value >= -0x1p63 && value < 0x1p63;
}

tdm_dtype working_type(const map_job *job, bool fractional)
{
    if (job->width == IN_DOUBLE)
        return TDM_F64;

    bool floating = false;
    fractional |= job->width == NEVER_WRAPS;

    for (int i = 0; i < job->output_count + job->input_count; i++) {
        const tdm_operand *x = &job->operands[i];
        if (x->immediate)
            fractional |= !fits_int64(x->value);
        else if (x->type == TDM_F64)
            return TDM_F64;
        else
            floating |= !is_integer(x->type);
    }
    return floating ? TDM_F32 : fractional ? TDM_F64 : TDM_I64;
}

static tdm_status check_elementwise_inputs(const map_job *job, const formula *f)
{
    const tdm_operand *out = &job->operands[0];

    for (const formula_input *input = f->inputs; input < f->inputs + f->program.input_count;
         input++)
        if (input->elementwise && !broadcasts_to(input_of(job, input), out->rank, out->shape))
            return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s, which does not broadcast to %s's %s",
                            name_of(job, input), shape_of(input_of(job, input)).text,
                            name_at(job, 0), shape_of(out).text);
    return TDM_OK;
}

/* Widens the shape of `joint` so that x broadcasts to it too, if it can. */
static bool join_shapes(tdm_operand *joint, const tdm_operand *x)
{
    if (x->rank > joint->rank)
        set_rank(joint, x->rank);

    int64_t *extents = joint->shape + joint->rank - x->rank;
    for (int i = 0; i < x->rank; i++)
        if (extents[i] == 1)
            extents[i] = x->shape[i];
    return broadcasts_to(x, joint->rank, joint->shape);
}

/* Finds the shape that the reduction's terms have. */
static tdm_status find_terms(const map_job *job, const formula *f, tdm_operand *terms)
{
    for (const formula_input *input = f->inputs; input < f->inputs + f->program.input_count;
         input++) {
        tdm_operand others = *terms;
        if (input->reduced && !join_shapes(terms, input_of(job, input)))
            return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s, which does not broadcast with %s",
                            name_of(job, input), shape_of(input_of(job, input)).text,
                            shape_of(&others).text);
    }
    return TDM_OK;
}

/* Finds the shape that the steps before the reduction run over, or without one, all steps. */
static tdm_status find_domain(const map_job *job, const formula *f, tdm_operand *domain)
{
    const tdm_operand *out = &job->operands[0];
    if (f->program.reduction < 0) {
        *domain = *out;
        return TDM_OK;
    }

    tdm_operand terms = {0};
    TRY(find_terms(job, f, &terms));
    *domain = terms;
    if (count_of(out) != 1 && (out->rank != terms.rank || !join_shapes(domain, out)))
        return tdm_fail(TDM_ERR_SHAPE,
                        "%s has shape %s; to hold a reduction of %s, it needs one element, or that "
                        "shape with 1 on the axes to reduce",
                        name_at(job, 0), shape_of(out).text, shape_of(&terms).text);
    return check_shape(domain->rank, domain->shape);
}

/* Gives every operand the domain's rank, and keeps the inputs safe from the outputs. */
static tdm_status gather_operands(request *r, const map_job *job, const formula *f, int rank,
                                  tdm_operand *operands)
{
    for (int i = 0; i < job->output_count; i++) {
        operands[i] = job->operands[i];
        set_rank(&operands[i], rank);
    }

    for (int i = 0; i < f->program.input_count; i++) {
        tdm_operand *in = &operands[job->output_count + i];
        *in = *input_of(job, &f->inputs[i]);
        set_rank(in, rank);
        collapse_repeats(in, 0, rank);

        for (const tdm_operand *out = operands; out < operands + job->output_count; out++)
            if (f->inputs[i].reduced || !same_view(in, out))
                TRY(keep_apart(r, in, out));
    }
    return TDM_OK;
}

tdm_status run_map(request *r, const map_job *job)
{
    formula_room spare;
    const formula *f = NULL;
    TRY(find_formula(&r->context->formulas, job->formula, job->blend, &spare, &f));
    TRY(check_counts(job, f));
    TRY(check_outputs(job));
    TRY(check_elementwise_inputs(job, f));

    map_layout layout;
    layout.program = &f->program;
    layout.working_type = working_type(job, f->needs_floating);
    if (f->bitwise_operator && layout.working_type != TDM_I64)
        return tdm_fail(TDM_ERR_TYPE, "the operator %s needs integers, but the formula works in %s",
                        f->bitwise_operator, tdm_dtype_name(layout.working_type));

    TRY(find_domain(job, f, &layout.domain));
    if (count_of(&job->operands[0]) == 0)
        return TDM_OK;
    TRY(gather_operands(r, job, f, layout.domain.rank, layout.operands));
    return issue_map(r, &layout);
}

tdm_status derive(request *r, tdm_operand *made, tdm_dtype type, map_job job)
{
    tdm_operand operands[1 + TDM_MAX_FORMULA_INPUTS];
    memcpy(operands, job.operands, (1 + job.input_count) * sizeof *operands);
    TRY(make_temporary(r, &operands[0], &operands[1], type));
    *made = operands[0];
    job.operands = operands;
    return run_map(r, &job);
}

tdm_status copy_operand(request *r, const tdm_operand *out, const tdm_operand *in)
{
    static const char *const names[] = {"out", "in"};
    return run_map(r, &(map_job){MAP("a", *out, *in), .names = names});
}

tdm_status fill_operand(request *r, const tdm_operand *out, double value)
{
    return run_map(r, &(map_job){MAP("a", *out, immediate(value)), .width = NEVER_WRAPS});
}

tdm_status blend_operand(request *r, const tdm_operand *out, double alpha, const tdm_operand *in,
                         double beta)
{
    if (alpha == 1 && beta == 0 && same_view(out, in))
        return TDM_OK;
    return COMPUTE(r, beta == 0 ? "a * b" : "a * b + c * d", *out, immediate(alpha), *in,
                   immediate(beta), *out);
}

tdm_status scale_output(request *r, const tdm_operand *out, double beta)
{
    if (beta == 1)
        return TDM_OK;
    return beta == 0 ? fill_operand(r, out, 0) : COMPUTE(r, "a * b", *out, *out, immediate(beta));
}
