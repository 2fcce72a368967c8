check_PROGRAMS += tests/core/core
TESTS += tests/core/core
tests_core_core_SOURCES = \
    tests/core/arguments.c \
    tests/core/errors.c \
    tests/core/fixture.c tests/core/fixture.h \
    tests/core/formulas.c \
    tests/core/graphs.c \
    tests/core/layout.c \
    tests/core/loader.c \
    tests/core/overlap.c \
    tests/core/pool.c \
    tests/core/runtime.c \
    tests/core/views.c
tests_core_core_LDADD = $(test_libraries)

check_LTLIBRARIES += tests/modules/meter.la tests/modules/idle.la tests/modules/outdated.la
tests_modules_meter_la_SOURCES = tests/core/modules/meter.c tests/core/modules/meter.h
tests_modules_meter_la_LDFLAGS = $(test_module_flags)
tests_modules_meter_la_LIBADD = core/libtandem.la
tests_modules_idle_la_SOURCES = tests/core/modules/idle.c
tests_modules_idle_la_LDFLAGS = $(test_module_flags)
tests_modules_idle_la_LIBADD = core/libtandem.la
tests_modules_outdated_la_SOURCES = tests/core/modules/idle.c
tests_modules_outdated_la_CPPFLAGS = $(AM_CPPFLAGS) -DINTERFACE=0
tests_modules_outdated_la_LDFLAGS = $(test_module_flags)
tests_modules_outdated_la_LIBADD = core/libtandem.la

check_LTLIBRARIES += tests/modules/unpaired.la
tests_modules_unpaired_la_SOURCES = tests/core/modules/idle.c
tests_modules_unpaired_la_CPPFLAGS = $(AM_CPPFLAGS) -DUNPAIRED
tests_modules_unpaired_la_LDFLAGS = $(test_module_flags)
tests_modules_unpaired_la_LIBADD = core/libtandem.la

check_LTLIBRARIES += tests/modules/grapher.la
tests_modules_grapher_la_SOURCES = tests/core/modules/grapher.c tests/core/modules/grapher.h
tests_modules_grapher_la_LDFLAGS = $(test_module_flags)
tests_modules_grapher_la_LIBADD = core/libtandem.la
