check_LTLIBRARIES += tests/modules/spoiler.la
tests_modules_spoiler_la_SOURCES = tests/crosscheck/spoiler.c tests/crosscheck/spoiler.h
tests_modules_spoiler_la_LDFLAGS = $(test_module_flags)
tests_modules_spoiler_la_LIBADD = core/libtandem.la -lm

check_LTLIBRARIES += tests/modules/rounder.la
tests_modules_rounder_la_SOURCES = tests/crosscheck/rounder.c
tests_modules_rounder_la_LDFLAGS = $(test_module_flags)
tests_modules_rounder_la_LIBADD = plugins/common/libcommon.la core/libtandem.la -lm

check_PROGRAMS += tests/crosscheck/crosscheck tests/crosscheck/lifetime
tests_crosscheck_crosscheck_SOURCES = \
    tests/crosscheck/cancelling.c \
    tests/crosscheck/catching.c \
    tests/crosscheck/fixture.c \
    tests/crosscheck/fixture.h \
    tests/crosscheck/harms.c \
    tests/crosscheck/honest.c \
    tests/crosscheck/main.c \
    tests/crosscheck/operands.c \
    tests/crosscheck/operations.c \
    tests/crosscheck/operations.h \
    tests/crosscheck/options.c \
    tests/crosscheck/products.c \
    tests/crosscheck/ranges.c \
    tests/crosscheck/recipe.c \
    tests/crosscheck/recipe.h \
    tests/crosscheck/scales.c \
    tests/crosscheck/spoiler.h \
    tests/crosscheck/tally.c \
    tests/crosscheck/tally.h
tests_crosscheck_crosscheck_LDADD = plugins/common/libcommon.la $(test_libraries)
tests_crosscheck_lifetime_SOURCES = tests/crosscheck/lifetime.c
tests_crosscheck_lifetime_LDADD = core/libtandem.la

TESTS += tests/crosscheck/crosscheck tests/crosscheck/summary.sh
EXTRA_DIST += tests/crosscheck/summary.sh
