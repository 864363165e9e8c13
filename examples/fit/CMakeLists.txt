cmake_minimum_required(VERSION 4.4)
project(fit LANGUAGES CXX)

# An installed fastlogit is found through CMAKE_PREFIX_PATH. With FASTLOGIT_URL, it is built from git.
if(FASTLOGIT_URL)
  include(FetchContent)
  FetchContent_Declare(fastlogit GIT_REPOSITORY ${FASTLOGIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(fastlogit)
else()
  find_package(fastlogit REQUIRED)
endif()

add_executable(fit fit.cpp)
target_link_libraries(fit PRIVATE fastlogit::fastlogit)
