# TDM_MPI
# -------
# Looks for MPI, and after TDM_CUDA for NCCL's header. Sets the conditionals HAVE_MPI and HAVE_NCCL;
# MPI_CFLAGS, MPI_LIBS and MPIRUN for the makefile; and $mpi_summary.
AC_DEFUN([TDM_MPI], [
AC_ARG_WITH([mpi],
    [AS_HELP_STRING([--with-mpi], [build libtandem-mpi @<:@default: if mpicc is found@:>@])],
    [], [with_mpi=check])
AC_ARG_WITH([nccl],
    [AS_HELP_STRING([--with-nccl], [let it use NCCL @<:@default: if nccl.h is found@:>@])],
    [], [with_nccl=check])
AC_ARG_VAR([MPICC], [MPI's compiler wrapper, which is only asked for its flags])
AC_ARG_VAR([MPIRUN], [MPI's launcher, for the tests])

mpi_obstacle= mpi_nccl=without
AS_IF([test "$with_mpi" = no], [mpi_obstacle="turned off"], [_TDM_MPI_FLAGS])
AS_IF([test -z "$mpi_obstacle$cuda_obstacle" && test "$with_nccl" != no], [_TDM_NCCL])

AS_IF([test -z "$mpi_obstacle"],
    [mpi_summary="yes ($MPICC, $mpi_nccl NCCL)"],
    [AS_CASE([$with_mpi], [no|check], [mpi_summary="no ($mpi_obstacle)"],
        [AC_MSG_ERROR([libtandem-mpi was asked for, but it $mpi_obstacle])])])
AS_CASE([$with_nccl,$mpi_nccl], [no,*|check,*|*,with], [],
    [AC_MSG_ERROR([NCCL was asked for, but it needs MPI, the CUDA toolkit and nccl.h])])
AM_CONDITIONAL([HAVE_MPI], [test -z "$mpi_obstacle"])
AM_CONDITIONAL([HAVE_NCCL], [test "$mpi_nccl" = with])
AC_SUBST([MPI_CFLAGS])
AC_SUBST([MPI_LIBS])
])

# The wrappers of Open MPI and MPICH both answer -show.
AC_DEFUN([_TDM_MPI_FLAGS], [
AC_PATH_PROG([MPICC], [mpicc])
AC_PATH_PROG([MPIRUN], [mpirun])
MPI_CFLAGS= MPI_LIBS=
AS_IF([test -z "$MPICC"], [mpi_obstacle="needs mpicc"], [
    for mpi_flag in `"$MPICC" -show`; do
        AS_CASE([$mpi_flag],
            [-I*], [MPI_CFLAGS="$MPI_CFLAGS -isystem ${mpi_flag@%:@-I}"],
            [-L*|-l*|-Wl,*], [MPI_LIBS="$MPI_LIBS $mpi_flag"])
    done
    AC_MSG_CHECKING([for MPI 3 or later])
    mpi_saved_CPPFLAGS=$CPPFLAGS mpi_saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $MPI_CFLAGS" LIBS="$MPI_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[MPI_Comm local;
return MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &local);]])],
        [AC_MSG_RESULT([yes])],
        [AC_MSG_RESULT([no])
         mpi_obstacle="needs the headers and library of MPI 3 or later"])
    CPPFLAGS=$mpi_saved_CPPFLAGS LIBS=$mpi_saved_LIBS])
])

# The library itself is looked for when a group first opens on GPUs.
AC_DEFUN([_TDM_NCCL], [
mpi_saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS"
AC_CHECK_HEADER([nccl.h], [mpi_nccl=with])
CPPFLAGS=$mpi_saved_CPPFLAGS
])
