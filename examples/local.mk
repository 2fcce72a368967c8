if HAVE_ZLIB
noinst_PROGRAMS += examples/fashion_mlp
examples_fashion_mlp_SOURCES = examples/fashion_mlp.c
examples_fashion_mlp_CPPFLAGS = $(AM_CPPFLAGS) $(ZLIB_CFLAGS)
examples_fashion_mlp_LDADD = core/libtandem.la $(ZLIB_LIBS) -lm
endif
