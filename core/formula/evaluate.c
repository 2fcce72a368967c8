/* Most calls are flat: one output and a known elementwise formula, over packed tensors of one shape
 * and single values. Those need no broadcasting, order of axes or search for overlaps, so they take
 * a short cut to the same record. Whatever is in doubt or in error is left to run_map(). */
#include "core/formula/evaluate.h"

#include "core/runtime/context.h"
#include "core/tensor/geometry.h"

enum { MAX_OPERANDS = TDM_MAX_FORMULA_OUTPUTS + TDM_MAX_FORMULA_INPUTS };

/* The count of a packed tensor that has one element or the shape of `out`; else 0. */
static int64_t flat_count(const tdm_tensor *t, const tdm_tensor *out)
{
    if (t->rank < 0 || t->rank > TDM_MAX_RANK)
        return 0;
    int64_t count = 1;
    bool alike = t->rank == out->rank;
    for (int i = t->rank - 1; i >= 0; i--) {
        int64_t extent = t->shape[i];
        if (extent != 1 &&
            (extent < 1 || t->strides[i] != count || __builtin_mul_overflow(count, extent, &count)))
            return 0;
        alike &= extent == out->shape[i];
    }
    return alike || count == 1 ? count : 0;
}

/* Makes a vector of such a tensor and returns its context, if it is live and fits its storage. */
static inline tdm_context *flatten(tdm_operand *x, const tdm_tensor *t, const tdm_tensor *out)
{
    int64_t count = flat_count(t, out), size = size_of(t->type);
    const storage *s = count > 0 && size > 0 ? storage_of(t) : NULL;
    if (!s || t->offset < 0 || t->offset > (s->bytes >> __builtin_ctzll(size)) - count)
        return NULL;
    clear_operand(x, (char *)s->memory + t->offset * size, t->type, 1);
    x->shape[0] = count;
    x->strides[0] = count > 1;
    return s->context;
}

static bool same_or_apart(const tdm_operand *x, const tdm_operand *y)
{
    uintptr_t from = (uintptr_t)x->data, to = (uintptr_t)y->data;
    if (from == to)
        return x->type == y->type && x->shape[0] == y->shape[0];
    return from < to ? from + x->shape[0] * size_of(x->type) <= to
                     : to + y->shape[0] * size_of(y->type) <= from;
}

static bool flatten_inputs(const tdm_context *ctx, tdm_operand *x, int count,
                           const tdm_tensor *const *tensors)
{
    for (int i = 1; i <= count; i++) {
        if (tensors[i]->kind == TENSOR_IMMEDIATE) {
            clear_operand(&x[i], NULL, TDM_F64, 1);
            x[i].shape[0] = 1;
            x[i].value = tensors[i]->immediate;
            x[i].immediate = true;
        } else if (flatten(&x[i], tensors[i], tensors[0]) != ctx || !same_or_apart(&x[i], &x[0])) {
            return false;
        }
    }
    return true;
}

static bool is_plain(const formula *f, const map_job *job)
{
    return f && f->program.reduction < 0 && f->program.output_count == 1 && !f->bitwise_operator &&
           f->letter_count <= job->input_count - (job->blend == BLEND_NONE ? 0 : BLEND_INPUTS);
}

/* The job's own operands if they are in that order, and else a copy in `room`. */
static const tdm_operand *in_program_order(const map_job *job, const formula *f, tdm_operand *room)
{
    int ordered = 0;
    while (ordered < f->program.input_count && f->inputs[ordered].letter == ordered)
        ordered++;
    if (ordered == f->program.input_count)
        return job->operands;

    room[0] = job->operands[0];
    for (int i = 0; i < f->program.input_count; i++)
        room[1 + i] = job->operands[place_of_letter(job, f->inputs[i].letter)];
    return room;
}

/* Returns whether the call was flat. If not, it has done nothing. */
static bool run_if_flat(request *r, const map_job *job, const tdm_tensor *const *tensors,
                        tdm_operand *operands)
{
    tdm_context *ctx = job->output_count == 1 ? flatten(operands, tensors[0], tensors[0]) : NULL;
    if (!ctx || ctx->recorder || !flatten_inputs(ctx, operands, job->input_count, tensors))
        return false;
    const formula *f = recall_formula(&ctx->formulas, job->formula, job->blend);
    if (!is_plain(f, job))
        return false;

    tdm_operand room[MAX_OPERANDS];
    tdm_call *call = &ctx->flat_call;
    call->primitive = TDM_MAP;
    call->output_count = call->rank = 1;
    call->operand_count = 1 + f->program.input_count;
    call->operands = in_program_order(job, f, room);
    call->program = &f->program;
    call->working_type = working_type(job, f->needs_floating);
    call->domain[0] = operands[0].shape[0];
    take_context(r, ctx);
    r->status = issue(r, call);
    return true;
}

static void run_in_full(request *r, const map_job *job, const tdm_tensor *const *tensors,
                        tdm_operand *operands)
{
    for (int i = 0; i < job->output_count; i++)
        operands[i] = take_output(r, job->names[i], tensors[i]);
    for (int i = job->output_count; i < job->output_count + job->input_count; i++)
        operands[i] = take_value(r, job->names[i], tensors[i]);
    if (r->status == TDM_OK)
        r->status = run_map(r, job);
}

static tdm_status evaluate_tensors(const char *function, map_job *job,
                                   const tdm_tensor *const *tensors)
{
    request r = {.function = function};
    tdm_operand operands[MAX_OPERANDS];
    job->operands = operands;
    if (!run_if_flat(&r, job, tensors, operands))
        run_in_full(&r, job, tensors, operands);
    job->operands = NULL;
    return finish(&r);
}

tdm_status evaluate(const char *function, map_job job, const tdm_tensor *outputs,
                    const tdm_tensor *inputs)
{
    const tdm_tensor *tensors[MAX_OPERANDS];
    for (int i = 0; i < job.output_count; i++)
        tensors[i] = &outputs[i];
    for (int i = 0; i < job.input_count; i++)
        tensors[job.output_count + i] = &inputs[i];
    return evaluate_tensors(function, &job, tensors);
}

tdm_status evaluate_unary(const char *function, const char *text, const tdm_tensor *out,
                          const tdm_tensor *in)
{
    static const char *const names[] = {"out", "in"};
    return evaluate_tensors(function, &(map_job){text, 1, 1, .names = names},
                            (const tdm_tensor *[]){out, in});
}

tdm_status evaluate_binary(const char *function, const char *text, const tdm_tensor *out,
                           const tdm_tensor *a, const tdm_tensor *b)
{
    static const char *const names[] = {"out", "a", "b"};
    return evaluate_tensors(function, &(map_job){text, 1, 2, .names = names},
                            (const tdm_tensor *[]){out, a, b});
}
