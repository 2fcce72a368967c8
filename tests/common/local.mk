# What the programs that run on every back end share. It has their main().
common_libraries = tests/common/libcommon.la $(test_libraries)
EXTRA_DIST += tests/common/golden.py

check_LTLIBRARIES += tests/common/libcommon.la
tests_common_libcommon_la_LIBADD = tests/conformance/libcases.la
tests_common_libcommon_la_SOURCES = \
    tests/common/case.c tests/common/case.h \
    tests/common/golden.c tests/common/golden.h \
    tests/common/main.c tests/common/main.h \
    tests/common/metered.c tests/common/metered.h \
    tests/common/tensors.c tests/common/tensors.h

tests_common_libcommon_la_CPPFLAGS = $(AM_CPPFLAGS) -DSOURCE_FOLDER='"$(abs_srcdir)"'
