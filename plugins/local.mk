# What the plug-ins share. Each links a copy of its own, and so has a lock of its own.
noinst_LTLIBRARIES += plugins/common/libcommon.la
plugins_common_libcommon_la_SOURCES = \
    plugins/common/account.c plugins/common/account.h \
    plugins/common/analysis.c plugins/common/analysis.h \
    plugins/common/buffer.h \
    plugins/common/census.c plugins/common/census.h \
    plugins/common/mirror.c plugins/common/mirror.h \
    plugins/common/precision.h \
    plugins/common/range.c plugins/common/range.h plugins/common/range_reduce.c \
    plugins/common/record.h \
    plugins/common/saved_call.c plugins/common/saved_call.h \
    plugins/common/scribe.c plugins/common/scribe.h \
    plugins/common/tally.c plugins/common/tally.h \
    plugins/common/text.c plugins/common/text.h
plugin_libraries = plugins/common/libcommon.la core/libtandem.la -lm

module_LTLIBRARIES += modules/crosscheck.la
modules_crosscheck_la_SOURCES = \
    plugins/crosscheck/compare.c \
    plugins/crosscheck/compare.h \
    plugins/crosscheck/compare_digits.c \
    plugins/crosscheck/compare_exponential.c \
    plugins/crosscheck/compare_moments.c \
    plugins/crosscheck/compare_program.c \
    plugins/crosscheck/compare_residual.c \
    plugins/crosscheck/compare_rounded.c \
    plugins/crosscheck/compare_sum.c \
    plugins/crosscheck/dump.c \
    plugins/crosscheck/dump.h \
    plugins/crosscheck/module.c \
    plugins/crosscheck/report.c \
    plugins/crosscheck/report.h \
    plugins/crosscheck/summary.c \
    plugins/crosscheck/summary.h \
    plugins/crosscheck/terms.c \
    plugins/crosscheck/terms.h \
    plugins/crosscheck/trial.c \
    plugins/crosscheck/trial.h
modules_crosscheck_la_LDFLAGS = $(module_flags)
modules_crosscheck_la_LIBADD = $(plugin_libraries)

module_LTLIBRARIES += modules/fallback.la
modules_fallback_la_SOURCES = plugins/fallback/module.c
modules_fallback_la_LDFLAGS = $(module_flags)
modules_fallback_la_LIBADD = $(plugin_libraries)

module_LTLIBRARIES += modules/finite.la
modules_finite_la_SOURCES = plugins/finite/inquest.c plugins/finite/inquest.h plugins/finite/module.c
modules_finite_la_LDFLAGS = $(module_flags)
modules_finite_la_LIBADD = $(plugin_libraries)

module_LTLIBRARIES += modules/profile.la
modules_profile_la_SOURCES = \
    plugins/profile/cost.c plugins/profile/cost.h \
    plugins/profile/module.c \
    plugins/profile/table.c plugins/profile/table.h \
    plugins/profile/timeline.c plugins/profile/timeline.h
modules_profile_la_LDFLAGS = $(module_flags)
modules_profile_la_LIBADD = $(plugin_libraries)

module_LTLIBRARIES += modules/trace.la
modules_trace_la_SOURCES = plugins/trace/module.c
modules_trace_la_LDFLAGS = $(module_flags)
modules_trace_la_LIBADD = $(plugin_libraries)
