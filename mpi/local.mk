EXTRA_DIST += mpi/libtandem-mpi.map mpi/tandem-mpi.pc.in

if HAVE_MPI
AM_CPPFLAGS += -I$(srcdir)/mpi/include $(MPI_CFLAGS)
lib_LTLIBRARIES += mpi/libtandem-mpi.la
pkginclude_HEADERS += mpi/include/tandem/mpi.h
pkgconfig_DATA += mpi/tandem-mpi.pc

# What a program in this tree links.
mpi_libraries = mpi/libtandem-mpi.la core/libtandem.la $(MPI_LIBS)

mpi_libtandem_mpi_la_SOURCES = \
    backends/common/hash.h \
    backends/common/library.c backends/common/library.h \
    mpi/agree.c \
    mpi/collectives.c \
    mpi/gpu.c mpi/gpu.h \
    mpi/group.c mpi/group.h \
    mpi/message.c mpi/message.h \
    mpi/placement.c \
    mpi/ranks.c mpi/ranks.h \
    mpi/sparse.c \
    mpi/transport.h mpi/transport_mpi.c
mpi_libtandem_mpi_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,defs \
    -Wl,--version-script=$(srcdir)/mpi/libtandem-mpi.map
mpi_libtandem_mpi_la_LIBADD = core/libtandem.la $(MPI_LIBS) -ldl
EXTRA_mpi_libtandem_mpi_la_DEPENDENCIES = mpi/libtandem-mpi.map

if HAVE_NCCL
mpi_libtandem_mpi_la_SOURCES += mpi/transport_nccl.c
mpi_libtandem_mpi_la_LDFLAGS += $(CUDA_LDFLAGS)
else
mpi_libtandem_mpi_la_SOURCES += mpi/transport_no_nccl.c
endif
endif
