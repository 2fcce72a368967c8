/* What every example does as a command. A failure ends the program with a message. */
#ifndef EXAMPLES_COMMAND_H
#define EXAMPLES_COMMAND_H

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <tandem/tandem.h>

static inline void give_up(tdm_status status, const char *message, void *user)
{
    (void)status;
    (void)user;
    errx(1, "%s", message);
}

/* Opens the back end that the environment names. No call on it needs a check. */
static inline tdm_context *open_context(void)
{
    tdm_context *ctx;
    if (tdm_open(&ctx, NULL, NULL) != TDM_OK)
        errx(1, "%s", tdm_last_error());
    tdm_set_error_handler(ctx, give_up, NULL);
    return ctx;
}

static inline int parse_count(const char *option, const char *text, int most)
{
    char *end;
    long long count = strtoll(text, &end, 10);
    if (*end || count < 1 || count > most)
        errx(2, "%s takes a whole number from 1 to %d, not '%s'", option, most, text);
    return (int)count;
}

static inline void flush_output(void)
{
    if (fflush(stdout) != 0)
        err(1, "standard output");
}

static inline double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

#endif
