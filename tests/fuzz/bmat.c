/* The input is one of CNTK's matrices. */
#include "tests/fuzz/reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_file(data, size, TDM_BMAT);
    return 0;
}
