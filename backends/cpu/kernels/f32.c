/* The kernels that work in float. */
#include <stdint.h>

typedef float number;
typedef uint32_t number_bits;
#define NUMBER_TYPE TDM_F32
#define KERNELS F32_KERNELS
#define BY_PRECISION(single, double_) single

#include "backends/cpu/kernels/real.h"
