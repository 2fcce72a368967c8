/* A case is one round of a test. It has a seed, owns what it makes, and names itself on failure. */
#ifndef TESTS_COMMON_CASE_H
#define TESTS_COMMON_CASE_H

#include <tandem/backend.h>

#include "tests/common/main.h"

/* Frees what the last case made. The name is the seed. */
void begin_case(const char *format, ...) TDM_PRINTF(1, 2);

/* Frees what this one made, and asserts that the context's memory is as it was before. */
void end_case(void);

/* Frees it unchecked, since a test that failed may have left anything. */
void drop_case(void);

/* These last until the end of the case. The memory is zeroed. */
void *borrow(int64_t count, size_t size);
tdm_tensor own(tdm_tensor t);
tdm_sparse own_sparse(tdm_sparse s);
void *own_until_end(void *thing, void (*release)(void *thing));

/* A seeded number below `limit`. */
int64_t pick(int64_t limit);
#define PICK(choices) ((choices)[pick(LENGTH_OF(choices))])

/* Values are whole, from -3 to 3, so that sums are exact in any order. After this call they use
 * every digit, and are positive, so that a relative tolerance holds. */
void use_every_digit(void);
double pick_value(tdm_dtype type);

/* Results must be equal, unless the case allows them some epsilons of their type. */
void allow_roundings(double count);
bool matches(double seen, double expected, tdm_dtype type);

/* Assertions that name the case, and cost nothing while they hold. */
#define require(holds, ...) ((holds) ? (void)0 : fail_case(__VA_ARGS__))
#define require_ok(call) require((call) == TDM_OK, "%s: %s", #call, tdm_last_error())
_Noreturn void fail_case(const char *format, ...) TDM_PRINTF(1, 2);

#endif
