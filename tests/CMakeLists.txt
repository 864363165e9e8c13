find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
option(FASTLOGIT_EMULATION "Also run the CUDA code on its CPU emulation" ON)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC fastlogit_library GTest::gmock_main)

# One suite for every back end. It needs no files, so it also runs from a GPU bundle.
file(GLOB conformance_sources CONFIGURE_DEPENDS conformance/*.cpp)
add_library(conformance OBJECT ${conformance_sources})
add_executable(conformance_tests)
target_link_libraries(conformance_tests PRIVATE conformance)
link_private_runtime(conformance_tests)
add_test(NAME conformance.host COMMAND conformance_tests --gtest_filter=-*cuda*)
add_test(NAME conformance.gpu COMMAND conformance_tests --gtest_filter=*cuda*)
set_tests_properties(conformance.gpu PROPERTIES SKIP_REGULAR_EXPRESSION "no GPU: ")

file(GLOB host_sources CONFIGURE_DEPENDS cli/*.cpp core/*.cpp engine/*.cpp io/*.cpp reference/*.cpp
  solver/*.cpp stats/*.cpp table/*.cpp)
add_executable(host_tests ${host_sources} fuzz/readers.cpp fuzz/replay_test.cpp)
target_link_libraries(host_tests PRIVATE fastlogit_report nlohmann_json::nlohmann_json csv)
target_compile_definitions(host_tests PRIVATE FASTLOGIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  FASTLOGIT_BIN_DIR="$<TARGET_FILE_DIR:fastlogit>"
  FASTLOGIT_HAS_MPI=$<TARGET_EXISTS:fastlogit_mpi> FASTLOGIT_HAS_ARROW=$<TARGET_EXISTS:fastlogit_arrow>)
add_dependencies(host_tests fastlogit)
include(GoogleTest)
gtest_discover_tests(host_tests DISCOVERY_MODE PRE_TEST)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzzer fuzz/fuzzer.cpp fuzz/readers.cpp)
  target_include_directories(fuzzer PRIVATE .)
  target_link_libraries(fuzzer PRIVATE fastlogit_io -fsanitize=fuzzer)
endif()

foreach(target conformance host_tests)
  target_link_libraries(${target} PUBLIC test_support)
  target_compile_options(${target} PRIVATE -O0)  # The time goes in the library, and in compiling.
endforeach()

if(TARGET fastlogit_cuda AND FASTLOGIT_EMULATION)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_subdirectory(emulation)
  target_compile_definitions(host_tests PRIVATE
    FASTLOGIT_EMULATED_MODULE="$<TARGET_FILE:emulated_races>")

  # ASan's runtime has to be in the program before a module that uses it is loaded.
  add_executable(conformance_tests_sanitized)
  target_link_libraries(conformance_tests_sanitized PRIVATE conformance)
  target_link_options(conformance_tests_sanitized PRIVATE ${sanitizers})

  function(add_emulated_test name checker)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT
      "FASTLOGIT_CUDA_MODULE=$<TARGET_FILE:emulated_${checker}>;FASTLOGIT_REQUIRE_CUDA=1")
  endfunction()
  add_emulated_test(conformance.emulated.races races conformance_tests --gtest_filter=*cuda*)
  add_emulated_test(conformance.emulated.sanitized sanitized conformance_tests_sanitized
    --gtest_filter=*cuda*)
  add_emulated_test(verify.emulated races sh -c
    [["$0" verify ${FASTLOGIT_TEST_DATA:+--test-set "$FASTLOGIT_TEST_DATA/book/testSet.txt"}]]
    $<TARGET_FILE:fastlogit>)
  set_tests_properties(verify.emulated PROPERTIES FAIL_REGULAR_EXPRESSION "not available")
endif()
