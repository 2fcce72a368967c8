# Modules that are built outside the tree, against the installed header.
EXTRA_DIST += examples/modules/small.c examples/modules/tiny.c

noinst_PROGRAMS += examples/cg
examples_cg_SOURCES = examples/cg.c examples/command.h examples/scalars.h
examples_cg_LDADD = core/libtandem.la

noinst_PROGRAMS += examples/tdnn
examples_tdnn_SOURCES = examples/tdnn.c examples/checkpoint.h examples/command.h \
    examples/parameters.h examples/rows.h examples/scalars.h examples/time_delay.h \
    examples/utterances.h
examples_tdnn_LDADD = core/libtandem.la -lm

noinst_PROGRAMS += examples/word_vectors
examples_word_vectors_SOURCES = examples/word_vectors.c examples/command.h examples/corpus.c \
    examples/corpus.h
examples_word_vectors_LDADD = core/libtandem.la -lm

if HAVE_ZLIB
AM_CPPFLAGS += $(ZLIB_CFLAGS)
noinst_PROGRAMS += examples/fashion_cnn examples/fashion_mlp examples/whiten
fashion_headers = examples/command.h examples/fashion_data.h examples/fashion_training.h \
    examples/parameters.h examples/perceptron.h examples/rows.h
examples_fashion_cnn_SOURCES = examples/fashion_cnn.c $(fashion_headers)
examples_fashion_cnn_LDADD = core/libtandem.la $(ZLIB_LIBS) -lm
examples_fashion_mlp_SOURCES = examples/fashion_mlp.c examples/fashion_network.h $(fashion_headers)
examples_fashion_mlp_LDADD = core/libtandem.la $(ZLIB_LIBS) -lm
examples_whiten_SOURCES = examples/whiten.c examples/command.h examples/fashion_data.h \
    examples/scalars.h
examples_whiten_LDADD = core/libtandem.la $(ZLIB_LIBS)

if HAVE_MPI
noinst_PROGRAMS += examples/fashion_mpi
examples_fashion_mpi_SOURCES = examples/fashion_mpi.c examples/fashion_network.h $(fashion_headers)
examples_fashion_mpi_LDADD = $(mpi_libraries) $(ZLIB_LIBS) -lm
endif
endif
