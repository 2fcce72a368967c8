cmakedir = $(libdir)/cmake/Tandem
cmake_DATA = cmake/TandemConfig.cmake cmake/TandemConfigVersion.cmake
EXTRA_DIST += $(cmake_DATA:=.in)
