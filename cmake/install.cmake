# The installed tree, which can be moved: bin/, include/ and lib/. Modules, and copies of the small
# libraries that a server may lack, are in lib/fastlogit. cuBLAS, MPI and Arrow are not copied.
include(CMakePackageConfigHelpers)

set_target_properties(fastlogit fastlogit_shared PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/fastlogit"
  INSTALL_RPATH_USE_LINK_PATH OFF)
foreach(module IN ITEMS fastlogit_cuda fastlogit_mpi fastlogit_arrow)
  if(TARGET ${module})
    set_property(TARGET ${module} PROPERTY INSTALL_RPATH "$ORIGIN")
    install(TARGETS ${module} LIBRARY DESTINATION lib/fastlogit)
  endif()
endforeach()

if(TARGET fastlogit_arrow AND FASTLOGIT_ARROW_DIR)
  # CMake adds the linked libraries' directories only if they are outside the project.
  set_property(TARGET fastlogit_arrow APPEND PROPERTY INSTALL_RPATH ${FASTLOGIT_ARROW_DIR})
endif()

install(TARGETS fastlogit RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION bin)
install(FILES ${PROJECT_SOURCE_DIR}/NOTICE.md DESTINATION share/doc/fastlogit)
if(SKBUILD)
  # auditwheel copies the other libraries, under names that no other package uses.
  find_program(PATCHELF patchelf REQUIRED)
  install(CODE "set(patchelf [[${PATCHELF}]])\nset(libgomp [[${OpenMP_gomp_LIBRARY}]])")
  install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/isolate_openmp.cmake)
  return()
endif()

install(RUNTIME_DEPENDENCY_SET libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so"
  LIBRARY DESTINATION lib/fastlogit)
install(TARGETS fastlogit_shared EXPORT fastlogit LIBRARY DESTINATION lib)
install(DIRECTORY host/include/fastlogit DESTINATION include)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/fastlogit)
install(DIRECTORY docs DESTINATION share/doc/fastlogit)
install(EXPORT fastlogit NAMESPACE fastlogit:: FILE fastlogit-config.cmake DESTINATION lib/cmake/fastlogit)
write_basic_package_version_file(fastlogit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/fastlogit-config-version.cmake DESTINATION lib/cmake/fastlogit)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME fastlogit-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
