/* Loading for a case, and objects in words. */
#ifndef TESTS_FILES_OBJECTS_H
#define TESTS_FILES_OBJECTS_H

#include "tests/files/disk.h"

/* These last until the end of the case. */
const tdm_object *own_object(tdm_object object);
const tdm_object *loaded(const char *location, const tdm_load_options *options);
const tdm_object *dense(const char *text); /* as parse_array() reads it */
array elements_of(tdm_tensor t);

/* Every value, in enough digits to tell it from its neighbours:
 *
 *     "f32 2x2: 1 2 3 4"                  "packed f32 3: 1 2 3"     "none"
 *     "csr f64 2x3: 0,0=1 1,2=-1"         "blocks | f32 1x1: 1 | f32 1x2: 2 3"
 *     "codes from 0 over 4: u8 1x2: 0 255", and then " | i32 2x4: ..." if they have headers
 */
const char *described(const tdm_object *object);

void require_text(const char *seen, const char *expected);
void require_loads(const char *location, const tdm_load_options *options, const char *description);
void require_same_bits(tdm_tensor seen, tdm_tensor expected);

/* The message must hold each of the phrases in `words`, which "..." divides, in their order. */
void require_failure(tdm_status seen, tdm_status expected, const char *words);

/* The same of a load, which must give no object and keep no memory. */
void require_refusal(const char *location, const tdm_load_options *options, tdm_status expected,
                     const char *words);

#endif
