file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu *.cpp)

# The kernel benchmark links these objects too.
add_library(fastlogit_gpu OBJECT ${sources})
target_include_directories(fastlogit_gpu PUBLIC .)
target_link_libraries(fastlogit_gpu PUBLIC fastlogit_core CUDA::cudart_static CUDA::cublas)

add_library(fastlogit_cuda MODULE)
target_link_libraries(fastlogit_cuda PRIVATE fastlogit_gpu)
target_link_options(fastlogit_cuda PRIVATE LINKER:--no-undefined)
link_private_runtime(fastlogit_cuda)

set(nvcc_options "-DFASTLOGIT_PORTABLE=__host__ __device__" --expt-relaxed-constexpr -lineinfo
  --compress-mode=size)
# Thrust's kernels state no number of resident blocks, and ptxas would spill to fit more of them.
list(APPEND nvcc_options -Xptxas=--minnctapersm=1)
if(FASTLOGIT_STRICT)
  # A spill, or an array in local memory, sends a kernel's working set through the caches.
  list(APPEND nvcc_options -Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error)
endif()
target_compile_options(fastlogit_gpu PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_options}>")
