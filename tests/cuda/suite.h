/* What the tests of the cuda back end share. */
#ifndef TESTS_CUDA_SUITE_H
#define TESTS_CUDA_SUITE_H

#include <limits.h>

#include "tests/harness.h"

/* Opening closes the last context first, which frees it even if its test failed. */
extern tdm_context *ctx;
void open_context(const char *backend, const char *plugins);
void close_context(void);

/* Make and remove the directory that holds all the caches. */
bool begin_caches(void);
void remove_caches(void);

/* Points TANDEM_CACHE at a new, empty directory, and returns it. */
const char *use_empty_cache(void);

int count_files(const char *directory);

/* The path of the directory's one file. Valid until the next call. */
const char *only_file(const char *directory);

/* Runs `job` in a child process. wait_for() returns whether it gave true and exited cleanly. */
pid_t start_child(bool (*job)(void));
bool wait_for(pid_t child);

/* Makes calls of many shapes, alignments and scalars, and asserts that no kernel is added. */
void assert_shapes_share_kernels(const char *backend, const char *plugins);

void run_cache_tests(void);
void run_generator_tests(void);
void run_interop_tests(void);
void run_loading_tests(void);
void run_device_tests(void);
void run_product_tests(void);
void run_split_tests(void);
void run_window_tests(void);

#endif
