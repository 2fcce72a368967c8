/* The input is one of Kaldi's objects, or an archive of them. */
#include "tests/fuzz/reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_file(data, size, TDM_KALDI);
    return 0;
}
