/* One walk over the record both writes and reads it, so that the two cannot drift apart. Enums that
 * have no names are numbers. */
#include "plugins/common/saved_call.h"

#include <errno.h>
#include <inttypes.h>

#include "backends/common/element.h"
#include "plugins/common/text.h"

enum { FORMAT_VERSION = 1 };

/* ---- Files ---- */

static tdm_status join_path(char path[PATH_MAX], const char *folder, const char *name)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        return tdm_fail(TDM_ERR_IO, "the path %.64s.. is too long", folder);
    return TDM_OK;
}

tdm_status find_call_file(char path[PATH_MAX], const char *folder)
{
    return join_path(path, folder, "call.txt");
}

tdm_status find_operand_file(char path[PATH_MAX], const char *folder, const tdm_call *call,
                             int operand, const char *suffix)
{
    text name = {0};
    say_operand(&name, call, operand);
    say(&name, "%s.npy", suffix);
    return join_path(path, folder, name.bytes);
}

bool is_saved(const tdm_call *call, int operand)
{
    if (operand < call->output_count)
        return tdm_describe_primitive(call->primitive)->updates;
    return !call->operands[operand].immediate;
}

tdm_operand without_repeats(tdm_operand x)
{
    for (int axis = 0; axis < x.rank; axis++)
        if (x.strides[axis] == 0 && x.shape[axis] > 1)
            x.shape[axis] = 1;
    return x;
}

static tdm_status fail_on_file(const char *action, const char *path)
{
    return tdm_fail(errno == ENOMEM ? TDM_ERR_MEMORY : TDM_ERR_IO, "cannot %s %s: %s", action, path,
                    strerror(errno));
}

/* ---- The record ---- */

static const char *primitive_name(int primitive)
{
    const tdm_primitive_info *info = tdm_describe_primitive((tdm_primitive)primitive);
    return info ? info->name : NULL;
}

static const char *type_name(int type)
{
    return type == 0 || tdm_dtype_size((tdm_dtype)type) ? tdm_dtype_name((tdm_dtype)type) : NULL;
}

static void walk_operand(scribe *s, saved_call *c, int i)
{
    tdm_operand *x = &c->operands[i];
    scribe_key(s, true, "operand");
    x->type = (tdm_dtype)scribe_choice(s, "type", (int)x->type, type_name);
    x->rank = scribe_small(s, "rank", x->rank, 0, TDM_MAX_RANK);
    scribe_integers(s, "shape", x->shape, x->rank);
    scribe_integers(s, "strides", x->strides, x->rank);
    c->alignments[i] = scribe_small(s, "alignment", c->alignments[i], 0, SAVED_ALIGNMENT - 1);
    c->homes[i] = scribe_small(s, "home", c->homes[i], 0, i);
    x->immediate = scribe_small(s, "immediate", x->immediate, 0, 1);
    if (x->immediate)
        scribe_real(s, &x->value);
}

static void walk_step(scribe *s, tdm_step *step, int number)
{
    scribe_key(s, true, "step");
    step->opcode = (tdm_opcode)scribe_integer(s, step->opcode, 0, INT32_MAX);
    if (!tdm_describe_opcode(step->opcode)) {
        char letters[WORD_SIZE];
        snprintf(letters, sizeof letters, "%d", (int)step->opcode);
        scribe_refuse_unknown(s, "opcode", letters);
    }
    for (int i = 0; i < 3; i++)
        step->arguments[i] = (int32_t)scribe_integer(s, step->arguments[i], -1, number - 1);
    step->integer = scribe_integer(s, step->integer, INT64_MIN, INT64_MAX);
    scribe_real(s, &step->real);
}

static void walk_map(scribe *s, saved_call *c)
{
    tdm_call *call = &c->call;
    scribe_key(s, true, "working");
    call->working_type = (tdm_dtype)scribe_choice(s, "type", (int)call->working_type, type_name);
    call->rank = scribe_small(s, "rank", call->rank, 1, TDM_MAX_RANK);
    call->reduced_rank = scribe_small(s, "reduced", call->reduced_rank, 0, call->rank);
    scribe_integers(s, "domain", call->domain, call->rank);

    tdm_program *p = &c->program;
    *p = (tdm_program){sizeof *p,          p->id,         c->steps,
                       c->results,         p->step_count, call->operand_count - call->output_count,
                       call->output_count, p->reduction};
    scribe_key(s, true, "program");
    p->id = (uint64_t)scribe_integer(s, (int64_t)p->id, INT64_MIN, INT64_MAX);
    p->step_count = scribe_small(s, "steps", p->step_count, 1, TDM_MAX_FORMULA_STEPS);
    p->reduction = scribe_small(s, "reduction", p->reduction, -1, p->step_count - 1);
    for (int i = 0; i < p->output_count; i++)
        c->results[i] = scribe_small(s, "result", c->results[i], 0, p->step_count - 1);
    for (int i = 0; i < p->step_count; i++)
        walk_step(s, &c->steps[i], i);
    call->program = p;
}

static void walk_particulars(scribe *s, tdm_call *call)
{
    scribe_key(s, true, "attributes");
    for (int i = 0; i < TDM_MAX_ATTRIBUTES; i++)
        scribe_real(s, &call->attributes[i]);
    scribe_key(s, true, "patterns");
    for (int i = 0; i < 2; i++)
        call->patterns[i] = (uint64_t)scribe_integer(s, (int64_t)call->patterns[i], 0, INT64_MAX);
    scribe_integers(s, "product_cols", &call->product_cols, 1);
    call->distinct = scribe_small(s, "distinct", call->distinct, 0, 1);

    scribe_key(s, true, "window");
    for (tdm_window_axis *w = call->window; w < call->window + TDM_MAX_WINDOW_RANK; w++) {
        int64_t v[] = {w->taps, w->stride, w->dilation, w->padding};
        scribe_integers(s, "axis", v, 4);
        *w = (tdm_window_axis){v[0], v[1], v[2], v[3]};
    }
    scribe_integers(s, "groups", &call->groups, 1);
    call->channels_last = scribe_small(s, "channels_last", call->channels_last, 0, 1);
}

static void walk_record(scribe *s, saved_call *c)
{
    tdm_call *call = &c->call;
    call->size = sizeof *call;
    call->function = c->function;
    call->operands = c->operands;

    scribe_key(s, true, "call");
    call->number = (uint64_t)scribe_integer(s, (int64_t)call->number, 0, INT64_MAX);
    scribe_word(s, c->function);
    call->primitive =
        (tdm_primitive)scribe_choice(s, "primitive", (int)call->primitive, primitive_name);
    scribe_key(s, false, "on");
    scribe_word(s, c->backends[0]);
    scribe_key(s, false, "against");
    scribe_word(s, c->backends[1]);

    int named = 0;
    while (tdm_describe_primitive(call->primitive)->operands[named])
        named++;
    scribe_key(s, true, "operands");
    call->operand_count = (int32_t)scribe_integer(s, call->operand_count, named ? named : 1,
                                                  named ? named : MAX_OPERANDS);
    int most_outputs = call->operand_count < MAX_OUTPUTS ? call->operand_count : MAX_OUTPUTS;
    call->output_count = scribe_small(s, "outputs", call->output_count, 1, most_outputs);
    for (int i = 0; i < call->operand_count; i++)
        walk_operand(s, c, i);
    if (call->primitive == TDM_MAP)
        walk_map(s, c);
    walk_particulars(s, call);
}

static tdm_status sum_file(scribe *s, const char *folder, const tdm_call *call, int operand)
{
    char path[PATH_MAX];
    tdm_status status = find_operand_file(path, folder, call, operand, "");
    FILE *file = status == TDM_OK ? fopen(path, "rbe") : NULL;
    if (!file)
        return status == TDM_OK ? fail_on_file("read", path) : status;
    for (int byte; (byte = getc_unlocked(file)) != EOF;)
        scribe_sum_byte(s, byte);
    fclose(file);
    return TDM_OK;
}

static tdm_status walk(scribe *s, saved_call *c, const char *folder)
{
    s->checksum = 0xCBF29CE484222325U;
    scribe_key(s, true, "tandem-call");
    if (s->status != TDM_OK)
        return tdm_fail(TDM_ERR_FORMAT, "it is no saved call, or not in ASCII or UTF-8");
    int64_t version = scribe_integer(s, FORMAT_VERSION, 1, INT64_MAX);
    if (version > FORMAT_VERSION)
        return tdm_fail(TDM_ERR_FORMAT, "its format, %" PRId64 ", needs a later Tandem", version);

    walk_record(s, c);
    for (int i = 0; i < c->call.operand_count && s->status == TDM_OK; i++)
        if (is_saved(&c->call, i) && is_integer_type(c->operands[i].type))
            s->status = sum_file(s, folder, &c->call, i);

    int64_t checksum = (int64_t)(s->checksum >> 1);
    scribe_key(s, true, "checksum");
    if (scribe_integer(s, checksum, 0, INT64_MAX) != checksum && s->status == TDM_OK)
        return tdm_fail(TDM_ERR_FORMAT,
                        "it, or an integer operand, has changed since it was saved");
    return s->status;
}

/* ---- Writing and reading ---- */

static void copy_call(saved_call *c, const tdm_call *call)
{
    c->call = *call;
    snprintf(c->function, sizeof c->function, "%s", call->function);
    for (int i = 0; i < call->operand_count; i++) {
        c->operands[i] = call->operands[i];
        c->alignments[i] = (int32_t)((uintptr_t)call->operands[i].data % SAVED_ALIGNMENT);
        while (!is_same_view(&call->operands[c->homes[i]], &call->operands[i]))
            c->homes[i]++;
    }
    if (call->program) {
        c->program = *call->program;
        memcpy(c->steps, c->program.steps, c->program.step_count * sizeof *c->steps);
        memcpy(c->results, c->program.results, c->program.output_count * sizeof *c->results);
    }
}

tdm_status write_saved_call(const char *folder, const tdm_call *call, const char *first,
                            const char *second, const char *remarks)
{
    saved_call c = {0};
    copy_call(&c, call);
    sscanf(first, "%63[^# ]", c.backends[0]);
    sscanf(second, "%63[^# ]", c.backends[1]);

    char path[PATH_MAX];
    scribe s = {.status = find_call_file(path, folder)};
    if (s.status != TDM_OK || !(s.file = fopen(path, "we")))
        return s.status == TDM_OK ? fail_on_file("write", path) : s.status;

    for (size_t length; *remarks; remarks += length + (remarks[length] == '\n')) {
        length = strcspn(remarks, "\n");
        fprintf(s.file, "# %.*s\n", (int)length, remarks);
    }
    tdm_status status = walk(&s, &c, folder);
    bool is_lost = fputc('\n', s.file) == EOF || ferror(s.file);
    is_lost |= fclose(s.file) != 0;
    return is_lost && status == TDM_OK ? fail_on_file("write", path) : status;
}

tdm_status read_saved_call(saved_call *c, const char *folder)
{
    char path[PATH_MAX];
    scribe s = {.reads = true, .status = find_call_file(path, folder)};
    if (s.status != TDM_OK || !(s.file = fopen(path, "re")))
        return s.status == TDM_OK ? fail_on_file("read", path) : s.status;

    *c = (saved_call){0};
    (void)!fscanf(s.file, "\xEF\xBB\xBF"); /* an editor's byte order mark */
    tdm_status status = walk(&s, c, folder);
    fclose(s.file);
    return status == TDM_OK ? TDM_OK : tdm_fail(status, "%s: %s", path, tdm_last_error());
}
