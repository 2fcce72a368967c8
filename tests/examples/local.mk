EXTRA_DIST += tests/examples/bench.sh tests/examples/cg.sh tests/examples/fashion.sh \
    tests/examples/fashion_cnn.sh tests/examples/fashion_mlp.sh tests/examples/example.sh \
    tests/examples/tdnn.sh tests/examples/whiten.sh tests/examples/word_vectors.sh
TESTS += tests/examples/tdnn.sh tests/examples/word_vectors.sh $(long_examples)

# `make check long_examples=` leaves these out.
long_examples = tests/examples/bench.sh tests/examples/cg.sh
if HAVE_ZLIB
TESTS += tests/examples/fashion_mlp.sh
long_examples += tests/examples/fashion_cnn.sh tests/examples/whiten.sh
endif
