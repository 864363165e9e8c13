find_package(benchmark REQUIRED)

add_executable(cpu_pass_benchmark cpu_pass.cpp)
find_package(OpenBLAS REQUIRED)
target_include_directories(cpu_pass_benchmark SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
target_link_libraries(cpu_pass_benchmark PRIVATE fastlogit_cpu benchmark::benchmark
  ${OpenBLAS_LIBRARIES})

add_executable(insight_timer insight_timer.cpp)
target_link_libraries(insight_timer PRIVATE fastlogit_library)

if(TARGET fastlogit_gpu)
  add_executable(gpu_pass_benchmark gpu_pass.cpp)
  target_link_libraries(gpu_pass_benchmark PRIVATE fastlogit_gpu fastlogit_table benchmark::benchmark)
  link_private_runtime(gpu_pass_benchmark)
endif()
