#include "tests/misuse/trial.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

enum { MOST_ARGUMENTS = 32, MOST_OFFERS = 1024, GREATEST_EXTENT = 15 };

typedef struct argument {
    const char *name;
    unsigned legal;
    unsigned offered, needed; /* of those liberties */
    unsigned extents;         /* a bit for each that an operand has */
    bool is_written;
} argument;

typedef struct offer {
    argument *argument;
    unsigned excuses;
    int emptied, stretched; /* the extents that become 0, and `vast` */
    int64_t vast;
} offer;

static struct search {
    const char *function;
    FILE *why; /* NULL while rows are only counted */
    int rows;
} search;

static struct row {
    bool has_begun;
    int trial; /* from 1 to `offers`, the number of the offer that is taken */
    int offers, handles;
    argument arguments[MOST_ARGUMENTS];
    argument all_operands;
    offer offer[MOST_OFFERS]; /* as the first call made them */
} row;

static struct attempt {
    int arguments, offers;
    argument *spoilt;
    unsigned excuses;
    char name[128];
} attempt;

/* ---- Arguments ---- */

void begin_argument(const char *name, unsigned legal)
{
    require(attempt.arguments < MOST_ARGUMENTS, "the row has too many arguments");
    argument *a = &row.arguments[attempt.arguments++];
    a->name = name;
    a->legal = legal;
}

void begin_handle(const char *name, unsigned legal)
{
    row.handles += row.trial == 0;
    begin_argument(name, legal);
}

static offer *new_offer(void)
{
    require(row.offers + 2 < MOST_OFFERS, "the row makes too many offers");
    return &row.offer[++row.offers];
}

/* Those of an offer's excuses that hold in this row. */
static unsigned excuses_of(const offer *o)
{
    return o->excuses & (o->argument->legal | (row.handles == 1 ? FOREIGN : 0));
}

static void take_offer(argument *a, const char *name)
{
    attempt.spoilt = a;
    attempt.excuses = excuses_of(&row.offer[row.trial]);
    a->offered |= attempt.excuses & a->legal;
    snprintf(attempt.name, sizeof attempt.name, "%s", name);
    tdm_log_line(TDM_LOG_DEBUG, "row %d of %s: \"%s\" as %s", search.rows, search.function, a->name,
                 name);
}

bool spoils(unsigned excuses, const char *format, ...)
{
    argument *a = &row.arguments[attempt.arguments - 1];
    if (row.trial == 0)
        *new_offer() = (offer){a, .excuses = excuses};
    if (++attempt.offers != row.trial)
        return false;

    char name[sizeof attempt.name];
    va_list values;
    va_start(values, format);
    vsnprintf(name, sizeof name, format, values);
    va_end(values);
    take_offer(a, name);
    return true;
}

bool is_spoilt(void)
{
    return attempt.spoilt == &row.arguments[attempt.arguments - 1];
}

/* ---- All operands at once ---- */

bool spoils_jointly(int rank, int64_t *shape, bool is_written)
{
    argument *a = &row.arguments[attempt.arguments - 1];
    const offer *o = &row.offer[row.trial];
    bool has_changed = false;
    int stretched = 0;

    a->is_written = is_written;
    for (int i = 0; i < rank; i++) {
        a->extents |= 1U << shape[i];
        if (shape[i] != o->emptied && shape[i] != o->stretched)
            continue;

        /* A shape with two vast extents could not be counted. */
        shape[i] = shape[i] == o->stretched && stretched++ == 0 ? o->vast : 0;
        has_changed = true;
    }
    return has_changed;
}

/* Whether both extents occur, and nothing would have to go through a vast operand. */
static bool is_worth_offering(int emptied, int stretched)
{
    const unsigned empty = 1U << emptied, vast = 1U << stretched;
    unsigned seen = 0;
    bool reads_vast = false, writes_small = false;
    for (const argument *a = row.arguments; a < row.arguments + attempt.arguments; a++) {
        unsigned has = a->extents & (empty | vast);
        seen |= has;
        if (has == vast && a->legal & ENDLESS)
            return false;
        reads_vast |= has == vast;
        writes_small |= a->is_written && !has;
    }
    return emptied != stretched && seen == (empty | vast) && !(reads_vast && writes_small);
}

static void offer_jointly(void)
{
    /* The second leaves room for the other extents, but not for their bytes. */
    static const int64_t sizes[] = {VAST_SIZE, INT64_MAX / 32};
    row.all_operands = (argument){"the operands", .legal = VAST, .needed = VAST};
    for (int emptied = 2; emptied <= GREATEST_EXTENT; emptied++)
        for (int stretched = 2; stretched <= GREATEST_EXTENT; stretched++)
            for (int i = 0; i < LENGTH_OF(sizes) && is_worth_offering(emptied, stretched); i++)
                *new_offer() = (offer){&row.all_operands, VAST, emptied, stretched, sizes[i]};
}

/* ---- Verdicts ---- */

static void complain(const char *fault)
{
    fprintf(search.why, "\n# row %d: ", search.rows);
    if (attempt.spoilt)
        fprintf(search.why, "\"%s\" as ", attempt.spoilt->name);
    fprintf(search.why, "%s: %s", attempt.name, fault);
}

static bool names_function(const char *message)
{
    size_t length = strlen(search.function);
    return strncmp(message, search.function, length) == 0 && message[length] == ':';
}

static void judge_success(void)
{
    if (attempt.excuses)
        attempt.spoilt->needed |= attempt.excuses;
    else if (attempt.spoilt)
        complain("accepted");
    else if (tdm_sync(tested) != TDM_OK)
        complain(tdm_last_error());
    strike_stage();
}

/* `message` is NULL for a function that gives none. */
static void judge_refusal(const char *message)
{
    if (message && !(attempt.spoilt && names_function(message)))
        complain(*message ? message : "refused without a message");
    else if (!attempt.spoilt)
        complain("refused");

    const char *change = is_on_host() ? find_change() : NULL;
    if (change) {
        complain(change);
        strike_stage();
    }
}

void judge_status(tdm_status status)
{
    status == TDM_OK ? judge_success() : judge_refusal(tdm_last_error());
}

void judge_tensor(tdm_tensor result)
{
    tdm_valid(own(result)) ? judge_success() : judge_refusal(tdm_last_error());
}

void judge_sparse(tdm_sparse result)
{
    tdm_sparse_valid(own_sparse(result)) ? judge_success() : judge_refusal(tdm_last_error());
}

void judge_answer(bool accepted)
{
    accepted ? judge_success() : judge_refusal(NULL);
}

/* ---- Rows ---- */

static void end_row(void)
{
    strike_stage();
    for (const argument *a = row.arguments; a < row.arguments + attempt.arguments; a++)
        if (a->offered & ~a->needed)
            fprintf(search.why,
                    "\n# row %d: \"%s\" claims the liberties %#x, and has no use for them",
                    search.rows, a->name, a->offered & ~a->needed);
    row = (struct row){0};
}

static bool is_passed_over(const offer *o)
{
    unsigned excuses = excuses_of(o);
    if (is_on_host())
        return excuses & ENDLESS;

    /* What fails for memory on the host may need none on a GPU, and run for years. */
    return excuses || o->excuses & ENDLESS;
}

static int next_offer(void)
{
    if (row.trial == 0)
        offer_jointly();
    int next = row.trial + 1;
    while (next <= row.offers && is_passed_over(&row.offer[next]))
        next++;
    return next;
}

bool next_trial(const char *callee)
{
    if (search.function && strcmp(callee, search.function) != 0)
        return false;
    search.rows += !row.has_begun;
    if (!search.why)
        return false;

    if (!row.has_begun) {
        row.has_begun = true;
    } else if (row.trial > row.offers) {
        end_row();
        return false;
    } else {
        row.trial = next_offer();
    }

    const char *change = row.trial > row.offers ? find_change() : NULL;
    attempt = (struct attempt){.name = "the valid call"};
    if (change)
        complain(formatted("a refusal before it %s", change));
    set_stage(callee);

    const offer *o = &row.offer[row.trial];
    if (o->vast)
        take_offer(&row.all_operands, formatted("of extents 0 for %d and %" PRId64 " for %d",
                                                o->emptied, o->vast, o->stretched));
    tdm_fail(TDM_OK, "%s", ""); /* so that no earlier message can pass for this call's */
    return true;
}

void try_rows(void (*rows)(void), const char *callee, FILE *why)
{
    /* A failed assertion leaves a row half done. */
    row = (struct row){0};
    forget_stage();
    search = (struct search){.function = callee, .why = why};
    rows();
}

int count_rows(void (*rows)(void), const char *callee)
{
    try_rows(rows, callee, NULL);
    return search.rows;
}
