AC_PREREQ([2.69])
AC_INIT([Tandem], [0.1.0], [], [tandem])

# Autoconf clears core dumps with "rm -f core ...", which trips over the directory of that name.
rm () {
    if test "$1 $2" = "-f core"; then shift 2; set -- -f "$@"; fi
    command rm "$@"
}

AC_CONFIG_SRCDIR([core/include/tandem/tandem.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])],
              [], [enable_werror=no])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

TDM_CPU
TDM_CUDA
TDM_MPI

# Check may be a static library, and only pkg-config knows what that needs.
PKG_CHECK_MODULES([CHECK], [check >= 0.13], [tests_summary=yes],
    [tests_summary="no (needs Check 0.13 or later, and pkg-config to find it)"])
AM_CONDITIONAL([HAVE_CHECK], [test "$tests_summary" = yes])

PKG_CHECK_MODULES([ZLIB], [zlib], [], [ZLIB_LIBS=${ZLIB_LIBS:--lz}])
TDM_LINKS([have_zlib], [zlib], [$ZLIB_CFLAGS], [$ZLIB_LIBS],
    [[#include <zlib.h>]], [[return !zlibVersion();]])
AS_IF([test "$have_zlib" = yes], [examples_summary=yes],
    [examples_summary="some (those that read Fashion-MNIST need zlib)"])
AM_CONDITIONAL([HAVE_ZLIB], [test "$have_zlib" = yes])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

cat <<SUMMARY

Tandem $PACKAGE_VERSION will be built with:

  cuda back end       $cuda_summary
  cpu back end        $cpu_summary
  reference back end  yes
  plug-ins            crosscheck, fallback, finite, profile, trace
  libtandem-mpi       $mpi_summary
  examples            $examples_summary
  tests               $tests_summary
  prefix              $prefix

SUMMARY
