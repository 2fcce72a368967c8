/* One walk over the record both writes and reads it, so that the two cannot drift apart. The text
 * is words between white space, and "#" begins a comment. Enums that have no names are numbers. */
#include "plugins/common/saved_call.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "backends/common/element.h"
#include "plugins/common/text.h"

enum { FORMAT_VERSION = 1 };

typedef struct scribe {
    FILE *file;
    bool reads;
    const char *key;   /* the latest */
    uint64_t checksum; /* FNV-1a, of the words so far */
    tdm_status status; /* once that is a failure, nothing more happens */
} scribe;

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

/* ---- Words ---- */

static void sum_byte(scribe *s, int byte)
{
    s->checksum = (s->checksum ^ (unsigned char)byte) * 0x100000001B3U;
}

static void refuse(scribe *s, const char *word)
{
    if (s->status == TDM_OK)
        s->status = tdm_fail(TDM_ERR_FORMAT, "\"%s\" does not belong at \"%s\"", word, s->key);
}

/* Primitives, types and opcodes are added without a new version of the format. */
static void refuse_unknown(scribe *s, const char *sort, const char *word)
{
    if (s->status == TDM_OK)
        s->status = tdm_fail(TDM_ERR_FORMAT, "the %s \"%s\" needs a later Tandem, or is misspelt",
                             sort, word);
}

static void word(scribe *s, char letters[WORD_SIZE])
{
    if (s->status != TDM_OK)
        return;
    if (!s->reads) {
        fprintf(s->file, " %s", letters);
    } else {
        while (fscanf(s->file, " %1[#]%*[^\r\n]", letters) == 1)
            continue;
        if (fscanf(s->file, "%63s", letters) != 1)
            s->status = tdm_fail(TDM_ERR_FORMAT, "it ends early, at \"%s\"", s->key);
    }
    for (const char *c = letters; s->status == TDM_OK && *c; c++)
        sum_byte(s, *c);
    sum_byte(s, ' ');
}

static void key(scribe *s, bool begins_line, const char *name)
{
    char letters[WORD_SIZE];
    snprintf(letters, sizeof letters, "%s", name);
    if (!s->reads && begins_line)
        fputc('\n', s->file);
    s->key = s->status == TDM_OK ? name : s->key;
    word(s, letters);
    if (strcmp(letters, name) != 0)
        refuse(s, letters);
}

static int64_t integer(scribe *s, int64_t value, int64_t least, int64_t most)
{
    char letters[WORD_SIZE], *end = NULL;
    snprintf(letters, sizeof letters, "%" PRId64, value);
    word(s, letters);
    value = strtoll(letters, &end, 10);
    if (*end || value < least || value > most)
        refuse(s, letters);
    return s->status == TDM_OK ? value : least;
}

static int32_t small(scribe *s, const char *name, int64_t value, int32_t least, int32_t most)
{
    key(s, false, name);
    return (int32_t)integer(s, value, least, most);
}

static void integers(scribe *s, const char *name, int64_t *values, int count)
{
    key(s, false, name);
    for (int i = 0; i < count; i++)
        values[i] = integer(s, values[i], INT64_MIN, INT64_MAX);
}

static void real(scribe *s, double *value)
{
    char letters[WORD_SIZE];
    tdm_format(letters, sizeof letters, "%.17g", *value);
    word(s, letters);
    if (s->reads)
        *value = strtod(letters, NULL);
}

/* `name_of` gives NULL past the last. */
static int choice(scribe *s, const char *sort, int value, const char *(*name_of)(int))
{
    char letters[WORD_SIZE];
    snprintf(letters, sizeof letters, "%s", name_of(value));
    word(s, letters);
    for (value = 0; name_of(value); value++)
        if (strcmp(name_of(value), letters) == 0)
            return value;
    refuse_unknown(s, sort, letters);
    return 0;
}

static const char *primitive_name(int primitive)
{
    const tdm_primitive_info *info = tdm_describe_primitive((tdm_primitive)primitive);
    return info ? info->name : NULL;
}

static const char *type_name(int type)
{
    return type == 0 || tdm_dtype_size((tdm_dtype)type) ? tdm_dtype_name((tdm_dtype)type) : NULL;
}

/* ---- The record ---- */

static void walk_operand(scribe *s, saved_call *c, int i)
{
    tdm_operand *x = &c->operands[i];
    key(s, true, "operand");
    x->type = (tdm_dtype)choice(s, "type", (int)x->type, type_name);
    x->rank = small(s, "rank", x->rank, 0, TDM_MAX_RANK);
    integers(s, "shape", x->shape, x->rank);
    integers(s, "strides", x->strides, x->rank);
    c->alignments[i] = small(s, "alignment", c->alignments[i], 0, SAVED_ALIGNMENT - 1);
    c->homes[i] = small(s, "home", c->homes[i], 0, i);
    x->immediate = small(s, "immediate", x->immediate, 0, 1);
    if (x->immediate)
        real(s, &x->value);
}

static void walk_step(scribe *s, tdm_step *step, int number)
{
    key(s, true, "step");
    step->opcode = (tdm_opcode)integer(s, step->opcode, 0, INT32_MAX);
    if (!tdm_describe_opcode(step->opcode)) {
        char letters[WORD_SIZE];
        snprintf(letters, sizeof letters, "%d", (int)step->opcode);
        refuse_unknown(s, "opcode", letters);
    }
    for (int i = 0; i < 3; i++)
        step->arguments[i] = (int32_t)integer(s, step->arguments[i], -1, number - 1);
    step->integer = integer(s, step->integer, INT64_MIN, INT64_MAX);
    real(s, &step->real);
}

static void walk_map(scribe *s, saved_call *c)
{
    tdm_call *call = &c->call;
    key(s, true, "working");
    call->working_type = (tdm_dtype)choice(s, "type", (int)call->working_type, type_name);
    call->rank = small(s, "rank", call->rank, 1, TDM_MAX_RANK);
    call->reduced_rank = small(s, "reduced", call->reduced_rank, 0, call->rank);
    integers(s, "domain", call->domain, call->rank);

    tdm_program *p = &c->program;
    *p = (tdm_program){sizeof *p,          p->id,         c->steps,
                       c->results,         p->step_count, call->operand_count - call->output_count,
                       call->output_count, p->reduction};
    key(s, true, "program");
    p->id = (uint64_t)integer(s, (int64_t)p->id, INT64_MIN, INT64_MAX);
    p->step_count = small(s, "steps", p->step_count, 1, TDM_MAX_FORMULA_STEPS);
    p->reduction = small(s, "reduction", p->reduction, -1, p->step_count - 1);
    for (int i = 0; i < p->output_count; i++)
        c->results[i] = small(s, "result", c->results[i], 0, p->step_count - 1);
    for (int i = 0; i < p->step_count; i++)
        walk_step(s, &c->steps[i], i);
    call->program = p;
}

static void walk_particulars(scribe *s, tdm_call *call)
{
    key(s, true, "attributes");
    for (int i = 0; i < TDM_MAX_ATTRIBUTES; i++)
        real(s, &call->attributes[i]);
    key(s, true, "patterns");
    for (int i = 0; i < 2; i++)
        call->patterns[i] = (uint64_t)integer(s, (int64_t)call->patterns[i], 0, INT64_MAX);
    integers(s, "product_cols", &call->product_cols, 1);
    call->distinct = small(s, "distinct", call->distinct, 0, 1);

    key(s, true, "window");
    for (tdm_window_axis *w = call->window; w < call->window + TDM_MAX_WINDOW_RANK; w++) {
        int64_t v[] = {w->taps, w->stride, w->dilation, w->padding};
        integers(s, "axis", v, 4);
        *w = (tdm_window_axis){v[0], v[1], v[2], v[3]};
    }
    integers(s, "groups", &call->groups, 1);
    call->channels_last = small(s, "channels_last", call->channels_last, 0, 1);
}

static void walk_record(scribe *s, saved_call *c)
{
    tdm_call *call = &c->call;
    call->size = sizeof *call;
    call->function = c->function;
    call->operands = c->operands;

    key(s, true, "call");
    call->number = (uint64_t)integer(s, (int64_t)call->number, 0, INT64_MAX);
    word(s, c->function);
    call->primitive = (tdm_primitive)choice(s, "primitive", (int)call->primitive, primitive_name);
    key(s, false, "on");
    word(s, c->backends[0]);
    key(s, false, "against");
    word(s, c->backends[1]);

    int named = 0;
    while (tdm_describe_primitive(call->primitive)->operands[named])
        named++;
    key(s, true, "operands");
    call->operand_count =
        (int32_t)integer(s, call->operand_count, named ? named : 1, named ? named : MAX_OPERANDS);
    int most_outputs = call->operand_count < MAX_OUTPUTS ? call->operand_count : MAX_OUTPUTS;
    call->output_count = small(s, "outputs", call->output_count, 1, most_outputs);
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
        sum_byte(s, byte);
    fclose(file);
    return TDM_OK;
}

static tdm_status walk(scribe *s, saved_call *c, const char *folder)
{
    s->checksum = 0xCBF29CE484222325U;
    key(s, true, "tandem-call");
    if (s->status != TDM_OK)
        return tdm_fail(TDM_ERR_FORMAT, "it is no saved call, or not in ASCII or UTF-8");
    int64_t version = integer(s, FORMAT_VERSION, 1, INT64_MAX);
    if (version > FORMAT_VERSION)
        return tdm_fail(TDM_ERR_FORMAT, "its format, %" PRId64 ", needs a later Tandem", version);

    walk_record(s, c);
    for (int i = 0; i < c->call.operand_count && s->status == TDM_OK; i++)
        if (is_saved(&c->call, i) && is_integer_type(c->operands[i].type))
            s->status = sum_file(s, folder, &c->call, i);

    int64_t checksum = (int64_t)(s->checksum >> 1);
    key(s, true, "checksum");
    if (integer(s, checksum, 0, INT64_MAX) != checksum && s->status == TDM_OK)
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
