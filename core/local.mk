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
    core/argmax.c \
    core/arrangement.c core/arrangement.h \
    core/check.c core/check.h \
    core/context.c core/context.h \
    core/elementwise.c \
    core/error.c core/error.h \
    core/eval.c core/eval.h \
    core/evaluate.c core/evaluate.h \
    core/factor.c \
    core/formula.c core/formula.h \
    core/formula_cache.c core/formula_cache.h \
    core/gemm.c core/gemm.h \
    core/gemm_list.c \
    core/geometry.c core/geometry.h \
    core/index.c core/index.h \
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
    core/label.c \
    core/layer.c core/layer.h \
    core/linear.c \
    core/list.c core/list.h \
    core/loader.c core/loader.h \
    core/lookup.c \
    core/map.c core/map.h \
    core/map_layout.c core/map_layout.h \
    core/memory.c \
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
    core/opcodes.c \
    core/options.c core/options.h \
    core/overlap.c core/overlap.h \
    core/parser.c core/parser.h \
    core/pattern_memory.c \
    core/pool.c core/pool.h \
    core/primitives.c \
    core/print.c \
    core/process.c core/process.h \
    core/products.c \
    core/random.c \
    core/ranges.c \
    core/recorder.c \
    core/recording.c core/recording.h \
    core/reduce.c core/reduce.h \
    core/request.c core/request.h \
    core/softmax.c core/softmax.h \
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
    core/stack.c core/stack.h \
    core/storage.c core/storage.h \
    core/temporary.c core/temporary.h \
    core/tensor.c core/tensor.h \
    core/text.c core/text.h \
    core/transfer.c core/transfer.h \
    core/triangle.c core/triangle.h \
    core/view.c \
    core/view_tree.c core/view_tree.h

# Modules stay loaded, and so must the library that they call.
core_libtandem_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,defs -Wl,-z,nodelete \
    -Wl,--version-script=$(srcdir)/core/libtandem.map
core_libtandem_la_CFLAGS = $(AM_CFLAGS) -fno-semantic-interposition
core_libtandem_la_LIBADD = -ldl -lm
EXTRA_core_libtandem_la_DEPENDENCIES = core/libtandem.map
EXTRA_DIST += core/libtandem.map core/tandem.pc.in
CLEANFILES += core/tandem.pc

# Paths are relative to the file itself, so that the prefix can move. Outside /usr, the run path
# saves a program from needing LD_LIBRARY_PATH or ldconfig.
from_pkgconfigdir = realpath -m -s --relative-to='$(pkgconfigdir)'
core/tandem.pc: core/tandem.pc.in Makefile
	$(AM_V_GEN)run_path=' -Wl,-rpath,$${libdir}'; test '$(prefix)' != /usr || run_path=; \
	sed -e "s|@LIBDIR@|$$($(from_pkgconfigdir) '$(libdir)')|" \
	    -e "s|@INCLUDEDIR@|$$($(from_pkgconfigdir) '$(includedir)')|" \
	    -e "s|@RUN_PATH@|$$run_path|" -e 's|@RELEASE@|$(VERSION)|' $(srcdir)/core/tandem.pc.in >$@

# Programs in the build tree then find modules as installed ones do, beside the library.
all-local: core/libtandem.la
	$(AM_V_at)ln -sfn ../../modules/.libs core/.libs/tandem
