# TDM_CPU
# -------
# Finds what the cpu back end needs: OpenBLAS, LAPACKE and OpenMP, and SLEEF for its x86-64 kernels.
# Sets the conditionals HAVE_CPU and HAVE_X86_KERNELS, which config.h has too, and $cpu_summary.
AC_DEFUN([TDM_CPU], [
AC_OPENMP
PKG_CHECK_MODULES([OPENBLAS], [openblas], [], [OPENBLAS_LIBS=${OPENBLAS_LIBS:--lopenblas}])
PKG_CHECK_MODULES([SLEEF], [sleef], [], [SLEEF_LIBS=${SLEEF_LIBS:--lsleef}])
AC_SUBST([AVX2_CFLAGS], ['-mavx2 -mfma -mbmi2'])
AC_SUBST([AVX512_CFLAGS], ["$AVX2_CFLAGS -mavx512f -mavx512bw -mavx512dq -mavx512vl"])

TDM_LINKS([have_openmp], [OpenMP], [$OPENMP_CFLAGS], [],
  [[#include <omp.h>]], [[return omp_get_max_threads() < _OPENMP;]])
TDM_LINKS([have_openblas], [OpenBLAS with its cblas.h], [$OPENBLAS_CFLAGS], [$OPENBLAS_LIBS],
  [[#include <cblas.h>]], [[return openblas_get_parallel() == OPENBLAS_THREAD;]])

# Some builds of OpenBLAS hold LAPACKE, and others leave it to a library of its own.
for LAPACKE_LIBS in '' -llapacke; do
  TDM_LINKS([have_lapacke], [LAPACKE${LAPACKE_LIBS:+ with $LAPACKE_LIBS}], [$OPENBLAS_CFLAGS],
    [$OPENBLAS_LIBS $LAPACKE_LIBS],
    [[#include <lapacke.h>]], [[return LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'L', 0, 0, 1);]])
  test "$have_lapacke" = yes && break
done
AC_SUBST([LAPACKE_LIBS])

have_sleef=no
AS_IF([test "$host_cpu" = x86_64],
  [TDM_LINKS([have_sleef], [SLEEF with AVX-512], [$SLEEF_CFLAGS $AVX512_CFLAGS], [$SLEEF_LIBS],
    [[#include <sleef.h>
      __m512 x;]], [[x = Sleef_finz_sinf16_u10avx512f(x);]])])

have_cpu=no
cpu_lacks=
test "$have_openblas" = yes || cpu_lacks="$cpu_lacks, OpenBLAS"
test "$have_lapacke" = yes || cpu_lacks="$cpu_lacks, LAPACKE"
test "$have_openmp" = yes || cpu_lacks="$cpu_lacks, OpenMP"
AS_IF([test -n "$cpu_lacks"], [cpu_summary="no (needs${cpu_lacks#,})"],
  [have_cpu=yes
   AS_IF([test "$have_sleef" = yes], [cpu_kernels='SLEEF; AVX-512, AVX2 and portable kernels'],
     [test "$host_cpu" = x86_64], [cpu_kernels='portable kernels only: AVX needs SLEEF'],
     [cpu_kernels='portable kernels'])
   cpu_summary="yes (OpenBLAS, LAPACKE, OpenMP, $cpu_kernels)"])

AM_CONDITIONAL([HAVE_CPU], [test "$have_cpu" = yes])
AM_CONDITIONAL([HAVE_X86_KERNELS], [test "$have_cpu,$have_sleef" = yes,yes])
AM_COND_IF([HAVE_X86_KERNELS],
  [AC_DEFINE([HAVE_X86_KERNELS], [1], [Defined if cpu has kernels for AVX2 and AVX-512.])])
])
