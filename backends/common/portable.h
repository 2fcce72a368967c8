/* For functions that both the host and a GPU run. */
#ifndef BACKENDS_COMMON_PORTABLE_H
#define BACKENDS_COMMON_PORTABLE_H

#ifdef __CUDACC__
#define PORTABLE static inline __host__ __device__
#else
#define PORTABLE static inline
#endif

#endif
