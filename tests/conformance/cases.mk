# The cases need no Check, and are always built, since `tandem check` runs them too.
noinst_LTLIBRARIES += tests/conformance/libcases.la
tests_conformance_libcases_la_SOURCES = \
    tests/conformance/accuracy.c \
    tests/conformance/array.c \
    tests/conformance/array.h \
    tests/conformance/call.c \
    tests/conformance/call.h \
    tests/conformance/cases.c \
    tests/conformance/cases.h \
    tests/conformance/layout.c \
    tests/conformance/layout.h \
    tests/conformance/perform.c \
    tests/conformance/plan.c \
    tests/conformance/settings.c \
    tests/conformance/trial.c \
    tests/conformance/trial.h \
    tests/conformance/values.c
