noinst_LTLIBRARIES += bench/libtiming.la
bench_libtiming_la_SOURCES = bench/timing.c bench/timing.h

# What `tandem bench` runs.
noinst_LTLIBRARIES += bench/libcases.la
bench_libcases_la_SOURCES = bench/bench.h bench/cases.c bench/check.c bench/measure.c \
    bench/operands.c bench/patterns.c bench/training.c bench/training.h bench/training_check.c
bench_libcases_la_LIBADD = bench/libtiming.la

# What else compare.py runs. The run path makes Libtool build a module that is not installed.
noinst_PROGRAMS += bench/overheads
bench_overheads_SOURCES = bench/overheads.c examples/command.h
bench_overheads_LDADD = bench/libtiming.la core/libtandem.la

noinst_LTLIBRARIES += bench/discard.la
bench_discard_la_SOURCES = bench/discard.c
bench_discard_la_LDFLAGS = $(module_flags) -rpath $(abs_builddir)/bench

if HAVE_CUDA
noinst_LTLIBRARIES += bench/libempty.la
bench_libempty_la_SOURCES = bench/empty_kernel.cu

noinst_PROGRAMS += bench/bare_cuda
bench_bare_cuda_SOURCES = bench/bare_cuda.c
bench_bare_cuda_LDFLAGS = $(CUDA_LDFLAGS)
bench_bare_cuda_LDADD = bench/libempty.la bench/libtiming.la -lcudart
endif

EXTRA_DIST += bench/chart.py bench/compare.py bench/loading.py bench/patterns.py bench/peer.py \
    bench/peer_compile.py bench/peer_cupy.py bench/peer_numpy.py bench/peer_openblas.py \
    bench/peer_torch.py bench/report.py bench/results.py bench/runner.py bench/targets.py \
    bench/torch_epoch.py bench/torch_step.py
