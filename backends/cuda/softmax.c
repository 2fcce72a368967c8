/* TDM_SOFTMAX, TDM_LOG_SOFTMAX and TDM_SOFTMAX_CROSS_ENTROPY: in one pass where a line fits in
 * registers, else in two. */
#include "backends/cuda/cuda.h"

enum { OUT, IN, LOSS, LABELS };

/* Teams share a block of this many threads, unless a line has enough packs for one of its own. */
static const int shared_block_threads = 128;
static const int own_block_packs = 224;

/* Beyond each of these, a thread takes twice the packs. */
static const int medium_line_packs = 64;
static const int long_line_packs = 512;

/* Up to this many elements, a second launch costs more than scattered accesses do. */
static const int few_elements = 65536;

/* A team divides a warp, or is several. */
static int64_t team_for(int64_t packs, int share)
{
    int64_t team = divide_up(packs, share);
    return team <= WARP_THREADS ? power_of_two_above(team) : round_up(team, WARP_THREADS);
}

static void plan_lines(launch_plan *plan, const tdm_operand *operands, int count)
{
    int last = operands[IN].rank - 1;
    plan_begin(plan, operands, count, OUT);
    plan_axes(plan, operands[IN].shape, 1U << last, first_axes(last));
}

/* After plan_lines(). Returns whether the lines are better on a stage, where their ends do not
 * break up stores. If not, the plan is as it was. */
static bool plan_short_lines(launch_plan *plan)
{
    const tdm_operand *in = &plan->operands[IN];
    int64_t length = in->shape[in->rank - 1];
    int width = pack_width(in->type);
    if (length % width == 0)
        return false;
    reduction_kernel kernel = {
        .width = width, .terms = 1U << OUT | 1U << IN, .term_type = in->type};
    return plan->arguments.shape.positions * length > few_elements && plan_stage(plan, &kernel);
}

/* After plan_lines(). Returns the packs for each thread, or 0 if the lines need two passes. */
static int plan_whole_lines(const cuda_device *device, launch_plan *plan)
{
    const tdm_operand *in = &plan->operands[IN];
    int last = in->rank - 1;
    int64_t lines = plan->arguments.shape.positions;
    int64_t packs = plan_align(plan, pack_width(in->type), pack_width(in->type));

    bool scattered = fastest_axis(in) != last && in->shape[last] > 1;
    int64_t block_packs = (int64_t)MAX_LINE_THREADS * MAX_LINE_PACKS;
    int blocks = packs > block_packs && device->level >= HOPPER ? MAX_LINE_BLOCKS : 1;
    if (packs > blocks * block_packs || (scattered && lines * in->shape[last] > few_elements))
        return 0;

    int share = packs <= medium_line_packs ? 2 : packs <= long_line_packs ? 4 : MAX_LINE_PACKS;
    if (share == 2 && team_for(packs, 3) < team_for(packs, 2))
        share = 3;
    int64_t team = team_for(divide_up(packs, blocks), share);
    int teams = packs >= own_block_packs ? 1 : (int)larger(1, shared_block_threads / team);
    plan_cut(plan, team * blocks);
    plan->grid = (launch_grid){{divide_up(lines, teams), blocks}, {(int)team, teams}};
    return share;
}

/* Makes operands with an element for each line, laid out as the lines of `in` are. */
static tdm_status make_totals(cuda_device *device, tdm_operand totals[2], const tdm_operand *in)
{
    tdm_operand rest = *in;
    rest.rank--;
    totals[0] = (tdm_operand){.type = in->type, .rank = in->rank};
    int64_t lines = 1;
    int fastest = fastest_axis(&rest);
    if (fastest >= 0) {
        totals[0].strides[fastest] = 1;
        lines = in->shape[fastest];
    }
    for (int axis = rest.rank - 1; axis >= 0; axis--) {
        if (axis != fastest && in->shape[axis] > 1) {
            totals[0].strides[axis] = lines;
            lines *= in->shape[axis];
        }
    }

    totals[1] = totals[0];
    size_t bytes = lines * tdm_dtype_size(in->type);
    tdm_status status = tdm_scratch(device->layer, bytes, &totals[0].data);
    return status == TDM_OK ? tdm_scratch(device->layer, bytes, &totals[1].data) : status;
}

/* The operands of both passes are out, in, peaks, factors. This one makes the last two. */
static tdm_status find_totals(cuda_device *device, tdm_operand operands[4], softmax_form form)
{
    const tdm_operand *in = &operands[IN];
    tdm_status status = make_totals(device, &operands[2], in);
    if (status != TDM_OK)
        return status;

    launch_plan plan;
    plan_begin(&plan, operands, 4, IN);
    bool by_columns = plan_plain_reduction(&plan, device->processors);
    return cuda_launch(device, cuda_softmax_totals_kernel(in->type, by_columns), &plan, &form);
}

static tdm_status normalize(cuda_device *device, const tdm_operand operands[4], softmax_form form)
{
    const tdm_operand *out = &operands[OUT];
    launch_plan plan;
    plan_begin(&plan, operands, 4, OUT);
    plan_axes(&plan, out->shape, first_axes(out->rank), 0);
    plan_packs(&plan, pack_width(out->type), NORMALIZE_UNROLL);
    return cuda_launch(device, cuda_softmax_normalize_kernel(out->type, form), &plan, NULL);
}

static tdm_status softmax(cuda_device *device, const tdm_call *call, softmax_form form)
{
    launch_plan plan;
    plan_lines(&plan, call->operands, 2);
    if (plan_short_lines(&plan))
        return cuda_launch(device, cuda_short_softmax_kernel(call->operands[IN].type, form), &plan,
                           NULL);
    int packs = plan_whole_lines(device, &plan);
    if (packs > 0)
        return cuda_launch_clusters(
            device, cuda_softmax_kernel(call->operands[IN].type, packs, form), &plan, NULL);

    tdm_operand operands[4] = {call->operands[OUT], call->operands[IN]};
    tdm_status status = find_totals(device, operands, form);
    return status == TDM_OK ? normalize(device, operands, form) : status;
}

tdm_status cuda_softmax(cuda_device *device, const tdm_call *call)
{
    return softmax(device, call, SHARES);
}

tdm_status cuda_log_softmax(cuda_device *device, const tdm_call *call)
{
    return softmax(device, call, LOGARITHMS);
}

/* `operands` has room for the peaks and factors. */
static tdm_status cross_entropy_in_two_passes(cuda_device *device, tdm_operand operands[6],
                                              const labelling *by)
{
    tdm_operand of_passes[4] = {operands[OUT], operands[IN]};
    tdm_status status = find_totals(device, of_passes, CROSS_ENTROPY);
    if (status != TDM_OK)
        return status;
    operands[4] = of_passes[2];
    operands[5] = of_passes[3];

    const tdm_operand *logits = &operands[IN];
    launch_plan rows;
    plan_begin(&rows, operands, 6, OUT);
    plan_axes(&rows, logits->shape, 1U << 1, 1U << 0);
    rows.grid = linear_grid(logits->shape[0]);

    status = cuda_launch(device, cuda_loss_kernel(logits->type), &rows, by);
    if (status == TDM_OK)
        status = normalize(device, of_passes, CROSS_ENTROPY);
    if (status == TDM_OK)
        status = cuda_launch(device, cuda_onehot_kernel(logits->type), &rows, by);
    return status;
}

static tdm_operand as_column(const tdm_operand *vector)
{
    return (tdm_operand){.data = vector->data,
                         .type = vector->type,
                         .rank = 2,
                         .shape = {vector->shape[0], 1},
                         .strides = {vector->strides[0], 0}};
}

tdm_status cuda_softmax_cross_entropy(cuda_device *device, const tdm_call *call)
{
    tdm_operand operands[6] = {
        [OUT] = call->operands[1],
        [IN] = call->operands[2],
        [LOSS] = as_column(&call->operands[0]),
        [LABELS] = as_column(&call->operands[3]),
    };
    labelling by = {cuda_check_indices(device, call, &operands[LABELS], operands[IN].shape[1]),
                    call->attributes[0]};

    launch_plan plan;
    plan_lines(&plan, operands, 4);
    int packs = plan_whole_lines(device, &plan);
    if (packs == 0)
        return cross_entropy_in_two_passes(device, operands, &by);
    return cuda_launch_clusters(
        device, cuda_softmax_kernel(operands[IN].type, packs, CROSS_ENTROPY), &plan, &by);
}
