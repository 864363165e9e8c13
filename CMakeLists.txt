cmake_minimum_required(VERSION 4.4)
project(fastlogit VERSION 0.1.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "fastlogit needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is version "
    "${CMAKE_CXX_COMPILER_VERSION}. Set CXX to GCC 16's g++, and use a new build directory.")
endif()

option(FASTLOGIT_CUDA "Build the CUDA module if nvcc is present" ON)
option(FASTLOGIT_MPI "Build the MPI module if MPI is present" ON)
option(FASTLOGIT_ARROW "Build the Parquet and Arrow module if Arrow C++ is present" ON)
option(FASTLOGIT_PYTHON "Add the target _core, which is the Python extension" OFF)
option(FASTLOGIT_TESTS "Build the tests" OFF)
option(FASTLOGIT_BENCHMARKS "Build the kernel benchmarks" OFF)
option(FASTLOGIT_STRICT "Treat warnings and register spills as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # Inside a project that names no build type, the kernels must still be optimised.
  add_compile_options(-O3)
  add_compile_definitions(NDEBUG)
endif()
# A folder compiles as one unit, in a third of the time, since most of that goes in libraries' headers.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The program looks for its modules in ../lib/fastlogit.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/fastlogit)
# Otherwise CMake pads a binary's RPATH with empty entries, each of which is the working directory.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
# cuBLAS, MPI and Arrow are sought where this build found them, after LD_LIBRARY_PATH.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
include(cmake/runtime.cmake)

# Options structs are filled by name, and the fields left out have defaults.
set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${FASTLOGIT_STRICT})

add_subdirectory(host)

if(FASTLOGIT_CUDA)
  include(cmake/cuda.cmake)
endif()
if(FASTLOGIT_CUDA AND CMAKE_CUDA_COMPILER_LOADED)
  add_subdirectory(cuda)
else()
  message(STATUS "Building without the CUDA module")
endif()

if(SKBUILD)
  add_subdirectory(host/python)
elseif(FASTLOGIT_PYTHON)
  add_subdirectory(host/python EXCLUDE_FROM_ALL)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()

if(FASTLOGIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(FASTLOGIT_BENCHMARKS)
  add_subdirectory(bench)
endif()
