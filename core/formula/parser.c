/* Recursive descent over:
 *
 *     formula    = {name "=" expression ";"} expression {"," expression}
 *     expression = binary ["?" expression ":" expression]
 *     binary     = unary {operator unary}, with C's precedence
 *     unary      = ("-" | "+" | "!" | "~") unary | "(" expression ")" | number | name | call
 *     call       = name "(" expression {"," expression} ")"
 *
 * A rule returns its node. After the first error the text seems to end, so the rules unwind with no
 * checks of their own.
 */
#include "core/formula/parser.h"

#include "core/error.h"
#include "core/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

typedef struct name {
    const char *start;
    int length;
} name;

typedef struct parser {
    const char *text;
    const char *at; /* the next token */
    bool failed;
    int depth;
    int letters; /* that may name inputs */
    graph *graph;

    struct {
        name name;
        int node;
    } bindings[TDM_MAX_FORMULA_STEPS];
    int binding_count;
} parser;

/* An operator comes before any that its spelling starts with. */
static const struct binary_operator {
    tdm_opcode opcode;
    int precedence;
} operators[] = {
    {TDM_OP_OR, 1},         {TDM_OP_AND, 2},        {TDM_OP_BIT_OR, 3},
    {TDM_OP_BIT_XOR, 4},    {TDM_OP_BIT_AND, 5},    {TDM_OP_EQUAL, 6},
    {TDM_OP_NOT_EQUAL, 6},  {TDM_OP_SHIFT_LEFT, 8}, {TDM_OP_SHIFT_RIGHT, 8},
    {TDM_OP_LESS_EQUAL, 7}, {TDM_OP_LESS, 7},       {TDM_OP_GREATER_EQUAL, 7},
    {TDM_OP_GREATER, 7},    {TDM_OP_ADD, 9},        {TDM_OP_SUBTRACT, 9},
    {TDM_OP_MULTIPLY, 10},  {TDM_OP_DIVIDE, 10},    {TDM_OP_REMAINDER, 10},
};

static int parse_expression(parser *p);

TDM_PRINTF(3, 4) static int refuse(parser *p, const char *where, const char *format, ...)
{
    if (p->failed)
        return 0;

    char problem[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_text(problem, sizeof problem, format, arguments);
    va_end(arguments);

    if (*where)
        tdm_fail(TDM_ERR_FORMULA, "at byte %td of the formula, \"%.24s\": %s", where - p->text + 1,
                 where, problem);
    else
        tdm_fail(TDM_ERR_FORMULA, "at the end of the formula: %s", problem);
    p->failed = true;
    p->at = "";
    return 0;
}

/* ---- Tokens ---- */

static const char *after_blanks(const char *text)
{
    return text + strspn(text, " \t\r\n\f\v");
}

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

static bool looks_at(const parser *p, const char *token)
{
    return strncmp(p->at, token, strlen(token)) == 0;
}

static bool accept(parser *p, const char *token)
{
    if (!looks_at(p, token))
        return false;
    p->at = after_blanks(p->at + strlen(token));
    return true;
}

static void expect(parser *p, const char *token)
{
    if (!accept(p, token))
        refuse(p, p->at, "expected \"%s\"", token);
}

static name name_at(const char *text)
{
    return (name){text, is_one_of(*text, LETTERS) ? (int)strspn(text, LETTERS DIGITS) : 0};
}

static bool spells(name n, const char *word, size_t length)
{
    return length == (size_t)n.length && memcmp(n.start, word, length) == 0;
}

/* ---- Nodes ---- */

static bool same_node(const tdm_step *a, const tdm_step *b)
{
    return a->opcode == b->opcode && a->integer == b->integer &&
           memcmp(a->arguments, b->arguments, sizeof a->arguments) == 0 &&
           (a->real == b->real || (isnan(a->real) && isnan(b->real)));
}

static int add_node(parser *p, tdm_step node)
{
    graph *g = p->graph;
    for (int i = 0; i < g->node_count; i++)
        if (same_node(&g->nodes[i], &node))
            return i;

    if (g->node_count == TDM_MAX_FORMULA_STEPS)
        return refuse(p, p->at, "there are more than %d steps", TDM_MAX_FORMULA_STEPS);
    g->nodes[g->node_count] = node;
    return g->node_count++;
}

static int add_operation(parser *p, tdm_opcode opcode, int x, int y, int z)
{
    return add_node(p, (tdm_step){.opcode = opcode, .arguments = {x, y, z}});
}

static int add_leaf(parser *p, tdm_opcode opcode, int64_t integer, double real)
{
    return add_node(p, (tdm_step){opcode, {-1, -1, -1}, integer, real});
}

static int add_fraction(parser *p, double value)
{
    p->graph->has_fraction = true;
    return add_leaf(p, TDM_OP_LITERAL, 0, value);
}

/* ---- Rules ---- */

static int parse_number(parser *p)
{
    const char *start = p->at;
    const char *end = NULL;
    double real = parse_real(start, &end);
    if (is_one_of(*end, LETTERS DIGITS "."))
        return refuse(p, start, "this is not a number");
    if (isinf(real))
        return refuse(p, start, "this number is too large for a double");
    p->at = after_blanks(end);

    char *integer_end = NULL;
    errno = 0;
    int base = start[0] == '0' && is_one_of(start[1], "xX") ? 16 : 10;
    intmax_t integer = strtoimax(start, &integer_end, base);
    if (integer_end != end || errno != 0)
        return add_fraction(p, real);
    if (base == 10 && start[0] == '0' && integer != 0)
        return refuse(p, start, "C would read this as octal; drop the leading zero");
    return add_leaf(p, TDM_OP_LITERAL, integer, real);
}

static const tdm_opcode_info *find_function(parser *p, name n, tdm_opcode *opcode)
{
    name_list known = {0};
    const tdm_opcode_info *info = NULL;

    for (*opcode = 0; (info = tdm_describe_opcode(*opcode)); ++*opcode) {
        if (info->arity == 0 || !is_one_of(info->name[0], LETTERS))
            continue;
        if (spells(n, info->name, strlen(info->name)))
            return info;
        add_name(&known, info->name);
    }
    refuse(p, n.start, "there is no such function; the choices are: %s", known.text);
    return NULL;
}

static int parse_call(parser *p, name n)
{
    tdm_opcode opcode = 0;
    const tdm_opcode_info *function = find_function(p, n, &opcode);
    if (!function)
        return 0;

    int arguments[3] = {-1, -1, -1};
    int count = 0;
    do {
        arguments[count++] = parse_expression(p);
    } while (count < 3 && accept(p, ","));

    if (count == 2 && (opcode == TDM_OP_MAX || opcode == TDM_OP_MIN))
        return refuse(p, n.start, "%s is a reduction; the elementwise function is %simum",
                      function->name, function->name);
    if (count != function->arity)
        return refuse(p, n.start, "%s takes %d argument%s", function->name, function->arity,
                      function->arity == 1 ? "" : "s");
    expect(p, ")");

    int node = add_operation(p, opcode, arguments[0], arguments[1], arguments[2]);
    if (function->reduces) {
        if (p->graph->reduction >= 0 && p->graph->reduction != node)
            return refuse(p, n.start, "a formula may hold only one reduction");
        p->graph->reduction = node;
    }
    return node;
}

static int parse_name(parser *p)
{
    name n = name_at(p->at);
    p->at = after_blanks(p->at + n.length);
    if (accept(p, "("))
        return parse_call(p, n);

    for (int i = p->binding_count - 1; i >= 0; i--)
        if (spells(p->bindings[i].name, n.start, (size_t)n.length))
            return p->bindings[i].node;

    int letter = n.start[0] - 'a';
    if (n.length == 1 && letter >= 0 && letter < p->letters)
        return add_leaf(p, TDM_OP_INPUT, letter, 0);
    if (spells(n, "inf", 3))
        return add_fraction(p, INFINITY);
    if (spells(n, "nan", 3))
        return add_fraction(p, NAN);
    return refuse(p, n.start, "this name is unknown; the inputs are a, b, c, ... in order");
}

static int nested(parser *p, int (*rule)(parser *))
{
    if (p->depth > TDM_MAX_FORMULA_DEPTH)
        return refuse(p, p->at, "nesting is deeper than %d", TDM_MAX_FORMULA_DEPTH);

    p->depth++;
    int node = rule(p);
    p->depth--;
    return node;
}

static int parse_unary(parser *p)
{
    static const tdm_opcode prefixes[] = {TDM_OP_NEGATE, TDM_OP_NOT, TDM_OP_BIT_NOT};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (accept(p, tdm_describe_opcode(prefixes[i])->name))
            return add_operation(p, prefixes[i], nested(p, parse_unary), -1, -1);
    if (accept(p, "+"))
        return nested(p, parse_unary);

    if (accept(p, "(")) {
        int node = parse_expression(p);
        expect(p, ")");
        return node;
    }
    if (is_one_of(*p->at, DIGITS "."))
        return parse_number(p);
    if (is_one_of(*p->at, LETTERS))
        return parse_name(p);
    return refuse(p, p->at, "expected a number, a name or \"(\"");
}

static const struct binary_operator *next_operator(const parser *p)
{
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (looks_at(p, tdm_describe_opcode(operators[i].opcode)->name))
            return &operators[i];
    return NULL;
}

static int parse_binary(parser *p, int least_precedence)
{
    int left = parse_unary(p);
    for (;;) {
        const struct binary_operator *next = next_operator(p);
        if (!next || next->precedence < least_precedence)
            return left;

        expect(p, tdm_describe_opcode(next->opcode)->name);
        int right = parse_binary(p, next->precedence + 1);
        left = add_operation(p, next->opcode, left, right, -1);
    }
}

static int parse_conditional(parser *p)
{
    int condition = parse_binary(p, 0);
    if (!accept(p, "?"))
        return condition;

    int if_true = parse_expression(p);
    expect(p, ":");
    int if_false = parse_expression(p);
    return add_operation(p, TDM_OP_SELECT, condition, if_true, if_false);
}

static int parse_expression(parser *p)
{
    return nested(p, parse_conditional);
}

/* Returns whether there was one. */
static bool parse_binding(parser *p)
{
    name n = name_at(p->at);
    const char *sign = after_blanks(p->at + n.length);
    if (n.length == 0 || sign[0] != '=' || sign[1] == '=')
        return false;
    if (p->binding_count == TDM_MAX_FORMULA_STEPS)
        return refuse(p, n.start, "there are more than %d names", TDM_MAX_FORMULA_STEPS);

    p->at = after_blanks(sign + 1);
    int node = parse_expression(p);
    expect(p, ";");
    p->bindings[p->binding_count].name = n;
    p->bindings[p->binding_count++].node = node;
    return true;
}

static int add_scaled(parser *p, int letter, int node)
{
    return add_operation(p, TDM_OP_MULTIPLY, add_leaf(p, TDM_OP_INPUT, letter, 0), node, -1);
}

static int add_blend(parser *p, blend_kind blend, int result)
{
    int scaled = add_scaled(p, ALPHA_LETTER, result);
    if (blend == BLEND_ALPHA)
        return scaled;
    int kept = add_scaled(p, BETA_LETTER, add_leaf(p, TDM_OP_INPUT, OLD_LETTER, 0));
    return add_operation(p, TDM_OP_ADD, scaled, kept, -1);
}

tdm_status parse_formula(const char *text, blend_kind blend, graph *parsed)
{
    *parsed = (graph){.reduction = -1};
    parser p = {.text = text, .at = after_blanks(text), .graph = parsed};
    p.letters = TDM_MAX_FORMULA_INPUTS - (blend == BLEND_NONE ? 0 : BLEND_INPUTS);

    while (parse_binding(&p))
        continue;
    do {
        if (parsed->result_count == TDM_MAX_FORMULA_OUTPUTS)
            refuse(&p, p.at, "there are more than %d results", TDM_MAX_FORMULA_OUTPUTS);
        else
            parsed->results[parsed->result_count++] = parse_expression(&p);
    } while (accept(&p, ","));

    if (*p.at)
        refuse(&p, p.at, "expected an operator, or the end");
    if (blend != BLEND_NONE)
        parsed->results[0] = add_blend(&p, blend, parsed->results[0]);
    return p.failed ? TDM_ERR_FORMULA : TDM_OK;
}
