check_PROGRAMS += tests/abi/releases
TESTS += tests/abi/releases tests/abi/changes.sh
EXTRA_DIST += tests/abi/changes.sh
tests_abi_releases_SOURCES = tests/abi/releases.c
tests_abi_releases_LDADD = $(test_libraries)

check_LTLIBRARIES += tests/modules/later.la
tests_modules_later_la_SOURCES = tests/abi/later.c
tests_modules_later_la_LDFLAGS = $(test_module_flags)
tests_modules_later_la_LIBADD = core/libtandem.la
