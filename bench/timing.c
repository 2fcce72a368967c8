#include "bench/timing.h"

#include <stdlib.h>
#include <time.h>

#define WARM_SECONDS 0.01
#define HEAT_SECONDS 1.5
#define BATCH_SECONDS 0.005
enum { BATCHES = 11 };

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double time_batch(batch_runner *run, const void *job, int calls)
{
    double start = seconds_now();
    run(job, calls);
    return seconds_now() - start;
}

/* Returns the number of calls that fill a batch. */
static int warm_up(batch_runner *run, const void *job)
{
    for (int calls = 1;; calls *= 2) {
        double seconds = time_batch(run, job, calls);
        if (seconds >= WARM_SECONDS)
            return 1 + (int)(calls * BATCH_SECONDS / seconds);
    }
}

void heat_up(batch_runner *run, const void *job)
{
    double end = seconds_now() + HEAT_SECONDS;
    for (int calls = warm_up(run, job); seconds_now() < end;)
        run(job, calls);
}

static int compare_doubles(const void *left, const void *right)
{
    double x = *(const double *)left, y = *(const double *)right;
    return (x > y) - (x < y);
}

double seconds_per_call(batch_runner *run, const void *job, int calls)
{
    int filling = warm_up(run, job);
    if (calls == 0)
        calls = filling;

    double seconds[BATCHES];
    for (int i = 0; i < BATCHES; i++)
        seconds[i] = time_batch(run, job, calls) / calls;
    qsort(seconds, BATCHES, sizeof *seconds, compare_doubles);
    return seconds[BATCHES / 2];
}
