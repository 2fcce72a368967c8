# The examples and a C++ program, as a project that knows Tandem only as installed.
cmake_minimum_required(VERSION 3.16)
project(TandemExamples C CXX)

find_package(Tandem REQUIRED OPTIONAL_COMPONENTS mpi)
find_package(ZLIB)

add_compile_options(-Wall -Wextra -Werror)
set(examples "${CMAKE_CURRENT_SOURCE_DIR}/../../examples")

function(add_example name)
  add_executable(${name} "${examples}/${name}.c")
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_link_libraries(${name} PRIVATE Tandem::tandem m ${ARGN})
endfunction()

add_example(cg)
add_example(tdnn)
add_example(word_vectors)
target_sources(word_vectors PRIVATE "${examples}/corpus.c")

if(ZLIB_FOUND)
  add_example(fashion_cnn ZLIB::ZLIB)
  add_example(fashion_mlp ZLIB::ZLIB)
  add_example(whiten ZLIB::ZLIB)
  if(Tandem_mpi_FOUND)
    add_example(fashion_mpi ZLIB::ZLIB Tandem::mpi)
  endif()
endif()

add_executable(app app.cc)
target_link_libraries(app PRIVATE Tandem::tandem)
