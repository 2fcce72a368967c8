mpi_suites = tests/mpi/manual.sh tests/mpi/on_gpu.sh tests/mpi/on_hosts.sh \
    tests/mpi/on_mock_gpus.sh
EXTRA_DIST += $(mpi_suites) tests/mpi/fashion_mpi.sh tests/mpi/launch.sh tests/mpi/suite.sh

if HAVE_MPI
AM_TESTS_ENVIRONMENT += export MPIRUN='$(MPIRUN)' MPICC='$(MPICC)';
TESTS += $(mpi_suites)
if HAVE_ZLIB
TESTS += tests/mpi/fashion_mpi.sh
endif

check_PROGRAMS += tests/mpi/collectives
tests_mpi_collectives_SOURCES = tests/mpi/main.c tests/mpi/suite.h tests/mpi/test_errors.c \
    tests/mpi/test_sparse.c tests/mpi/test_values.c
tests_mpi_collectives_LDADD = $(mpi_libraries) -ldl -lm

if HAVE_NCCL
check_LTLIBRARIES += tests/mpi/mock_gpus.la
tests_mpi_mock_gpus_la_SOURCES = tests/mpi/mock_cuda.c tests/mpi/mock_nccl.c tests/mpi/mock.h
tests_mpi_mock_gpus_la_LDFLAGS = -module -avoid-version -shared -rpath $(abs_builddir)/tests/mpi
tests_mpi_mock_gpus_la_LIBADD = core/libtandem.la $(MPI_LIBS)
endif
endif
