/* The benchmark's one rule of timing. peer.py has the same. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

double seconds_now(void);

/* Makes that many calls, and waits for them. */
typedef void batch_runner(const void *job, int calls);

/* Makes calls until a GPU has settled at the speed that its power allows. */
void heat_up(batch_runner *run, const void *job);

/* Warms up, and returns the median time of a call. `calls` fixes a batch's, unless it is 0. */
double seconds_per_call(batch_runner *run, const void *job, int calls);

#endif
