#include "plugins/common/text.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <stdarg.h>

#include "backends/common/element.h"

/* Written out, a formula that uses its steps many times over can grow exponentially. */
enum { LONGEST_FORMULA = 400 };

void say(text *t, const char *format, ...)
{
    size_t room = sizeof t->bytes - t->length;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(t->bytes + t->length, room, format, arguments);
    va_end(arguments);
    t->length += (size_t)length < room ? (size_t)length : room - 1;
}

void say_real(text *t, double value, int digits)
{
    char number[32];
    tdm_format(number, sizeof number, "%.*g", digits, value);
    say(t, "%s", isnan(value) ? "nan" : number); /* its sign means nothing */
}

void say_element(text *t, const void *data, tdm_dtype type, int64_t place)
{
    if (is_integer_type(type))
        say(t, "%" PRId64, load_integer(data, type, place));
    else
        say_real(t, load_real(data, type, place), type == TDM_F64 ? 17 : 9);
}

void say_list(text *t, const int64_t *values, int count, const char *separator)
{
    for (int i = 0; i < count; i++)
        say(t, "%s%" PRId64, i > 0 ? separator : "", values[i]);
}

void say_shape(text *t, const tdm_operand *x)
{
    say(t, "%s %s", tdm_dtype_name(x->type), x->rank == 0 ? "scalar" : "");
    say_list(t, x->shape, x->rank, " x ");
}

void say_origin(text *t, const char *function, const char *label)
{
    say(t, "%s%s%s", function, *label ? " in " : "", label);
}

void say_call(text *t, const tdm_call *call, const char *label)
{
    say(t, "call %" PRIu64 ", %s (%s)", call->number, call->function,
        tdm_describe_primitive(call->primitive)->name);
    say_origin(t, "", label);
}

void say_operand(text *t, const tdm_call *call, int operand)
{
    if (!call->program)
        say(t, "%s", tdm_describe_primitive(call->primitive)->operands[operand]);
    else if (operand >= call->output_count)
        say(t, "in%d", operand - call->output_count);
    else if (call->output_count > 1)
        say(t, "out%d", operand);
    else
        say(t, "out");
}

void say_position(text *t, const tdm_call *call, int operand, const int64_t *position)
{
    say_operand(t, call, operand);
    say(t, "[");
    say_list(t, position, call->operands[operand].rank, ", ");
    say(t, "]");
}

static void say_step(text *t, const tdm_program *program, int number, bool is_inner, size_t end)
{
    const tdm_step *step = &program->steps[number];
    const tdm_opcode_info *op = tdm_describe_opcode(step->opcode);
    bool is_function = isalpha((unsigned char)op->name[0]);
    bool is_enclosed = is_function || (is_inner && op->arity > 1);

    if (t->length >= end) {
        say(t, "..");
    } else if (step->opcode == TDM_OP_INPUT) {
        say(t, "in%" PRId64, step->integer);
    } else if (step->opcode == TDM_OP_LITERAL) {
        say_real(t, step->real, DBL_DIG);
    } else {
        say(t, "%s%s", is_function || op->arity == 1 ? op->name : "", is_enclosed ? "(" : "");
        for (int i = 0; i < op->arity; i++) {
            if (i > 0 && is_function)
                say(t, ", ");
            else if (i > 0)
                say(t, " %.*s ", op->arity == 3 ? 1 : 2, op->name + i - 1); /* "?:" is in two */
            say_step(t, program, step->arguments[i], !is_function, end);
        }
        say(t, "%s", is_enclosed ? ")" : "");
    }
}

static void say_formula(text *t, const tdm_program *program)
{
    size_t end = t->length + LONGEST_FORMULA;
    for (int i = 0; i < program->output_count; i++) {
        say(t, "%s", i > 0 ? ", " : "");
        say_step(t, program, program->results[i], false, end < sizeof t->bytes ? end : 0);
    }
}

static void say_layout(text *t, const tdm_operand *x)
{
    if (x->immediate) {
        say_real(t, x->value, DBL_DIG);
        return;
    }
    say_shape(t, x);
    say(t, ", strides ");
    say_list(t, x->strides, x->rank, ", ");
}

void say_details(text *t, const tdm_call *call, const char *separator)
{
    if (call->program) {
        say(t, "%sformula: ", separator);
        say_formula(t, call->program);
    }
    for (int i = 0; i < call->operand_count; i++) {
        say(t, "%s", separator);
        say_operand(t, call, i);
        say(t, ": ");
        say_layout(t, &call->operands[i]);
    }
    const char *const *attributes = tdm_describe_primitive(call->primitive)->attributes;
    for (int i = 0; attributes[i]; i++) {
        say(t, "%s%s: ", separator, attributes[i]);
        say_real(t, call->attributes[i], DBL_DIG);
    }
    for (int i = 0; i < TDM_MAX_WINDOW_RANK && call->window[i].taps; i++) {
        const tdm_window_axis *w = &call->window[i];
        say(t, "%staps, stride, dilation, padding: ", separator);
        say_list(t, (int64_t[]){w->taps, w->stride, w->dilation, w->padding}, 4, ", ");
    }
}
