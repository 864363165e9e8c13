# Finds Arrow C++ and Parquet: in FASTLOGIT_ARROW_DIR, which is the folder of a pyarrow wheel, or else
# as installed packages. If it does, it makes the target fastlogit_arrow_libraries.
set(FASTLOGIT_ARROW_DIR "" CACHE PATH "The pyarrow folder whose headers and libraries to use")

if(FASTLOGIT_ARROW_DIR)
  # The wheel's libraries have only their versioned names.
  file(GLOB arrow_libraries CONFIGURE_DEPENDS ${FASTLOGIT_ARROW_DIR}/libarrow.so.*
    ${FASTLOGIT_ARROW_DIR}/libparquet.so.*)
  if(NOT arrow_libraries)
    message(FATAL_ERROR "FASTLOGIT_ARROW_DIR: there is no libarrow in ${FASTLOGIT_ARROW_DIR}")
  endif()
  add_library(fastlogit_arrow_libraries INTERFACE)
  target_include_directories(fastlogit_arrow_libraries SYSTEM INTERFACE ${FASTLOGIT_ARROW_DIR}/include)
  target_link_libraries(fastlogit_arrow_libraries INTERFACE ${arrow_libraries})
else()
  find_package(Parquet QUIET CONFIG)
  if(Parquet_FOUND)
    add_library(fastlogit_arrow_libraries INTERFACE)
    target_link_libraries(fastlogit_arrow_libraries INTERFACE Parquet::parquet_shared)
  endif()
endif()
