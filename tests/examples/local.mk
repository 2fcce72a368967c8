EXTRA_DIST += tests/examples/bench.sh tests/examples/cg.sh tests/examples/fashion.sh \
    tests/examples/fashion_cnn.sh tests/examples/fashion_mlp.sh tests/examples/tap.sh \
    tests/examples/tdnn.sh tests/examples/whiten.sh tests/examples/word_vectors.sh
TESTS += tests/examples/bench.sh tests/examples/cg.sh tests/examples/tdnn.sh \
    tests/examples/word_vectors.sh
if HAVE_ZLIB
TESTS += tests/examples/fashion_cnn.sh tests/examples/fashion_mlp.sh tests/examples/whiten.sh
endif
