bin_PROGRAMS = tools/tandem
dist_man_MANS = tools/tandem.1

tools_tandem_SOURCES = \
    tools/bench.c \
    tools/check.c \
    tools/command.c tools/command.h \
    tools/comparison.c tools/comparison.h \
    tools/convert.c \
    tools/diff.c \
    tools/elements.c tools/elements.h \
    tools/exercises.c tools/exercises.h \
    tools/info.c \
    tools/input.c tools/input.h \
    tools/main.c \
    tools/replay.c \
    tools/show.c
tools_tandem_LDADD = bench/libcases.la tests/conformance/libcases.la plugins/common/libcommon.la \
    core/libtandem.la -lm

# The run path is relative, so that the prefix can move.
tools_tandem_LDFLAGS = \
    -Wl,-rpath,'$$ORIGIN/$(shell realpath -m -s --relative-to='$(bindir)' '$(libdir)')'
