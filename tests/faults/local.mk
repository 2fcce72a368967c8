# A program lists this before libtandem.
check_LTLIBRARIES += tests/faults/libtour.la
tests_faults_libtour_la_SOURCES = \
    tests/faults/stops.h \
    tests/faults/stops_dense.c \
    tests/faults/stops_files.c \
    tests/faults/stops_networks.c \
    tests/faults/stops_sparse.c \
    tests/faults/tour.c tests/faults/tour.h

check_LTLIBRARIES += tests/modules/rationer.la
tests_modules_rationer_la_SOURCES = tests/faults/ration.h tests/faults/rationer.c
tests_modules_rationer_la_LDFLAGS = $(test_module_flags)
tests_modules_rationer_la_LIBADD = core/libtandem.la

check_PROGRAMS += tests/faults/borrower tests/faults/leaver
tests_faults_borrower_LDADD = -ldl
tests_faults_leaver_LDADD = tests/faults/libtour.la core/libtandem.la

check_PROGRAMS += tests/faults/faults tests/faults/threads
TESTS += tests/faults/faults tests/faults/threads
tests_faults_faults_CPPFLAGS = $(AM_CPPFLAGS) -DPROGRAMS='"$(abs_builddir)/tests/faults"'
tests_faults_faults_LDADD = tests/faults/libtour.la $(test_libraries) -ldl
tests_faults_faults_SOURCES = \
    tests/faults/main.c \
    tests/faults/stacks.c tests/faults/stacks.h \
    tests/faults/suite.h \
    tests/faults/test_allocation.c \
    tests/faults/test_endings.c \
    tests/faults/test_exhaustion.c \
    tests/faults/test_growth.c \
    tests/faults/test_replays.c \
    tests/faults/watch.c
tests_faults_threads_LDADD = $(tests_faults_faults_LDADD)
tests_faults_threads_SOURCES = tests/faults/stacks.c tests/faults/threads.c
