/* The kernels that work in double. */
#include <stdint.h>

typedef double number;
typedef uint64_t number_bits;
#define NUMBER_TYPE TDM_F64
#define KERNELS F64_KERNELS
#define BY_PRECISION(single, double_) double_

#include "backends/cpu/kernels/real.h"
