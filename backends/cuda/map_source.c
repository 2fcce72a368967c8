/* Writing a program as a formula class for the templates in kernels/. Step s is the variable vS,
 * and operand k's pack is xK. Nothing of the user's text gets here, and numbers go as their bits.
 */
#include "backends/cuda/map.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The templates' own text, without their #include lines. */
static const char templates[] = {
#include "backends/cuda/templates.inc"
    0};

static const char preamble[] = "typedef unsigned char uint8_t;\n"
                               "typedef unsigned short uint16_t;\n"
                               "typedef int int32_t;\n"
                               "typedef unsigned uint32_t;\n"
                               "typedef long long int64_t;\n"
                               "typedef unsigned long long uint64_t;\n";

static const char *const type_names[] = {
    [TDM_F32] = "float",   [TDM_F64] = "double",  [TDM_F16] = "F16",    [TDM_BF16] = "BF16",
    [TDM_I32] = "int32_t", [TDM_I64] = "int64_t", [TDM_U8] = "uint8_t",
};

/* $0, $1 and $2 are the arguments. `integer` is for int64, where that differs. */
static const struct {
    const char *real;
    const char *integer;
} spellings[] = {
    [TDM_OP_NEGATE] = {"-$0", "-uint64_t($0)"},
    [TDM_OP_NOT] = {"$0 == 0", NULL},
    [TDM_OP_ABS] = {"fabs($0)", "$0 < 0 ? -uint64_t($0) : $0"},
    [TDM_OP_FLOOR] = {"floor($0)", "$0"},
    [TDM_OP_CEIL] = {"ceil($0)", "$0"},
    [TDM_OP_ADD] = {"$0 + $1", "uint64_t($0) + $1"},
    [TDM_OP_SUBTRACT] = {"$0 - $1", "uint64_t($0) - $1"},
    [TDM_OP_MULTIPLY] = {"$0 * $1", "uint64_t($0) * $1"},
    [TDM_OP_REMAINDER] = {"fmod($0, $1)", "integer_remainder($0, $1)"},
    [TDM_OP_MAXIMUM] = {"maximum($0, $1)", NULL},
    [TDM_OP_MINIMUM] = {"minimum($0, $1)", NULL},
    [TDM_OP_LESS] = {"$0 < $1", NULL},
    [TDM_OP_LESS_EQUAL] = {"$0 <= $1", NULL},
    [TDM_OP_GREATER] = {"$0 > $1", NULL},
    [TDM_OP_GREATER_EQUAL] = {"$0 >= $1", NULL},
    [TDM_OP_EQUAL] = {"$0 == $1", NULL},
    [TDM_OP_NOT_EQUAL] = {"$0 != $1", NULL},
    [TDM_OP_AND] = {"$0 != 0 && $1 != 0", NULL},
    [TDM_OP_OR] = {"$0 != 0 || $1 != 0", NULL},
    [TDM_OP_SELECT] = {"$0 != 0 ? $1 : $2", NULL},
    [TDM_OP_BIT_NOT] = {"~$0", NULL},
    [TDM_OP_BIT_AND] = {"$0 & $1", NULL},
    [TDM_OP_BIT_OR] = {"$0 | $1", NULL},
    [TDM_OP_BIT_XOR] = {"$0 ^ $1", NULL},
    [TDM_OP_SHIFT_LEFT] = {"shift_left($0, $1)", NULL},
    [TDM_OP_SHIFT_RIGHT] = {"shift_right($0, $1)", NULL},
    [TDM_OP_DIVIDE] = {"$0 / $1", NULL},
    [TDM_OP_SQRT] = {"sqrt($0)", NULL},
    [TDM_OP_EXP] = {"exp($0)", NULL},
    [TDM_OP_EXPM1] = {"expm1($0)", NULL},
    [TDM_OP_LOG] = {"log($0)", NULL},
    [TDM_OP_LOG1P] = {"log1p($0)", NULL},
    [TDM_OP_SIN] = {"sin($0)", NULL},
    [TDM_OP_COS] = {"cos($0)", NULL},
    [TDM_OP_TANH] = {"tanh($0)", NULL},
    [TDM_OP_ERF] = {"erf($0)", NULL},
    [TDM_OP_SIGMOID] = {"sigmoid($0)", NULL},
    [TDM_OP_POW] = {"pow($0, $1)", NULL},
    [TDM_OP_SUM] = {"Sum", NULL},
    [TDM_OP_MAX] = {"Max", NULL},
    [TDM_OP_MIN] = {"Min", NULL},
    [TDM_OP_LOGSUMEXP] = {"LogSumExp", NULL},
    [TDM_OP_NORM] = {"Norm", NULL},
};

/* When a step runs. */
typedef enum phase { ONCE, EACH_ELEMENT, EACH_RESULT } phase;

typedef struct writer {
    FILE *out;
    const tdm_program *program;
    const map_variant *variant;
    phase phases[TDM_MAX_FORMULA_STEPS];
} writer;

static int count_operands(const writer *w)
{
    return w->program->output_count + w->program->input_count;
}

static int operand_of(const writer *w, const tdm_step *input)
{
    return w->program->output_count + (int)input->integer;
}

static const char *type_of(const writer *w, int operand)
{
    return type_names[w->variant->types[operand]];
}

static bool is_uniform(const writer *w, int s)
{
    const tdm_step *step = &w->program->steps[s];
    if (step->opcode == TDM_OP_INPUT)
        return w->variant->accesses[operand_of(w, step)] >= ACCESS_UNIFORM;
    for (int i = 0; i < 3; i++)
        if (step->arguments[i] >= 0 && w->phases[step->arguments[i]] != ONCE)
            return false;
    return s != w->program->reduction;
}

static tdm_status assign_phases(writer *w)
{
    const tdm_program *program = w->program;
    for (int s = 0; s < program->step_count; s++) {
        tdm_opcode opcode = program->steps[s].opcode;
        if ((size_t)opcode >= sizeof spellings / sizeof *spellings)
            return tdm_fail(TDM_ERR_UNSUPPORTED, "the cuda back end lacks opcode %d", opcode);
        bool is_late = program->reduction >= 0 && s >= program->reduction;
        w->phases[s] = is_uniform(w, s) ? ONCE : is_late ? EACH_RESULT : EACH_ELEMENT;
    }
    return TDM_OK;
}

/* ---- Steps ---- */

static void write_literal(const writer *w, const tdm_step *step)
{
    union {
        float single;
        uint32_t single_bits;
        double real;
        uint64_t bits;
    } number;

    if (w->variant->working_type == TDM_F32) {
        number.single = (float)step->real;
        fprintf(w->out, "__uint_as_float(0x%" PRIX32 "U)", number.single_bits);
    } else if (w->variant->working_type == TDM_F64) {
        number.real = step->real;
        fprintf(w->out, "__longlong_as_double(0x%" PRIX64 "ULL)", number.bits);
    } else {
        fprintf(w->out, "0x%" PRIX64 "ULL", (uint64_t)step->integer);
    }
}

static void write_input(const writer *w, int k, phase when)
{
    tdm_dtype working = w->variant->working_type;
    if (w->variant->accesses[k] == ACCESS_IMMEDIATE)
        fprintf(w->out, "views[%d].as_%s", k, working == TDM_I64 ? "integer" : type_names[working]);
    else if (when == ONCE)
        fprintf(w->out, "widen(*static_cast<%s *>(views[%d].data))", type_of(w, k), k);
    else if (when == EACH_ELEMENT)
        fprintf(w->out, "widen(in.x%d[i])", k);
    else
        fprintf(w->out, "widen(at.template element<%s>(%d, i))", type_of(w, k), k);
}

static void write_operation(const writer *w, const tdm_step *step)
{
    const char *spelling = spellings[step->opcode].real;
    if (w->variant->working_type == TDM_I64 && spellings[step->opcode].integer)
        spelling = spellings[step->opcode].integer;

    for (const char *c = spelling; *c; c++) {
        if (*c == '$')
            fprintf(w->out, "v%d", step->arguments[*++c - '0']);
        else
            fputc(*c, w->out);
    }
}

/* Steps that run once are members, which the constructor sets in order. */
static void write_steps(const writer *w, phase when)
{
    for (int s = 0; s < w->program->step_count; s++) {
        const tdm_step *step = &w->program->steps[s];
        if (w->phases[s] != when)
            continue;

        fprintf(w->out, "        Value v%d = Value(", s);
        if (step->opcode == TDM_OP_INPUT)
            write_input(w, operand_of(w, step), when);
        else if (step->opcode == TDM_OP_LITERAL)
            write_literal(w, step);
        else if (s == w->program->reduction)
            fputs("total", w->out);
        else
            write_operation(w, step);
        fputs(");\n", w->out);
    }
}

/* ---- The formula's members ---- */

static void write_loads(const writer *w)
{
    bool is_packed[MAX_VIEWS] = {false};
    for (int s = 0; s < w->program->step_count; s++)
        if (w->program->steps[s].opcode == TDM_OP_INPUT && w->phases[s] == EACH_ELEMENT)
            is_packed[operand_of(w, &w->program->steps[s])] = true;

    fputs("    struct Inputs {\n", w->out);
    for (int k = 0; k < MAX_VIEWS; k++)
        if (is_packed[k])
            fprintf(w->out, "        Pack<%s, WIDTH> x%d;\n", type_of(w, k), k);
    fputs("    };\n"
          "    template <class At> static INLINE void load(Inputs &in, const At &from) {\n",
          w->out);
    for (int k = 0; k < MAX_VIEWS; k++)
        if (is_packed[k])
            fprintf(w->out, "        from.%s(in.x%d, %d);\n",
                    w->variant->accesses[k] == ACCESS_REPEATED ? "load_repeated" : "load", k, k);
    fputs("    }\n", w->out);
}

static void write_apply(const writer *w)
{
    const tdm_program *program = w->program;
    fputs("    template <class At> INLINE void apply(const Inputs &in, const At &at) const {\n",
          w->out);
    for (int k = 0; k < program->output_count; k++)
        fprintf(w->out, "        Pack<%s, WIDTH> x%d;\n", type_of(w, k), k);
    fputs("#pragma unroll\n"
          "      for (int i = 0; i < WIDTH; i++) {\n",
          w->out);
    write_steps(w, EACH_ELEMENT);
    for (int k = 0; k < program->output_count; k++)
        fprintf(w->out, "        assign(x%d[i], v%d);\n", k, program->results[k]);
    fputs("      }\n", w->out);
    for (int k = 0; k < program->output_count; k++)
        fprintf(w->out, "        at.store(x%d, %d);\n", k, k);
    fputs("    }\n", w->out);
}

static void write_reduction(const writer *w)
{
    const tdm_program *program = w->program;
    const tdm_step *reduction = &program->steps[program->reduction];
    fprintf(w->out,
            "    using Reduction = %s<Value>;\n"
            "    INLINE Value term(const Inputs &in, int i) const {\n",
            spellings[reduction->opcode].real);
    write_steps(w, EACH_ELEMENT);
    fprintf(w->out,
            "        return v%d;\n"
            "    }\n"
            "    template <class At>\n"
            "    INLINE void finish(Reduction::Partial total, const At &at, int i) const {\n",
            reduction->arguments[0]);
    write_steps(w, EACH_RESULT);
    for (int k = 0; k < program->output_count; k++)
        fprintf(w->out, "        assign(at.template element<%s>(%d, i), v%d);\n", type_of(w, k), k,
                program->results[k]);
    fputs("    }\n", w->out);
}

static void write_formula(const writer *w)
{
    const char *view_type = w->variant->family == MAP_LIST ? "cell" : "view";
    fprintf(w->out,
            "struct Formula {\n"
            "    using Value = %s;\n"
            "    static constexpr int VIEWS = %d, WIDTH = %d, UNROLL = %d;\n"
            "    const %s *views;\n"
            "    INLINE explicit Formula(const %s *views) : views(views) {}\n",
            type_names[w->variant->working_type], count_operands(w), w->variant->width,
            w->variant->unroll, view_type, view_type);
    write_steps(w, ONCE);
    write_loads(w);
    if (w->program->reduction < 0)
        write_apply(w);
    else
        write_reduction(w);
    fputs("};\n", w->out);
}

const char *map_kernel_name(map_family family)
{
    static const char *const names[] = {
        [MAP_PACKS] = "tandem_packs", [MAP_TILES] = "tandem_tiles",
        [MAP_ROWS] = "tandem_rows",   [MAP_COLUMNS] = "tandem_columns",
        [MAP_LIST] = "tandem_list",   [MAP_SHORT_ROWS] = "tandem_short_rows"};
    return names[family];
}

static view_set operands_with(const writer *w, map_access access)
{
    view_set found = 0;
    for (int k = 0; k < count_operands(w); k++)
        found |= (view_set)(w->variant->accesses[k] == access) << k;
    return found;
}

static void write_parameter(const writer *w)
{
    int operands = count_operands(w);
    int vectors = __builtin_popcount(operands_with(w, ACCESS_DIRECT));
    if (w->variant->family == MAP_LIST)
        fprintf(w->out, "ListArguments<%d>", operands + vectors * list_capacity(operands, vectors));
    else
        fputs("Arguments<Formula::VIEWS>", w->out);
}

static void write_kernel(const writer *w, map_family family)
{
    const map_variant *variant = w->variant;
    view_set staged = operands_with(w, ACCESS_STAGED);

    fprintf(w->out,
            "extern \"C\" __global__ void __launch_bounds__(BLOCK_THREADS)\n"
            "%s(const __grid_constant__ ",
            map_kernel_name(family));
    write_parameter(w);
    fputs(" arguments) {\n"
          "    begin_kernel();\n",
          w->out);
    if (family == MAP_LIST)
        fprintf(w->out, "    map_list<Formula, %uU>(arguments);\n",
                operands_with(w, ACCESS_DIRECT));
    else if (family == MAP_PACKS)
        fputs("    map_packs<Formula>(arguments);\n", w->out);
    else if (family == MAP_TILES)
        fprintf(w->out, "    map_tiles<Formula, %d, %uU, %d, %d>(arguments);\n", variant->tile_side,
                staged, __builtin_popcount(staged), variant->widest_staged);
    else
        fprintf(w->out, "    reduce_%s(Formula(arguments.views), arguments);\n",
                family == MAP_COLUMNS ? "columns"
                : family == MAP_ROWS  ? "long_rows"
                                      : "short_rows");
    fputs("}\n", w->out);
}

tdm_status write_map_source(char **source, const tdm_program *program, const map_variant *variant)
{
    writer w = {.program = program, .variant = variant};
    tdm_status status = assign_phases(&w);
    if (status != TDM_OK)
        return status;

    size_t length = 0;
    *source = NULL;
    w.out = open_memstream(source, &length);
    if (w.out) {
        fputs(preamble, w.out);
        fputs(templates, w.out);
        write_formula(&w);
        write_kernel(&w, variant->family);
        if (variant->family == MAP_ROWS)
            write_kernel(&w, MAP_SHORT_ROWS);
        bool failed = ferror(w.out);
        if (fclose(w.out) == 0 && !failed && *source)
            return TDM_OK;
    }
    free(*source);
    *source = NULL;
    return tdm_fail(TDM_ERR_MEMORY, "out of host memory for a kernel's source");
}
