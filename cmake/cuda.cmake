# Enables CUDA if nvcc is present, with a host compiler that this nvcc accepts. nvcc 13.0 accepts
# GCC 15 and older, so the .cu files and the headers that they include stay within C++20.
if(NOT CMAKE_CUDA_COMPILER AND DEFINED ENV{CUDACXX})
  set(nvcc $ENV{CUDACXX})
elseif(NOT CMAKE_CUDA_COMPILER)
  find_program(nvcc nvcc NO_CACHE PATH_SUFFIXES bin PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda)
else()
  set(nvcc ${CMAKE_CUDA_COMPILER})
endif()
if(NOT nvcc)
  return()
endif()

# Sets CMAKE_CUDA_HOST_COMPILER to the first candidate with which nvcc compiles a C++20 file.
function(select_cuda_host_compiler)
  if(CMAKE_CUDA_HOST_COMPILER OR DEFINED ENV{CUDAHOSTCXX})
    set(candidates $ENV{CUDAHOSTCXX} ${CMAKE_CUDA_HOST_COMPILER})
    list(SUBLIST candidates 0 1 candidates)
  else()
    set(candidates $ENV{NVCC_CCBIN} ${CMAKE_CXX_COMPILER} g++-15 g++-14 g++-13 g++-12 /usr/bin/g++)
  endif()
  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/host_compiler_probe.cu)
  file(WRITE ${probe} "#include <span>\n#include <string>\n__global__ void probe() {}\n")
  foreach(candidate IN LISTS candidates)
    unset(compiler)
    find_program(compiler ${candidate} NO_CACHE)
    if(NOT compiler)
      string(APPEND report "\n  ${candidate}: not installed")
      continue()
    endif()
    execute_process(COMMAND ${nvcc} -ccbin ${compiler} -std=c++20 --cuda ${probe} -o ${probe}.ii
      RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(status EQUAL 0)
      set(CMAKE_CUDA_HOST_COMPILER ${compiler} CACHE FILEPATH "nvcc's host compiler" FORCE)
      return()
    endif()
    string(REGEX MATCH "(error|fatal)[^\n]*" reason "${output}")
    string(APPEND report "\n  ${compiler}: ${reason} (status: ${status})")
  endforeach()
  message(FATAL_ERROR "${nvcc} accepts none of these host compilers:${report}\n"
    "Install a GCC that it accepts, such as Debian's g++-12, and name it in CUDAHOSTCXX if it is not "
    "listed above; or install CUDA 13.5 or later, which accepts GCC 16. To build without GPU support, "
    "pass -DFASTLOGIT_CUDA=OFF to CMake, or -C cmake.define.FASTLOGIT_CUDA=OFF to pip.")
endfunction()

if(NOT CMAKE_CUDA_COMPILER_LOADED AND NOT FASTLOGIT_CHECKED_NVCC STREQUAL nvcc)
  select_cuda_host_compiler()
  set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "CUDA compiler")
  set(FASTLOGIT_CHECKED_NVCC ${nvcc} CACHE INTERNAL "")
endif()

# Machine code for Turing, Ampere, Ada, Hopper and both Blackwell families. sm_75 is CUDA 13's oldest
# target, so its PTX serves every other GPU.
if(NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES "75;80-real;89-real;90-real;100-real;120-real"
    CACHE STRING "GPU architectures to build for")
endif()
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
# The C++ compiler links. The host compiler's library directories would give it an older libstdc++.
set(CMAKE_CUDA_LINKER_PREFERENCE_PROPAGATES OFF)
set(CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES "")
list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX "/gcc/")
find_package(CUDAToolkit 13 REQUIRED)
