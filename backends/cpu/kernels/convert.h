/* The loop of a conversion between arrays, which the compiler turns into vector instructions. */
#ifndef BACKENDS_CPU_KERNELS_CONVERT_H
#define BACKENDS_CPU_KERNELS_CONVERT_H

/* Sets each of the `count` elements of `out` to `formula` of x, the same element of `in`. */
#define CONVERT(out_type, in_type, formula)                                                        \
    _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                        \
    {                                                                                              \
        in_type x = ((const in_type *)in)[i];                                                      \
        ((out_type *)out)[i] = (out_type)(formula);                                                \
    }                                                                                              \
    return

#endif
