# TDM_CUDA
# --------
# Looks for a CUDA toolkit. Sets the conditionals HAVE_CUDA and HAVE_CUDNN; NVCC, CUDA_CPPFLAGS,
# CUDA_LDFLAGS and CUDA_ARCH_FLAGS for the makefile; and $cuda_summary.
AC_DEFUN([TDM_CUDA], [
AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
        [build the cuda back end, with the toolkit in DIR @<:@default: if one is found@:>@])],
    [], [with_cuda=check])
AC_ARG_WITH([cuda-arch],
    [AS_HELP_STRING([--with-cuda-arch=LIST],
        [GPUs to build kernels for, such as 90 or 80,90; the last also gets PTX for later ones
         @<:@default: every current generation@:>@])],
    [], [with_cuda_arch=yes])
AC_ARG_WITH([cudnn],
    [AS_HELP_STRING([--with-cudnn], [let it convolve with cuDNN @<:@default: if that is found@:>@])],
    [], [with_cudnn=check])
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags])

cuda_obstacle=
AS_IF([test "$with_cuda" = no], [cuda_obstacle="turned off"], [_TDM_CUDA_TOOLKIT])
AS_IF([test -z "$cuda_obstacle"], [_TDM_CUDA_ARCHITECTURES])
cuda_dnn=without
AS_IF([test -z "$cuda_obstacle" && test "$with_cudnn" != no], [_TDM_CUDNN])

AS_IF([test -z "$cuda_obstacle"],
    [cuda_summary="yes ($cuda_root, for$cuda_targets, $cuda_dnn cuDNN)"],
    [AS_CASE([$with_cuda], [no|check], [cuda_summary="no ($cuda_obstacle)"],
        [AC_MSG_ERROR([the cuda back end was asked for, but it $cuda_obstacle])])])
AS_CASE([$with_cudnn,$cuda_dnn], [no,*|check,*|*,with], [],
    [AC_MSG_ERROR([cuDNN was asked for, but it needs the CUDA toolkit and cudnn_graph.h])])
AM_CONDITIONAL([HAVE_CUDA], [test -z "$cuda_obstacle"])
AM_CONDITIONAL([HAVE_CUDNN], [test "$cuda_dnn" = with])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_LDFLAGS])
AC_SUBST([CUDA_ARCH_FLAGS])
])

# Finds nvcc, and asks it where the rest of its toolkit is.
AC_DEFUN([_TDM_CUDA_TOOLKIT], [
AS_CASE([$with_cuda],
    [yes|check], [cuda_path=${CUDA_HOME:+$CUDA_HOME/bin:}$PATH:/usr/local/cuda/bin:/opt/cuda/bin],
    [cuda_path=$with_cuda/bin])
AC_PATH_PROG([NVCC], [nvcc], [], [$cuda_path])

AS_IF([test -z "$NVCC"], [cuda_obstacle="needs nvcc"], [
    cuda_root=`$NVCC --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ TOP=//p'`
    cuda_root=`cd "${cuda_root:-/usr}" && pwd -P`
    AS_IF([test "$cuda_root" != /usr], [
        cuda_libdir=$cuda_root/lib64
        test -d "$cuda_libdir" || cuda_libdir=$cuda_root/lib
        CUDA_CPPFLAGS="-isystem $cuda_root/include"
        CUDA_LDFLAGS="-L$cuda_libdir -R$cuda_libdir"])
    _TDM_CUDA_LIBRARIES])
])

AC_DEFUN([_TDM_CUDA_LIBRARIES], [
AC_MSG_CHECKING([for CUDA 12.8 or later, with cuBLAS, cuRAND, cuSOLVER, cuSPARSE and NVRTC])
cuda_saved_CPPFLAGS=$CPPFLAGS cuda_saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS" LIBS="${cuda_libdir:+-L$cuda_libdir} -lcudart $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <nvrtc.h>
]], [[return cudaLibraryUnload(0);]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     cuda_obstacle="needs CUDA 12.8 or later, with cuBLAS, cuRAND, cuSOLVER, cuSPARSE and NVRTC"])
CPPFLAGS=$cuda_saved_CPPFLAGS LIBS=$cuda_saved_LIBS
])

# The header came with cuDNN 9. The library is looked for when a program first convolves.
AC_DEFUN([_TDM_CUDNN], [
cuda_saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS"
AC_CHECK_HEADER([cudnn_graph.h], [cuda_dnn=with])
CPPFLAGS=$cuda_saved_CPPFLAGS
])

# Code for X.0 runs on every X.Y, so the default has one entry for each generation that nvcc knows.
AC_DEFUN([_TDM_CUDA_ARCHITECTURES], [
AS_IF([test "$with_cuda_arch" = yes],
    [cuda_wanted="75 80 90 100 110 120"],
    [cuda_wanted=`echo "$with_cuda_arch" | tr ', ' '\n\n' | sort -nu`])

cuda_targets= CUDA_ARCH_FLAGS=
for cuda_arch in $cuda_wanted; do
    AS_IF([$NVCC --list-gpu-code | grep -Fqx "sm_$cuda_arch"], [
        cuda_latest=$cuda_arch
        cuda_targets="$cuda_targets sm_$cuda_arch"
        dnl Hopper's fastest products need its own instructions.
        AS_IF([test "$cuda_arch" = 90], [cuda_arch=90a])
        CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$cuda_arch,code=sm_$cuda_arch"],
    [test "$with_cuda_arch" != yes], [cuda_targets=; break])
done
AS_IF([test -z "$cuda_targets"],
    [AC_MSG_ERROR([--with-cuda-arch=$with_cuda_arch: the choices are m4_do(
        [`$NVCC --list-gpu-code | sed s/sm_// | sort -n | xargs`])])])
cuda_targets="$cuda_targets and later"
CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$cuda_latest,code=compute_$cuda_latest"

AC_MSG_CHECKING([whether $NVCC works])
echo '__global__ void kernel() {}' >conftest.cu
AS_IF([$NVCC $NVCCFLAGS -c -o conftest.o conftest.cu >&AS_MESSAGE_LOG_FD 2>&1],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     cuda_obstacle="needs a C++ compiler that nvcc accepts; see config.log"])
rm -f conftest.cu conftest.o
])
