/* tandem diff: pairs the objects of two inputs by key, and compares each pair.
 *
 * The inputs are read in turn, and an object waits only until its partner comes. So neither has to
 * seek, and tables in the same order cost the memory of one pair.
 */
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "tools/comparison.h"
#include "tools/input.h"

typedef struct waiter {
    char *key; /* first, so that a pointer to a key can stand for a waiter in a search */
    tdm_object object;
} waiter;

typedef struct side {
    input input;
    void *waiters; /* a tree of tsearch() */
} side;

typedef struct diff {
    side a, b;
    closeness rule;
    verdict result; /* the worst so far */
} diff;

static void note(diff *d, verdict result)
{
    d->result = result > d->result ? result : d->result;
}

/* ---- Objects without partners ---- */

static int by_key(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void free_waiter(void *node)
{
    waiter *w = node;
    tdm_object_free(&w->object);
    free(w->key);
    free(w);
}

/* Takes over the object, if it succeeds. */
static verdict keep_waiting(side *s, tdm_object *object)
{
    char *key = s->input.key;
    if (tfind(&key, &s->waiters, by_key))
        return complain("%s repeats the key '%s'", s->input.name, key);

    waiter *w = calloc(1, sizeof *w);
    if (!w)
        return complain("out of memory");
    w->key = strdup(key);
    if (!w->key || !tsearch(w, &s->waiters, by_key)) {
        free_waiter(w);
        return complain("out of memory");
    }
    w->object = *object;
    *object = (tdm_object){0};
    return FINE;
}

/* For the caller to free; NULL if there is none. */
static waiter *take_waiter(side *s, const char *key)
{
    waiter **found = tfind(&key, &s->waiters, by_key);
    waiter *w = found ? *found : NULL;
    if (w)
        tdelete(w, &s->waiters, by_key);
    return w;
}

static verdict report_alone(const side *s, const char *key)
{
    put_safely(key, stdout);
    fputs(": only in ", stdout);
    put_safely(s->input.name, stdout);
    putchar('\n');
    return FAILED;
}

static void report_waiter(const void *node, VISIT visit, void *s)
{
    if (visit == postorder || visit == leaf)
        report_alone(s, (*(waiter *const *)node)->key);
}

static void report_waiters(diff *d, side *s)
{
    twalk_r(s->waiters, report_waiter, s);
    note(d, s->waiters ? FAILED : FINE);
}

/* ---- Pairing ---- */

static verdict meet(diff *d, side *s, side *other, tdm_object *object)
{
    const input *in = &s->input;
    waiter *partner = take_waiter(other, in->key);
    if (!partner)
        return other->input.ended ? report_alone(s, in->key) : keep_waiting(s, object);

    const char *key = in->has_keys || in->count > 1 ? in->key : NULL;
    verdict result = s == &d->a ? compare_objects(key, object, &partner->object, d->rule)
                                : compare_objects(key, &partner->object, object, d->rule);
    free_waiter(partner);
    return result;
}

static void advance(diff *d, side *s, side *other)
{
    tdm_object object;
    if (!read_next(&s->input, &object))
        note(d, TROUBLE);
    else if (object.kind)
        note(d, meet(d, s, other, &object));
    tdm_object_free(&object);
}

static void compare_inputs(diff *d)
{
    bool a_is_next = true;
    for (; !d->a.input.ended || !d->b.input.ended; a_is_next = !a_is_next) {
        advance(d, a_is_next ? &d->a : &d->b, a_is_next ? &d->b : &d->a);
        if (d->result == TROUBLE)
            return;
    }
    report_waiters(d, &d->a);
    report_waiters(d, &d->b);
}

/* ---- The command ---- */

static verdict open_sides(diff *d, tdm_context *ctx)
{
    input *a = &d->a.input, *b = &d->b.input;
    bool wants_key = a->only_key != NULL;
    if (!open_input(a, ctx) || !open_input(b, ctx))
        return TROUBLE;
    if (wants_key && !a->only_key && !b->only_key)
        return complain("neither %s nor %s is a table, so --key does not apply", a->name, b->name);
    if (a->has_keys != b->has_keys)
        return complain("only %s is a table; choose one of its entries with --key",
                        a->has_keys ? a->name : b->name);
    return FINE;
}

static void close_side(side *s)
{
    tdestroy(s->waiters, free_waiter);
    close_input(&s->input);
}

static double parse_tolerance(const char *option, const char *text)
{
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value) || value < 0)
        refuse("%s takes a finite number that is not negative, not '%s'", option, text);
    return value;
}

static verdict run(int argc, char **argv)
{
    static const struct option options[] = {
        {"atol", required_argument, NULL, 'a'}, {"rtol", required_argument, NULL, 'r'},
        {"type", required_argument, NULL, 't'}, {"key", required_argument, NULL, 'k'},
        {"help", no_argument, NULL, 'h'},       {0}};
    diff d = {0};
    input both = {0};
    for (int option; (option = next_option(argc, argv, options)) != -1;) {
        switch (option) {
        case 'a': d.rule.absolute = parse_tolerance("--atol", optarg); break;
        case 'r': d.rule.relative = parse_tolerance("--rtol", optarg); break;
        case 't': both.type = parse_choice("--type", optarg, TYPES, TDM_F32); break;
        case 'k': both.only_key = optarg; break;
        }
    }
    char **names = take_operands(argc, argv, 2);
    if (strcmp(names[0], "-") == 0 && strcmp(names[1], "-") == 0)
        refuse("only one of A and B can be standard input");
    d.a.input = d.b.input = both;
    d.a.input.name = names[0];
    d.b.input.name = names[1];

    tdm_context *ctx = open_for_files();
    d.result = open_sides(&d, ctx);
    if (d.result == FINE)
        compare_inputs(&d);
    close_side(&d.b);
    close_side(&d.a);
    tdm_close(ctx);
    return d.result;
}

const command diff_command = {
    .name = "diff",
    .operands = "[OPTION...] A B",
    .summary = "compare the values in two files or tables",
    .help =
        "Compares the values in two files of any formats, or in two tables key by key, and\n"
        "names the worst element. a and b agree if |a - b| <= atol + rtol |b|, or both are NaN.\n"
        "  --atol X     the absolute tolerance (0)\n"
        "  --rtol X     the relative tolerance (0)\n"
        "  --type TYPE  convert both first; f32 compares floats with their text exactly\n"
        "  --key KEY    take only this entry of a table\n",
    .run = run,
};
