/* The back ends and plug-ins that the tests of this folder run on. */
#ifndef TESTS_FAULTS_STACKS_H
#define TESTS_FAULTS_STACKS_H

#include "tests/faults/tour.h"
#include "tests/harness.h"

typedef struct stack {
    const char *backend, *plugins;
    bool on_gpu;
    bool has_all;  /* the plug-ins at once */
    bool is_extra; /* one plug-in over cpu or cuda, and TANDEM_SLOW is not asked */
} stack;

/* That of the running tests. */
extern stack current;

/* Begins a group for each stack in turn, and calls `run` in it. Drops the plug-ins' reports. */
void for_each_stack(const char *name, void (*run)(void));

tdm_status open_current(tdm_context **ctx);

/* Forks a child that runs `job`, which returns what went wrong, or NULL. */
pid_t start_child(const char *(*job)(void *), void *argument);

/* Waits, and asserts that the child exited with 0. */
void assert_ends_well(pid_t child);

/* Of the libtandem that is loaded. */
const char *library_path(void);

#endif
