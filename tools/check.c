/* tandem check: runs the conformance suite's cases, and exercises for the primitives that those do
 * not reach. The crosscheck plug-in judges each call, and keeps the account. */
#include <string.h>
#include <unistd.h>

#include "tests/conformance/cases.h"
#include "tools/command.h"
#include "tools/exercises.h"

typedef struct checker {
    tdm_context *ctx;
    bool thorough;
    const char *only;            /* what the names of the cases to run contain */
    int chosen, started, failed; /* cases */
    char why[2048];              /* the case in hand failed */
} checker;

/* ---- Progress: one line that changes on a terminal, and a line for each case elsewhere ---- */

static void clear_progress(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

static void show_progress(checker *c, const char *name)
{
    clear_progress();
    fprintf(stderr, "[%d/%d] %s%c", ++c->started, c->chosen, name,
            isatty(STDERR_FILENO) ? ' ' : '\n');
}

static void report_failure(checker *c, const char *name)
{
    c->failed++;
    clear_progress();
    printf("FAILED %s: %s\n", name, c->why);
    fflush(stdout);
}

/* ---- Running ---- */

/* Each kind of trial of a formula costs a GPU a compilation, so a quick check gives a formula one
 * trial, and the kinds take turns. */
static bool passes_trials(checker *c, const test_case *t, FILE *why)
{
    plan *p = new_plan(t, NULL);
    int first = 0, end = count_trials(p, c->thorough ? LAYOUTS : BASIC);
    if (!c->thorough && (t->call.function <= EVAL || t->call.function == ADAM)) {
        first = (int)(t - cases) % end;
        end = first + 1;
    }

    bool ok = true;
    for (int i = first; ok && i < end; i++)
        ok = perform_trial(c->ctx, p, i, why);
    free_plan(p);
    return ok;
}

static void run_case(checker *c, const test_case *t)
{
    show_progress(c, t->name);
    FILE *why = checked(fmemopen(c->why, sizeof c->why, "w"));
    bool ok = passes_trials(c, t, why);
    fclose(why);
    if (!ok) {
        report_failure(c, t->name);
        tdm_sync(c->ctx); /* a fault in its data is not the next case's */
    }
}

static void keep_first_failure(tdm_status status, const char *message, void *user)
{
    (void)status;
    checker *c = user;
    if (!c->why[0])
        snprintf(c->why, sizeof c->why, "%s", message);
}

static void run_exercise(checker *c, const exercise *e)
{
    show_progress(c, e->name);
    c->why[0] = '\0';
    tdm_set_error_handler(c->ctx, keep_first_failure, c);
    e->run(c->ctx, TDM_F32);
    e->run(c->ctx, TDM_F64);
    tdm_sync(c->ctx);
    tdm_set_error_handler(c->ctx, NULL, NULL);
    if (c->why[0])
        report_failure(c, e->name);
}

/* ---- Choosing. The exercises are numbered after the cases. ---- */

static const char *name_of(int i)
{
    return i < case_count ? cases[i].name : exercises[i - case_count].name;
}

/* The first chosen one from `i` on, or -1. */
static int next_chosen(const checker *c, int i)
{
    for (; i < case_count + exercise_count; i++)
        if (strstr(name_of(i), c->only))
            return i;
    return -1;
}

static verdict list_chosen(const checker *c)
{
    for (int i = 0; (i = next_chosen(c, i)) >= 0; i++)
        puts(name_of(i));
    return FINE;
}

static verdict run_chosen(checker *c)
{
    for (int i = 0; (i = next_chosen(c, i)) >= 0; i++) {
        if (i < case_count)
            run_case(c, &cases[i]);
        else
            run_exercise(c, &exercises[i - case_count]);
    }
    clear_progress();

    tdm_layer_describe(tdm_outermost_layer(c->ctx), stdout);
    printf("%d cases, %d failed\n", c->started, c->failed);
    return c->failed == 0 ? FINE : FAILED;
}

/* ---- The command ---- */

static verdict run(int argc, char **argv)
{
    static const struct option options[] = {{"backend", required_argument, NULL, 'b'},
                                            {"against", required_argument, NULL, 'a'},
                                            {"only", required_argument, NULL, 'o'},
                                            {"thorough", no_argument, NULL, 't'},
                                            {"list", no_argument, NULL, 'l'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    checker c = {.only = ""};
    const char *backend = NULL, *against = NULL;
    bool list = false;
    for (int option; (option = next_option(argc, argv, options)) != -1;) {
        switch (option) {
        case 'b': backend = optarg; break;
        case 'a': against = optarg; break;
        case 'o': c.only = optarg; break;
        case 't': c.thorough = true; break;
        case 'l': list = true; break;
        }
    }
    take_operands(argc, argv, 0);
    for (int i = 0; (i = next_chosen(&c, i)) >= 0; i++)
        c.chosen++;
    if (c.chosen == 0)
        refuse("no case has '%s' in its name", c.only);
    if (list)
        return list_chosen(&c);

    c.ctx = open_checked(backend, against, "same");
    verdict result = run_chosen(&c);
    tdm_close(c.ctx);
    return result;
}

const command check_command = {
    .name = "check",
    .operands = "[OPTION...]",
    .summary = "run every primitive on one back end against another",
    .help = "Runs every primitive on two back ends, and prints the worst error of each as a\n"
            "share of its tolerance. Progress goes to standard error.\n"
            "  --backend SPEC  the back end to check (as TANDEM_BACKEND says)\n"
            "  --against SPEC  the other (cpu, or reference if the first is cpu)\n"
            "  --only TEXT     take only the cases with this in their names\n"
            "  --thorough      try every layout of the operands, which takes minutes on a GPU\n"
            "  --list          name the cases, and run none\n",
    .run = run,
};
