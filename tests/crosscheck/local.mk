check_LTLIBRARIES += tests/modules/spoiler.la
tests_modules_spoiler_la_SOURCES = tests/crosscheck/modules/spoiler.c tests/crosscheck/modules/spoiler.h
tests_modules_spoiler_la_LDFLAGS = $(test_module_flags)
tests_modules_spoiler_la_LIBADD = core/libtandem.la -lm

check_LTLIBRARIES += tests/modules/rounder.la
tests_modules_rounder_la_SOURCES = tests/crosscheck/modules/rounder.c
tests_modules_rounder_la_LDFLAGS = $(test_module_flags)
tests_modules_rounder_la_LIBADD = plugins/common/libcommon.la core/libtandem.la -lm

# Three programs, so that they run side by side: on a GPU, one would outlast the rest of the suite.
crosscheck_suites = tests/crosscheck/crosscheck tests/crosscheck/extremes tests/crosscheck/harms
check_PROGRAMS += $(crosscheck_suites) tests/crosscheck/lifetime
crosscheck_fixture = \
    tests/crosscheck/fixture.c tests/crosscheck/fixture.h \
    tests/crosscheck/operations.c tests/crosscheck/operations.h \
    tests/crosscheck/recipe.c tests/crosscheck/recipe.h
crosscheck_libraries = plugins/common/libcommon.la $(test_libraries)

tests_crosscheck_crosscheck_SOURCES = $(crosscheck_fixture) \
    tests/crosscheck/main.c \
    tests/crosscheck/test_catching.c \
    tests/crosscheck/test_honest_factors.c \
    tests/crosscheck/test_honest_functions.c \
    tests/crosscheck/test_honest_sums.c \
    tests/crosscheck/test_operands.c \
    tests/crosscheck/test_options.c \
    tests/crosscheck/test_products.c \
    tests/crosscheck/test_ranges.c
tests_crosscheck_crosscheck_LDADD = $(crosscheck_libraries)

tests_crosscheck_extremes_SOURCES = $(crosscheck_fixture) \
    tests/crosscheck/run_extremes.c \
    tests/crosscheck/tally.c tests/crosscheck/tally.h \
    tests/crosscheck/test_cancelling.c \
    tests/crosscheck/test_scales.c
tests_crosscheck_extremes_LDADD = $(crosscheck_libraries)

tests_crosscheck_harms_SOURCES = $(crosscheck_fixture) \
    tests/crosscheck/run_harms.c \
    tests/crosscheck/test_harms.c
tests_crosscheck_harms_LDADD = $(crosscheck_libraries)

tests_crosscheck_lifetime_SOURCES = tests/crosscheck/lifetime.c
tests_crosscheck_lifetime_LDADD = core/libtandem.la

TESTS += $(crosscheck_suites) tests/crosscheck/summary.sh
EXTRA_DIST += tests/crosscheck/summary.sh
