/* What the libFuzzer targets share. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <tandem/tandem.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* libFuzzer calls the first once, and then the second, which is a target's own, with each input. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unless it holds, prints the claim and the library's last error, and aborts. */
void require(bool holds, const char *claim);

/* The same for a status that must be TDM_OK. */
void must(tdm_status status);

bool error_mentions(const char *subject);

tdm_context *open_reference(void);

/* The input with a terminator, to be freed. */
char *as_text(const uint8_t *data, size_t size);

/* Whether two tensors of any types have one shape and equal values, with NaN equal to NaN. */
bool same_values(tdm_tensor a, tdm_tensor b);

#endif
