/* A list of maps in one parallel region. The members share a plan, and the parts share out their
 * elements as if they lay end to end. */
#include "backends/cpu/map.h"

typedef struct list_job {
    const tdm_call *list;
    const map_plan *plan; /* of the first member */
} list_job;

static tdm_call member_of(const tdm_call *list, int64_t index)
{
    tdm_call member = *list;
    member.member_count = 0;
    member.operand_count = (int32_t)(list->operand_count / list->member_count);
    member.operands += index * member.operand_count;
    member.domain[0] = member.operands->shape[0];
    return member;
}

/* Runs the grains that start from `first` to before `end`. Either may lie outside the member. */
static void run_member(map_worker *worker, int64_t first, int64_t end)
{
    map_finish_range(worker, round_up(larger(first, 0), MAP_GRAIN),
                     smaller(round_up(end, MAP_GRAIN), worker->plan->call->domain[0]));
}

static void run_members(const void *context, cpu_part part)
{
    const list_job *job = context;
    tdm_call member = *job->plan->call;
    map_plan plan = *job->plan;
    plan.call = &member;
    map_worker worker;
    map_start_worker(&worker, &plan, part.index);

    for (int64_t i = 0, before = 0; i < job->list->member_count && before < part.end; i++) {
        member = member_of(job->list, i);
        plan.inputs = member.operands + member.output_count;
        run_member(&worker, part.first - before, part.end - before);
        before += member.domain[0];
    }
    map_end_worker(&worker);
}

tdm_status cpu_map_list(tdm_layer *self, const tdm_call *call)
{
    const tdm_call first = member_of(call, 0);
    map_plan plan;
    tdm_status status = map_analyse(self, &first, &plan);
    if (status != TDM_OK)
        return status;

    int64_t elements = 0;
    for (int at = 0; at < call->operand_count; at += first.operand_count)
        elements += call->operands[at].shape[0];
    const list_job job = {call, &plan};
    int parts = cpu_count_parts(self, elements, plan.cost * (double)elements);

    status = map_prepare(self, &plan, parts, map_capacity(&plan, MAP_TILE_BYTES), 0);
    if (status == TDM_OK)
        cpu_run_parts(self, parts, elements, run_members, &job);
    return status;
}
