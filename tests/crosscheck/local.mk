check_LTLIBRARIES += tests/modules/spoiler.la
tests_modules_spoiler_la_SOURCES = tests/crosscheck/modules/spoiler.c tests/crosscheck/modules/spoiler.h
tests_modules_spoiler_la_LDFLAGS = $(test_module_flags)
tests_modules_spoiler_la_LIBADD = core/libtandem.la -lm

check_LTLIBRARIES += tests/modules/rounder.la
tests_modules_rounder_la_SOURCES = tests/crosscheck/modules/rounder.c
tests_modules_rounder_la_LDFLAGS = $(test_module_flags)
tests_modules_rounder_la_LIBADD = plugins/common/libcommon.la core/libtandem.la -lm

check_PROGRAMS += tests/crosscheck/crosscheck tests/crosscheck/lifetime
tests_crosscheck_crosscheck_SOURCES = \
    tests/crosscheck/fixture.c \
    tests/crosscheck/fixture.h \
    tests/crosscheck/main.c \
    tests/crosscheck/operations.c \
    tests/crosscheck/operations.h \
    tests/crosscheck/recipe.c \
    tests/crosscheck/recipe.h \
    tests/crosscheck/tally.c \
    tests/crosscheck/tally.h \
    tests/crosscheck/test_cancelling.c \
    tests/crosscheck/test_catching.c \
    tests/crosscheck/test_harms.c \
    tests/crosscheck/test_honest_factors.c \
    tests/crosscheck/test_honest_functions.c \
    tests/crosscheck/test_honest_sums.c \
    tests/crosscheck/test_operands.c \
    tests/crosscheck/test_options.c \
    tests/crosscheck/test_products.c \
    tests/crosscheck/test_ranges.c \
    tests/crosscheck/test_scales.c
tests_crosscheck_crosscheck_LDADD = plugins/common/libcommon.la $(test_libraries)
tests_crosscheck_lifetime_SOURCES = tests/crosscheck/lifetime.c
tests_crosscheck_lifetime_LDADD = core/libtandem.la

TESTS += tests/crosscheck/crosscheck tests/crosscheck/summary.sh
EXTRA_DIST += tests/crosscheck/summary.sh
