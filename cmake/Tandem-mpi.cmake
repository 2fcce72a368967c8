# The component mpi, for TandemConfig.cmake.
if(TARGET Tandem::mpi)
  return()
endif()

# <mpi.h> may need a further library in C++, so MPI is sought for each language of the project.
get_property(_tandem_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
list(FILTER _tandem_languages INCLUDE REGEX "^(C|CXX)$")
find_package(MPI QUIET COMPONENTS ${_tandem_languages})

if(MPI_FOUND)
  list(TRANSFORM _tandem_languages PREPEND MPI::MPI_)
  add_library(Tandem::mpi SHARED IMPORTED)
  set_target_properties(Tandem::mpi PROPERTIES
    IMPORTED_LOCATION "${_tandem_libdir}/libtandem-mpi.so"
    INTERFACE_LINK_LIBRARIES "Tandem::tandem;${_tandem_languages}")
else()
  set(_tandem_obstacle "needs MPI, which find_package(MPI) does not find")
endif()
unset(_tandem_languages)
