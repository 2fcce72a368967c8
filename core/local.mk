lib_LTLIBRARIES = core/libtandem.la
pkgconfig_DATA = core/tandem.pc
pkginclude_HEADERS = \
    core/include/tandem/backend.h \
    core/include/tandem/call.h \
    core/include/tandem/context.h \
    core/include/tandem/elementwise.h \
    core/include/tandem/files.h \
    core/include/tandem/indexing.h \
    core/include/tandem/linalg.h \
    core/include/tandem/memory.h \
    core/include/tandem/nn.h \
    core/include/tandem/optimizers.h \
    core/include/tandem/program.h \
    core/include/tandem/random.h \
    core/include/tandem/recording.h \
    core/include/tandem/reductions.h \
    core/include/tandem/sparse.h \
    core/include/tandem/tandem.h \
    core/include/tandem/tensor.h

core_libtandem_la_SOURCES = \
    core/check.c core/check.h \
    core/error.c core/error.h \
    core/list.c core/list.h \
    core/primitives.c \
    core/request.c core/request.h \
    core/temporary.c core/temporary.h \
    core/text.c core/text.h \
    core/dense/argmax.c \
    core/dense/block_diagonal.c \
    core/dense/elementwise.c \
    core/dense/eval.c core/dense/eval.h \
    core/dense/factor.c \
    core/dense/gemm.c core/dense/gemm.h \
    core/dense/gemm_list.c core/dense/gemm_list.h \
    core/dense/gemv.c \
    core/dense/index.c core/dense/index.h \
    core/dense/khatri_rao.c \
    core/dense/linear.c \
    core/dense/lookup.c \
    core/dense/random.c \
    core/dense/ranges.c \
    core/dense/reduce.c core/dense/reduce.h \
    core/dense/softmax.c core/dense/softmax.h \
    core/dense/syrk.c core/dense/syrk.h \
    core/dense/triangle.c core/dense/triangle.h \
    core/formula/cache.c core/formula/cache.h \
    core/formula/compiler.c core/formula/compiler.h \
    core/formula/evaluate.c core/formula/evaluate.h \
    core/formula/map.c core/formula/map.h \
    core/formula/map_layout.c core/formula/map_layout.h \
    core/formula/opcodes.c \
    core/formula/parser.c core/formula/parser.h \
    core/io/bmat.c \
    core/io/codes.c core/io/codes.h \
    core/io/collect.c \
    core/io/convert.c \
    core/io/decimal.h \
    core/io/deliver.c \
    core/io/formats.h \
    core/io/gzip.c core/io/gzip.h \
    core/io/kaldi.c core/io/kaldi.h \
    core/io/kaldi_binary.c \
    core/io/kaldi_text.c \
    core/io/kaldi_write.c \
    core/io/load.c core/io/load.h \
    core/io/location.c core/io/location.h \
    core/io/market_read.c \
    core/io/market_write.c \
    core/io/npy.c \
    core/io/parcel.c core/io/parcel.h \
    core/io/reader.c \
    core/io/save.c core/io/save.h \
    core/io/scan.c core/io/scan.h \
    core/io/sink.c core/io/sink.h \
    core/io/source.c core/io/source.h \
    core/io/table.c core/io/table.h \
    core/io/writer.c \
    core/nn/batch_norm.c \
    core/nn/convolve.c core/nn/convolve.h \
    core/nn/convolve_sparse.c \
    core/nn/crf.c \
    core/nn/cross_entropy.c \
    core/nn/labels.c core/nn/labels.h \
    core/nn/lattice.c \
    core/nn/lowering.c \
    core/nn/moments.c core/nn/moments.h \
    core/nn/nce.c \
    core/nn/optimizers.c \
    core/nn/patches.c \
    core/nn/pool.c \
    core/nn/step.c core/nn/step.h \
    core/nn/step_list.c \
    core/nn/update.c core/nn/update.h \
    core/nn/window.c core/nn/window.h \
    core/runtime/context.c core/runtime/context.h \
    core/runtime/extension.c \
    core/runtime/label.c \
    core/runtime/layer.c core/runtime/layer.h \
    core/runtime/loader.c core/runtime/loader.h \
    core/runtime/log.c core/runtime/log.h \
    core/runtime/memory.c \
    core/runtime/options.c core/runtime/options.h \
    core/runtime/pattern_memory.c \
    core/runtime/pool.c core/runtime/pool.h \
    core/runtime/process.c core/runtime/process.h \
    core/runtime/recorder.c \
    core/runtime/recording.c core/runtime/recording.h \
    core/runtime/stack.c core/runtime/stack.h \
    core/sparse/combine.c \
    core/sparse/construct.c \
    core/sparse/dense.c core/sparse/dense.h \
    core/sparse/entries.c core/sparse/entries.h \
    core/sparse/export.c \
    core/sparse/gemm.c core/sparse/gemm.h \
    core/sparse/handle.c core/sparse/handle.h \
    core/sparse/import.c \
    core/sparse/lists.c core/sparse/lists.h \
    core/sparse/pattern.c core/sparse/pattern.h \
    core/sparse/product.c \
    core/sparse/rearrange.c \
    core/sparse/reduce.c \
    core/tensor/arrangement.c core/tensor/arrangement.h \
    core/tensor/geometry.c core/tensor/geometry.h \
    core/tensor/overlap.c core/tensor/overlap.h \
    core/tensor/print.c \
    core/tensor/storage.c core/tensor/storage.h \
    core/tensor/tensor.c core/tensor/tensor.h \
    core/tensor/transfer.c core/tensor/transfer.h \
    core/tensor/view.c \
    core/tensor/view_tree.c core/tensor/view_tree.h

# Modules stay loaded, and so must the library that they call.
core_libtandem_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,defs -Wl,-z,nodelete \
    -Wl,--version-script=$(srcdir)/core/libtandem.map
core_libtandem_la_CFLAGS = $(AM_CFLAGS) -fno-semantic-interposition
core_libtandem_la_LIBADD = -ldl -lm
EXTRA_core_libtandem_la_DEPENDENCIES = core/libtandem.map
EXTRA_DIST += core/libtandem.map core/tandem.pc.in

# Each file for pkg-config or CMake is made from its .in. Paths are relative to where the file is
# installed, so that the prefix can move. Outside /usr, the run path saves a program from needing
# LD_LIBRARY_PATH or ldconfig.
relative_path = $(shell realpath -m -s --relative-to='$(own_directory)' '$1')
run_path = $(if $(filter /usr,$(prefix)),, -Wl,-rpath,$${libdir})
$(pkgconfig_DATA): own_directory = $(pkgconfigdir)
$(cmake_DATA): own_directory = $(cmakedir)
$(pkgconfig_DATA) $(cmake_DATA): %: %.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|@LIBDIR@|$(call relative_path,$(libdir))|' \
	    -e 's|@INCLUDEDIR@|$(call relative_path,$(includedir))|' \
	    -e 's|@WITH_CFLAGS@|$(MPI_CFLAGS)|' -e 's|@WITH_LIBS@|$(MPI_LIBS)|' \
	    -e 's|@RUN_PATH@|$(run_path)|' -e 's|@RELEASE@|$(VERSION)|' $< >$@
CLEANFILES += $(pkgconfig_DATA) $(cmake_DATA)

# Programs in the build tree then find modules as installed ones do, beside the library.
all-local: core/libtandem.la
	$(AM_V_at)ln -sfn ../../modules/.libs core/.libs/tandem
