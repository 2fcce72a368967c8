# What `tandem bench` runs.
noinst_LTLIBRARIES += bench/libcases.la
bench_libcases_la_SOURCES = bench/bench.h bench/cases.c bench/check.c bench/operands.c \
    bench/patterns.c

EXTRA_DIST += bench/compare.py bench/report.py bench/loading.py \
    bench/patterns.py bench/peer.py \
    bench/peer_compile.py bench/peer_cupy.py bench/peer_numpy.py bench/peer_openblas.py \
    bench/peer_torch.py bench/torch_epoch.py
