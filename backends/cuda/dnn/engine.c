/* Choosing an engine. The choice follows cuDNN's heuristics and no timing, so that it is the same
 * on every run. */
#include "backends/cuda/dnn/dnn.h"

#include <inttypes.h>

/* Dozens of engines with tensor cores may rank above the first without. The rest of a stack holds
 * the graph and the one that is being tried. */
enum { CANDIDATES = MAX_DESCRIPTORS - 16, MOST_NOTES = 32 };

/* An engine may take this much workspace, and twice the size of the operands besides. */
enum { SPARE_WORKSPACE = 64 << 20 };

/* This engine for the kernels' gradient has no numerical note, but it rounds as a transform does:
 * sums of small whole numbers come out inexact. */
enum { UNMARKED_TRANSFORM = 17 };

typedef struct engine_search {
    dnn_plan *plan;
    cudnnHandle_t handle;
    descriptor graph;
    tdm_primitive primitive;
    uint32_t unfit_numerics; /* a bit for each note */
    int64_t most_workspace;
} engine_search;

/* Transforms lose digits, and spread a NaN beyond the windows that hold it. */
static uint32_t unfit_numerics(const dnn_problem *problem, bool allows_tf32)
{
    uint32_t notes = 1U << CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC |
                     1U << CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS |
                     1U << CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION |
                     1U << CUDNN_NUMERICAL_NOTE_FFT | 1U << CUDNN_NUMERICAL_NOTE_WINOGRAD;
    if (problem->type == TDM_F32 && !allows_tf32)
        notes |= 1U << CUDNN_NUMERICAL_NOTE_TENSOR_CORE;
    return notes;
}

/* All bits are set if the notes cannot be read. */
static uint32_t read_notes(descriptor engine, cudnnBackendAttributeName_t name,
                           cudnnBackendAttributeType_t type)
{
    int notes[MOST_NOTES];
    int64_t count = 0;
    if (cudnn.get(engine, name, type, MOST_NOTES, &count, notes) != CUDNN_STATUS_SUCCESS)
        return UINT32_MAX;

    uint32_t bits = 0;
    for (int64_t i = 0; i < smaller(count, MOST_NOTES); i++)
        bits |= notes[i] < MOST_NOTES ? 1U << notes[i] : 0;
    return bits;
}

/* One that is compiled on the spot would take seconds for each new shape. */
static bool is_fit(const engine_search *s, descriptor configuration, int64_t *number)
{
    descriptor engine =
        push_descriptor(&s->plan->descriptors, CUDNN_BACKEND_ENGINE_DESCRIPTOR, NULL);
    if (!engine || !read_one(configuration, CUDNN_ATTR_ENGINECFG_ENGINE,
                             CUDNN_TYPE_BACKEND_DESCRIPTOR, &engine))
        return false;

    uint32_t numerics =
        read_notes(engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE);
    uint32_t behaviour =
        read_notes(engine, CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE);
    return !(numerics & s->unfit_numerics) &&
           !(behaviour & 1U << CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION) &&
           read_one(engine, CUDNN_ATTR_ENGINE_GLOBAL_INDEX, CUDNN_TYPE_INT64, number) &&
           !(s->primitive == TDM_CONVOLVE_KERNEL_GRADIENT && *number == UNMARKED_TRANSFORM);
}

static bool try_engine(const engine_search *s, descriptor configuration)
{
    dnn_plan *plan = s->plan;
    int64_t number = 0;
    if (!is_fit(s, configuration, &number))
        return false;

    const attribute attributes[] = {
        {CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, 1, &s->handle},
        {CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &configuration},
        {0},
    };
    descriptor execution =
        push_descriptor(&plan->descriptors, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, attributes);
    if (!execution ||
        !read_one(execution, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64,
                  &plan->workspace_bytes) ||
        plan->workspace_bytes > s->most_workspace)
        return false;

    tdm_log_line(TDM_LOG_DEBUG,
                 "cuda: a convolution takes cuDNN's engine %" PRId64 " and %" PRId64 " bytes",
                 number, plan->workspace_bytes);
    plan->execution = execution;
    return true;
}

/* Fills `configurations`, best first, and returns how many. */
static int64_t ask_heuristics(const engine_search *s, descriptor configurations[CANDIDATES])
{
    /* Mode A's choices for a kernels' gradient can be seven times slower. */
    const cudnnBackendHeurMode_t mode = CUDNN_HEUR_MODE_B;
    descriptor_stack *stack = &s->plan->descriptors;
    const attribute attributes[] = {
        {CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &s->graph},
        {CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, 1, &mode},
        {0},
    };
    descriptor heuristics = push_descriptor(stack, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR, attributes);
    for (int i = 0; i < CANDIDATES; i++)
        configurations[i] = push_descriptor(stack, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, NULL);

    int64_t count = 0;
    if (!stack->status)
        stack->status =
            cudnn.get(heuristics, CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR,
                      CANDIDATES, &count, configurations);
    return stack->status ? 0 : smaller(count, CANDIDATES);
}

/* Leaves any failure in the plan's stack, but for those that only mean "not this one". */
static void search(const engine_search *s)
{
    descriptor_stack *stack = &s->plan->descriptors;
    descriptor configurations[CANDIDATES];
    int64_t count = ask_heuristics(s, configurations);
    int shared = stack->count;
    for (int64_t i = 0; i < count; i++) {
        if (try_engine(s, configurations[i]) || is_out_of_memory(stack->status))
            return;
        pop_descriptors(stack, shared);
    }
}

tdm_status make_plan(dnn_plan *plan, cudnnHandle_t handle, const dnn_problem *problem,
                     bool allows_tf32)
{
    *plan = (dnn_plan){0};
    engine_search s = {plan,
                       handle,
                       push_graph(&plan->descriptors, handle, problem),
                       (tdm_primitive)problem->primitive,
                       unfit_numerics(problem, allows_tf32),
                       SPARE_WORKSPACE};
    for (int i = 0; i < 3; i++) {
        const dnn_tensor *x = &problem->operands[i];
        s.most_workspace += 2 * x->shape[BATCH] * x->strides[BATCH] *
                            (int64_t)tdm_dtype_size((tdm_dtype)problem->type);
    }
    search(&s);
    if (plan->execution)
        return TDM_OK;

    /* A passing want of memory must not decide how a shape is computed from then on. */
    cudnnStatus_t status = plan->descriptors.status;
    pop_descriptors(&plan->descriptors, 0);
    if (is_out_of_memory(status))
        return check_dnn(status, "plan a convolution");
    tdm_log_line(TDM_LOG_DEBUG, "cuda: cuDNN has no fit engine for a convolution%s%s",
                 status ? ": " : "", status ? cudnn.describe(status) : "");
    return TDM_OK;
}
