/* Tallies the checks of each public function, and writes them out at close or exit. */
#include "plugins/crosscheck/summary.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct tally {
    const char *function;
    uint64_t calls;
    uint64_t mismatches;
    double worst_share;
    struct tally *next; /* in the order of their names */
} tally;

struct summary {
    tally *tallies;
    pid_t owner; /* a forked child inherits the summary, but it is not the child's to write */
    bool written;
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
    if (s->written || s->owner != getpid())
        return;
    s->written = true;

    tally all = {0};
    for (const tally *t = s->tallies; t; t = t->next) {
        all.calls += t->calls;
        all.mismatches += t->mismatches;
    }

    flockfile(stderr);
    fprintf(stderr, "tandem crosscheck: %" PRIu64 " calls, %" PRIu64 " mismatches\n", all.calls,
            all.mismatches);
    for (const tally *t = s->tallies; t; t = t->next) {
        char share[32];
        tdm_format(share, sizeof share, "%.3g", t->worst_share);
        fprintf(stderr, "  %-26s %8" PRIu64 " calls, worst error %s of tolerance\n", t->function,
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

void summary_close(summary *s)
{
    take_lock();
    write_once(s);
    *link_to(s) = s->next;
    drop_lock();

    while (s->tallies) {
        tally *t = s->tallies;
        s->tallies = t->next;
        free(t);
    }
    free(s);
}

static tally *tally_for(summary *s, const char *function)
{
    tally **link = &s->tallies;
    while (*link && strcmp((*link)->function, function) < 0)
        link = &(*link)->next;
    if (*link && strcmp((*link)->function, function) == 0)
        return *link;

    tally *t = malloc(sizeof *t);
    if (t) {
        *t = (tally){.function = function, .next = *link};
        *link = t;
    }
    return t;
}

tdm_status summary_count(summary *s, const char *function, double share)
{
    take_lock();
    tally *t = tally_for(s, function);
    if (t) {
        t->calls++;
        t->mismatches += share > 1;
        t->worst_share = fmax(t->worst_share, share);
    }
    drop_lock();
    return t ? TDM_OK : tdm_fail(TDM_ERR_MEMORY, "out of memory");
}
