/* The input is a Matrix Market file. */
#include "tests/fuzz/reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_file(data, size, TDM_MATRIX_MARKET);
    return 0;
}
