/* tandem replay: runs a call that crosscheck saved, with the layout and alignment that it had. */
#include <inttypes.h>
#include <stdlib.h>

#include "backends/common/element.h"
#include "plugins/common/mirror.h"
#include "plugins/common/saved_call.h"
#include "plugins/common/text.h"
#include "tools/command.h"

typedef struct replay {
    const char *folder;
    saved_call saved;
    tdm_context *host; /* for the files */
    tdm_context *ctx;
    tdm_layer *device;
    void *blocks[MAX_OPERANDS];
    mirror copy; /* of the operand in hand */
    buffer window;
} replay;

/* ---- Operands ---- */

/* A `type` of 0 keeps the file's. */
static tdm_status load(const replay *r, int operand, const char *suffix, tdm_dtype type,
                       tdm_operand *values)
{
    char path[PATH_MAX];
    tdm_status status = find_operand_file(path, r->folder, &r->saved.call, operand, suffix);
    if (status != TDM_OK)
        return status;

    tdm_object file;
    status = tdm_load(&file, r->host, path, TDM_LOADING(.format = TDM_NPY, .type = type));
    if (status != TDM_OK)
        return status;
    *values = without_repeats(r->saved.operands[operand]);
    values->type = file.tensor.type;
    if (file.tensor.rank != values->rank ||
        memcmp(file.tensor.shape, values->shape, values->rank * sizeof *values->shape) != 0)
        return tdm_fail(TDM_ERR_FORMAT, "%s lacks the shape that call.txt gives it", path);
    return tdm_address(&values->data, file.tensor);
}

static int64_t place_of(const replay *r, const tdm_operand *values, int64_t number)
{
    int64_t position[TDM_MAX_RANK];
    find_position(values, number, position);
    return mirror_place(&r->copy, position);
}

static tdm_status give_memory(replay *r, int operand)
{
    tdm_operand *x = &r->saved.operands[operand];
    if (r->saved.homes[operand] != operand) {
        x->data = r->saved.operands[r->saved.homes[operand]].data;
        return TDM_OK;
    }

    size_t size = tdm_dtype_size(x->type), below = 0, above = size;
    for (int axis = 0; count_elements(x) > 0 && axis < x->rank; axis++)
        *(x->strides[axis] < 0 ? &below : &above) +=
            llabs(x->strides[axis]) * (x->shape[axis] - 1) * size;
    tdm_status status =
        tdm_layer_allocate(r->device, below + SAVED_ALIGNMENT + above, &r->blocks[operand]);
    if (status == TDM_OK) {
        char *lowest = (char *)r->blocks[operand] + below;
        x->data = lowest + (r->saved.alignments[operand] - (uintptr_t)lowest) % SAVED_ALIGNMENT;
    }
    return status;
}

/* An output that the call does not read starts as zeros. */
static tdm_status give_values(replay *r, int operand)
{
    const tdm_operand *x = &r->saved.operands[operand];
    tdm_operand values = {0};
    mirror_plan(&r->copy, x);
    tdm_status status = buffer_reserve(&r->copy.host, r->copy.bytes + 1);
    if (status == TDM_OK && is_saved(&r->saved.call, operand))
        status = load(r, operand, "", x->type, &values);
    if (status != TDM_OK)
        return status;

    size_t size = tdm_dtype_size(x->type);
    char *copy = memset(r->copy.host.data, 0, r->copy.bytes);
    for (int64_t i = 0, count = values.data ? count_elements(&values) : 0; i < count; i++)
        memcpy(copy + place_of(r, &values, i) * size, (const char *)values.data + i * size, size);
    return mirror_store(&r->copy, r->device, &r->copy.host, &r->window);
}

static tdm_status stage(replay *r)
{
    tdm_status status = TDM_OK;
    for (int i = 0; i < r->saved.call.operand_count && status == TDM_OK; i++) {
        if (!r->saved.operands[i].immediate)
            status = give_memory(r, i);
        if (!r->saved.operands[i].immediate && status == TDM_OK)
            status = give_values(r, i);
    }
    return status;
}

/* ---- Results ---- */

static bool is_same_element(const replay *r, const tdm_operand *values, int64_t number)
{
    tdm_dtype type = r->copy.twin.type;
    int64_t place = place_of(r, values, number);
    if (is_integer_type(type) && values->type == type)
        return load_integer(r->copy.host.data, type, place) ==
               load_integer(values->data, type, number);
    double now = load_real(r->copy.host.data, type, place);
    double then = load_real(values->data, values->type, number);
    return now == then || (isnan(now) && isnan(then));
}

static tdm_status recall(replay *r, int output, int side)
{
    tdm_operand values;
    tdm_status status = load(r, output, side == 0 ? ".first" : ".second", 0, &values);
    if (status != TDM_OK)
        return status;

    int64_t count = count_elements(&values), same = 0;
    for (int64_t i = 0; i < count; i++)
        same += is_same_element(r, &values, i);
    text line = {0};
    say_operand(&line, &r->saved.call, output);
    say(&line, ": %" PRId64 " of %" PRId64 " elements equal the saved %s result, from %s", same,
        count, side == 0 ? "first" : "second", r->saved.backends[side]);
    put_safely(line.bytes, stdout);
    putchar('\n');
    return TDM_OK;
}

static tdm_status recall_all(replay *r)
{
    tdm_status status = TDM_OK;
    for (int i = 0; i < r->saved.call.output_count && status == TDM_OK; i++) {
        mirror_plan(&r->copy, &r->saved.operands[i]);
        status = mirror_fetch(&r->copy, r->device, &r->copy.host, &r->window);
        for (int side = 0; side < 2 && status == TDM_OK; side++)
            status = recall(r, i, side);
    }
    return status;
}

static verdict perform(replay *r)
{
    if (stage(r) != TDM_OK)
        return complain("%s", tdm_last_error());
    tdm_status status = tdm_issue(r->ctx, &r->saved.call);
    if ((status != TDM_OK && status != TDM_ERR_MISMATCH) || recall_all(r) != TDM_OK)
        return complain("%s", tdm_last_error());

    text line = {0};
    say_call(&line, &r->saved.call, "");
    put_safely(line.bytes, stdout);
    printf(" on %s: %s\n", tdm_backend_name(r->ctx), status == TDM_OK ? "no mismatch" : "MISMATCH");
    return status == TDM_OK ? FINE : FAILED;
}

/* ---- The command ---- */

static void free_replay(replay *r)
{
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (r->blocks[i])
            tdm_layer_release(r->device, r->blocks[i]);
    free(r->copy.host.data);
    free(r->window.data);
    tdm_close(r->ctx);
    tdm_close(r->host);
}

static verdict run(int argc, char **argv)
{
    static const struct option options[] = {{"backend", required_argument, NULL, 'b'},
                                            {"against", required_argument, NULL, 'a'},
                                            {"precision", required_argument, NULL, 'p'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *backend = NULL, *against = NULL;
    bool in_double = false;
    for (int option; (option = next_option(argc, argv, options)) != -1;) {
        switch (option) {
        case 'b': backend = optarg; break;
        case 'a': against = optarg; break;
        case 'p': in_double = parse_choice("--precision", optarg, "same, f64", 0); break;
        }
    }

    replay r = {.folder = take_operands(argc, argv, 1)[0]};
    if (read_saved_call(&r.saved, r.folder) != TDM_OK)
        return complain("%s", tdm_last_error());
    r.ctx = open_checked(backend, against, in_double ? "f64" : "same");
    r.device = tdm_outermost_layer(r.ctx);
    r.host = open_or_exit("reference", "");
    verdict result = perform(&r);
    free_replay(&r);
    return result;
}

const command replay_command = {
    .name = "replay",
    .operands = "[OPTION...] DIR",
    .summary = "run a call that crosscheck saved, on any back end",
    .help = "Runs the call that TANDEM_PLUGINS=crosscheck:dump=DIR saved. Checks it against a\n"
            "second back end, and compares its results with the two that were saved.\n"
            "  --backend SPEC    the back end to run it on (as TANDEM_BACKEND says)\n"
            "  --against SPEC    the other (cpu, or reference if the first is cpu)\n"
            "  --precision TYPE  f64 runs the other in double (same)\n",
    .run = run,
};
