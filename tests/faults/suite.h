/* The parts of the program. All but that of exhaustion run on the current stack. */
#ifndef TESTS_FAULTS_SUITE_H
#define TESTS_FAULTS_SUITE_H

#include "tests/faults/ration.h"
#include "tests/faults/stacks.h"

void run_allocation_tests(void);
void run_ending_tests(void);
void run_exhaustion_tests(void);
void run_growth_tests(void);
void run_replay_tests(void);

/* How many entries a folder such as /proc/self/fd has. */
int count_entries(const char *folder);

#endif
