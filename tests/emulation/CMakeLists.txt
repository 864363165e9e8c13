# Builds cuda/ again with g++, against this folder in place of the CUDA libraries: once for the race
# checker and once under ASan and UBSan. These modules are for tests alone.
find_package(Boost REQUIRED COMPONENTS context)
find_package(OpenBLAS REQUIRED)

file(GLOB emulation_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE module_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cuda/*.cpp)
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cuda/*.cu)
set_source_files_properties(${kernel_sources} planted_faults.cu PROPERTIES LANGUAGE CXX)

function(add_emulation name kernel_options options)
  add_library(emulation_${name} OBJECT ${emulation_sources})
  set_target_properties(emulation_${name} PROPERTIES UNITY_BUILD OFF)  # Only some see device_language.h.
  target_include_directories(emulation_${name} PUBLIC .. ${PROJECT_SOURCE_DIR}/cuda)
  target_include_directories(emulation_${name} SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS}
    ${CUDAToolkit_INCLUDE_DIRS}/cccl
    ${OpenBLAS_INCLUDE_DIRS})
  target_compile_definitions(emulation_${name} PUBLIC FASTLOGIT_EMULATED
    THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
  target_compile_options(emulation_${name} PUBLIC ${options})
  target_link_options(emulation_${name} PUBLIC ${options})
  target_link_libraries(emulation_${name} PUBLIC fastlogit_core Boost::context
    ${OpenBLAS_LIBRARIES})

  add_library(kernels_${name} OBJECT ${kernel_sources})
  add_library(faults_${name} OBJECT planted_faults.cu)
  foreach(target kernels_${name} faults_${name})
    target_compile_options(${target} PRIVATE ${kernel_options} -fno-strict-aliasing
      -Wno-unknown-pragmas "SHELL:-include emulation/device_language.h")
    target_link_libraries(${target} PRIVATE emulation_${name})
  endforeach()

  add_library(emulated_${name} MODULE ${module_sources})
  target_link_libraries(emulated_${name} PRIVATE emulation_${name} kernels_${name})
  # The emulated calls must bind to this module even if a real CUDA library is loaded too.
  target_link_options(emulated_${name} PRIVATE LINKER:--no-undefined,-Bsymbolic)
  set_target_properties(emulated_${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  add_executable(planted_faults_${name})
  target_link_libraries(planted_faults_${name} PRIVATE emulation_${name} faults_${name}
    GTest::gtest_main)
  add_test(NAME planted_faults.${name} COMMAND planted_faults_${name})
  set_tests_properties(planted_faults.${name} PROPERTIES ENVIRONMENT OPENBLAS_NUM_THREADS=1)
endfunction()

add_emulation(races "-fsanitize=thread;--param=tsan-instrument-func-entry-exit=0" -O2)
add_emulation(sanitized "" "${sanitizers};-O1;-g1")
