# The extension lies in the package's lib/, so that it finds the modules where the program does.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED)

# These are for nanobind's own sources.
set(CMAKE_UNITY_BUILD OFF)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core STABLE_ABI NOSTRIP NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE fastlogit_library fastlogit_report
  nlohmann_json::nlohmann_json)
set_target_properties(_core PROPERTIES UNITY_BUILD ON INSTALL_RPATH "$ORIGIN/fastlogit"
  INSTALL_RPATH_USE_LINK_PATH OFF)
target_compile_options(_core PRIVATE ${warnings})
link_private_runtime(_core)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION lib)
endif()
