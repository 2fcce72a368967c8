/* Tallies the checks of each public function and each primitive, and writes them out. */
#include "plugins/crosscheck/summary.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct tally {
    const char *name;
    uint64_t calls;
    uint64_t mismatches;
    double worst_share;
    struct tally *next; /* in the order of their names */
} tally;

struct summary {
    tally *functions;
    tally *primitives;
    pid_t owner; /* a forked child inherits the summary, but it is not the child's to write */
    bool written;
    bool described; /* since the latest call */
    summary *next;
};

/* One thread may exit while others are at work, so the lock covers the tallies too. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static summary *open_summaries;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void write_once(summary *s)
{
    if (s->written || s->described || s->owner != getpid())
        return;
    s->written = true;

    tally all = {0};
    for (const tally *t = s->functions; t; t = t->next) {
        all.calls += t->calls;
        all.mismatches += t->mismatches;
    }

    flockfile(stderr);
    fprintf(stderr, "tandem crosscheck: %" PRIu64 " calls, %" PRIu64 " mismatches\n", all.calls,
            all.mismatches);
    for (const tally *t = s->functions; t; t = t->next) {
        char share[32];
        tdm_format(share, sizeof share, "%.3g", t->worst_share);
        fprintf(stderr, "  %-26s %8" PRIu64 " calls, worst error %s of tolerance\n", t->name,
                t->calls, share);
    }
    funlockfile(stderr);
}

__attribute__((constructor)) static void keep_lock_usable_after_fork(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

/* A destructor runs after the program's exit handlers, which may still make calls or close. */
__attribute__((destructor)) static void write_at_exit(void)
{
    take_lock();
    for (summary *s = open_summaries; s; s = s->next)
        write_once(s);
    drop_lock();
}

static summary **link_to(const summary *s)
{
    summary **link = &open_summaries;
    while (*link != s)
        link = &(*link)->next;
    return link;
}

tdm_status summary_open(summary **s)
{
    *s = calloc(1, sizeof **s);
    if (!*s)
        return tdm_fail(TDM_ERR_MEMORY, "out of memory");
    (*s)->owner = getpid();

    take_lock();
    *link_to(NULL) = *s;
    drop_lock();
    return TDM_OK;
}

void summary_write(summary *s)
{
    take_lock();
    write_once(s);
    drop_lock();
}

static void free_tallies(tally *t)
{
    while (t) {
        tally *next = t->next;
        free(t);
        t = next;
    }
}

void summary_close(summary *s)
{
    take_lock();
    write_once(s);
    *link_to(s) = s->next;
    drop_lock();

    free_tallies(s->functions);
    free_tallies(s->primitives);
    free(s);
}

/* Where a name is in a list, or else belongs. */
static tally **place_of(tally **list, const char *name)
{
    while (*list && strcmp((*list)->name, name) < 0)
        list = &(*list)->next;
    return list;
}

static bool is_named(const tally *t, const char *name)
{
    return t && strcmp(t->name, name) == 0;
}

static bool add_call(tally **list, const char *name, double share)
{
    tally **link = place_of(list, name);
    if (!is_named(*link, name)) {
        tally *added = malloc(sizeof *added);
        if (!added)
            return false;
        *added = (tally){.name = name, .next = *link};
        *link = added;
    }

    tally *t = *link;
    t->calls++;
    t->mismatches += share > 1;
    t->worst_share = fmax(t->worst_share, share);
    return true;
}

tdm_status summary_count(summary *s, const tdm_call *call, double share)
{
    take_lock();
    s->described = false;
    bool counted = add_call(&s->functions, call->function, share) &&
                   add_call(&s->primitives, tdm_describe_primitive(call->primitive)->name, share);
    drop_lock();
    return counted ? TDM_OK : tdm_fail(TDM_ERR_MEMORY, "out of memory");
}

static void describe_primitive(summary *s, const char *name, FILE *file)
{
    const tally *t = *place_of(&s->primitives, name);
    if (!is_named(t, name)) {
        fprintf(file, "%-26s  not run\n", name);
        return;
    }
    char share[32];
    tdm_format(share, sizeof share, "%.3g", t->worst_share);
    fprintf(file, "%-26s %8" PRIu64 " %11" PRIu64 "  %s\n", name, t->calls, t->mismatches, share);
}

void summary_describe(summary *s, FILE *file)
{
    take_lock();
    s->described = true;
    if (s->primitives) {
        fprintf(file, "%-26s %8s %11s  %s\n", "primitive", "calls", "mismatches",
                "worst error / tolerance");
        for (tdm_primitive p = 0; tdm_describe_primitive(p); p++)
            describe_primitive(s, tdm_describe_primitive(p)->name, file);
    }
    drop_lock();
}
