# TDM_LINKS(VARIABLE, WHAT, CFLAGS, LIBS, PROLOGUE, BODY)
# ------------------------------------------------------
# Sets VARIABLE to yes if the program links with these flags, and else to no.
AC_DEFUN([TDM_LINKS], [
AC_MSG_CHECKING([whether $2 links])
tdm_saved_CFLAGS=$CFLAGS
tdm_saved_LIBS=$LIBS
CFLAGS="$CFLAGS $3"
LIBS="$4 $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([$5], [$6])], [$1=yes], [$1=no])
CFLAGS=$tdm_saved_CFLAGS
LIBS=$tdm_saved_LIBS
AC_MSG_RESULT([$$1])
])
