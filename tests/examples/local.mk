EXTRA_DIST += tests/examples/fashion_mlp.sh
if HAVE_ZLIB
TESTS += tests/examples/fashion_mlp.sh
endif
