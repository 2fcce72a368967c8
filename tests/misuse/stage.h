/* The stage is a row's valid arguments. It stands until a call succeeds, and a refused call must
 * leave it as it is. */
#ifndef TESTS_MISUSE_STAGE_H
#define TESTS_MISUSE_STAGE_H

#include "tests/files/disk.h"

/* Begins a trial, on a new stage if none stands. */
void set_stage(const char *name);

/* Ends the stage, and asserts that it leaves no memory in use. */
void strike_stage(void);

/* For one that a failed assertion left standing. */
void forget_stage(void);

/* Memory that an argument gets back in each trial on this stage, so that it need make its
 * valid form only once. It starts as zeros. */
void *kept(size_t size);

/* A refused call must leave these as they are now. */
void watch_memory(const void *memory, size_t size);
void watch_tensor(tdm_tensor t);

/* The same for the context's used memory and the number of files. */
void watch_resources(void);

/* What is no longer as it was, or NULL. */
const char *find_change(void);

/* Only there are legal calls tried, and checks made after each refusal rather than after the last.
 * Both are slow on a GPU. */
bool is_on_host(void);

#endif
