check_LTLIBRARIES += tests/modules/clockwork.la tests/modules/lacking.la
tests_modules_clockwork_la_SOURCES = \
    tests/plugins/modules/clockwork.c tests/plugins/modules/clockwork.h
tests_modules_clockwork_la_LDFLAGS = $(test_module_flags)
tests_modules_clockwork_la_LIBADD = core/libtandem.la
tests_modules_lacking_la_SOURCES = tests/plugins/modules/lacking.c
tests_modules_lacking_la_LDFLAGS = $(test_module_flags)
tests_modules_lacking_la_LIBADD = core/libtandem.la

check_PROGRAMS += tests/plugins/plugins tests/plugins/tourist
tests_plugins_plugins_SOURCES = \
    tests/crosscheck/fixture.c \
    tests/plugins/main.c \
    tests/plugins/suite.h \
    tests/plugins/test_fallback.c \
    tests/plugins/test_finite.c \
    tests/plugins/test_precision.c \
    tests/plugins/test_profile.c \
    tests/plugins/test_stacks.c \
    tests/plugins/test_trace.c
tests_plugins_plugins_LDADD = tests/faults/libtour.la $(test_libraries)
tests_plugins_tourist_SOURCES = tests/plugins/tourist.c
tests_plugins_tourist_LDADD = tests/faults/libtour.la core/libtandem.la -lm

TESTS += tests/plugins/plugins tests/plugins/reports.sh
EXTRA_DIST += tests/plugins/reports.sh tests/plugins/timeline.py
