#ifndef TESTS_FILES_SUITE_H
#define TESTS_FILES_SUITE_H

#include <tandem/tandem.h>

/* For every back end. A GPU compiles a kernel for each type and layout, so it gets fewer. */
void run_conversion_tests(void);
void run_round_trip_tests(bool on_gpu);
void run_sample_tests(void);

/* For one, since the core does this work on the host. */
void run_argument_tests(void);
void run_compression_tests(void);
void run_malformed_tests(void);
void run_number_tests(void);
void run_memory_limit_tests(tdm_context *metered);
void run_public_data_tests(const char *folder);
void run_saving_tests(void);
void run_spelling_tests(void);
void run_table_tests(void);

#endif
