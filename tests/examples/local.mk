EXTRA_DIST += tests/examples/bench.sh tests/examples/cg.sh tests/examples/fashion_mlp.sh \
    tests/examples/tap.sh tests/examples/whiten.sh
TESTS += tests/examples/bench.sh tests/examples/cg.sh
if HAVE_ZLIB
TESTS += tests/examples/fashion_mlp.sh tests/examples/whiten.sh
endif
