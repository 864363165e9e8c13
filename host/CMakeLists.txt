find_package(OpenMP REQUIRED)
find_package(hwy REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(FastFloat REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Boost REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_package(zstd REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

# One library a folder. A layer names the layers below it, so the linker keeps the order.
function(add_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(fastlogit_${name} STATIC ${sources})
  target_link_libraries(fastlogit_${name} ${ARGN})
endfunction()

add_layer(core PRIVATE OpenMP::OpenMP_CXX ${UTF8PROC_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(fastlogit_core PUBLIC . include)
target_include_directories(fastlogit_core SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR}
  PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(fastlogit_core PUBLIC FASTLOGIT_VERSION="${PROJECT_VERSION}")

add_layer(reference PUBLIC fastlogit_core)

add_layer(cpu PUBLIC fastlogit_core hwy::hwy)
# The kernels keep vectors in arrays and classes, which sizeless vectors do not allow. SSSE3 adds
# nothing that they use.
target_compile_definitions(fastlogit_cpu PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

# GCC interleaves independent chains of instructions only if it is asked to.
target_compile_options(fastlogit_cpu PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
# Highway includes each of these files again for every instruction set.
set_target_properties(fastlogit_cpu PROPERTIES UNITY_BUILD OFF)

add_layer(scale PUBLIC fastlogit_cpu)
add_layer(solver PUBLIC fastlogit_core PRIVATE Eigen3::Eigen)
# Eigen's blocks would follow each machine's caches, and every rank must get the same bits.
target_compile_definitions(fastlogit_solver PRIVATE EIGEN_NO_CPUID)
add_layer(stats PUBLIC fastlogit_core PRIVATE Boost::headers)
add_layer(table PUBLIC fastlogit_core FastFloat::fast_float tsl::robin_map)
add_layer(io PUBLIC fastlogit_table
  PRIVATE nlohmann_json::nlohmann_json ${ISAL_LIBRARY} zstd::libzstd_shared)
add_layer(report PUBLIC fastlogit_table PRIVATE nlohmann_json::nlohmann_json)
add_layer(engine PUBLIC fastlogit_reference fastlogit_scale fastlogit_solver fastlogit_stats
  fastlogit_table)

add_library(fastlogit_library INTERFACE)
target_link_libraries(fastlogit_library INTERFACE fastlogit_engine fastlogit_io)

# For other projects: the public API in one shared library, which needs no other package to link.
set(layers core reference cpu scale solver stats table io engine)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:fastlogit_\\0>")
add_library(fastlogit_shared SHARED ${layers})
add_library(fastlogit::fastlogit ALIAS fastlogit_shared)
target_link_libraries(fastlogit_shared PRIVATE fastlogit_library)
target_include_directories(fastlogit_shared INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
# The public headers are C++20, since nvcc compiles them too.
target_compile_features(fastlogit_shared INTERFACE cxx_std_20)
link_private_runtime(fastlogit_shared)
set_target_properties(fastlogit_shared PROPERTIES OUTPUT_NAME fastlogit EXPORT_NAME fastlogit
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

function(add_module name)
  add_library(fastlogit_${name} MODULE ${name}/module.cpp)
  target_link_libraries(fastlogit_${name} PRIVATE fastlogit_core ${ARGN})
  target_link_options(fastlogit_${name} PRIVATE LINKER:--no-undefined)
  link_private_runtime(fastlogit_${name})
endfunction()

if(FASTLOGIT_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(FASTLOGIT_MPI AND MPI_FOUND)
  add_module(mpi MPI::MPI_CXX)
else()
  message(STATUS "Building without the MPI module")
endif()

if(FASTLOGIT_ARROW)
  include(../cmake/arrow.cmake)
endif()
if(TARGET fastlogit_arrow_libraries)
  add_module(arrow fastlogit_arrow_libraries)
else()
  message(STATUS "Building without the Parquet and Arrow module")
endif()

file(GLOB program_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(fastlogit ${program_sources})
target_link_libraries(fastlogit PRIVATE fastlogit_library fastlogit_report CLI11::CLI11)
link_private_runtime(fastlogit)
