cmakedir = $(libdir)/cmake/Tandem
cmake_DATA = cmake/TandemConfig.cmake cmake/TandemConfigVersion.cmake
if HAVE_MPI
dist_cmake_DATA = cmake/Tandem-mpi.cmake
endif
EXTRA_DIST += $(cmake_DATA:=.in)
