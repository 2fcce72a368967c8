module_LTLIBRARIES += modules/crosscheck.la
modules_crosscheck_la_SOURCES = \
    backends/common/element.h \
    plugins/crosscheck/compare.c \
    plugins/crosscheck/compare.h \
    plugins/crosscheck/compare_exponential.c \
    plugins/crosscheck/compare_program.c \
    plugins/crosscheck/compare_residual.c \
    plugins/crosscheck/compare_sum.c \
    plugins/crosscheck/digits.c \
    plugins/crosscheck/dump.c \
    plugins/crosscheck/dump.h \
    plugins/crosscheck/module.c \
    plugins/crosscheck/report.c \
    plugins/crosscheck/report.h \
    plugins/crosscheck/summary.c \
    plugins/crosscheck/summary.h \
    plugins/crosscheck/trial.c \
    plugins/crosscheck/trial.h
modules_crosscheck_la_LDFLAGS = $(module_flags)
modules_crosscheck_la_LIBADD = $(plugin_libraries)
