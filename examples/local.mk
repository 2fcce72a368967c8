noinst_PROGRAMS += examples/cg
examples_cg_SOURCES = examples/cg.c
examples_cg_LDADD = core/libtandem.la

if HAVE_ZLIB
AM_CPPFLAGS += $(ZLIB_CFLAGS)
noinst_PROGRAMS += examples/fashion_mlp examples/whiten
examples_fashion_mlp_SOURCES = examples/fashion_mlp.c examples/fashion_data.h
examples_fashion_mlp_LDADD = core/libtandem.la $(ZLIB_LIBS) -lm
examples_whiten_SOURCES = examples/whiten.c examples/fashion_data.h
examples_whiten_LDADD = core/libtandem.la $(ZLIB_LIBS)
endif
