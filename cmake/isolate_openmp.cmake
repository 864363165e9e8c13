# Runs when the Python package is installed, and gives it a private libgomp.
#
# PyTorch loads its own libgomp into the global scope. A copy with the same SONAME would be replaced by
# that one or would replace it, by import order. A copy with another SONAME would still lose its symbols
# to it, and share a thread pool that does not survive fork(). So the symbols are renamed too.
set(root $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
set(soname libgomp-fastlogit.so.1)
set(private_copy ${root}/lib/fastlogit/${soname})
file(GLOB binaries ${root}/bin/* ${root}/lib/*.so ${root}/lib/fastlogit/*.so)
file(REAL_PATH ${libgomp} libgomp)
file(MAKE_DIRECTORY ${root}/lib/fastlogit)
file(COPY_FILE ${libgomp} ${private_copy})
execute_process(COMMAND strip --strip-unneeded ${private_copy} ${binaries} COMMAND_ERROR_IS_FATAL ANY)

execute_process(COMMAND nm --dynamic --defined-only --format=just-symbols --without-symbol-versions
  ${private_copy} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" symbols "${symbols}")
list(FILTER symbols INCLUDE REGEX "^(GOMP_[A-Za-z]|omp_)")
# threadpoolctl looks these two up by name. They only hold the default thread count, which fastlogit
# then passes to each parallel region.
list(REMOVE_ITEM symbols omp_get_max_threads omp_set_num_threads)
list(REMOVE_DUPLICATES symbols)
list(TRANSFORM symbols REPLACE ".+" "\\0 fastlogit_\\0\n")
file(WRITE ${root}/renames ${symbols})

foreach(binary IN LISTS private_copy binaries)
  execute_process(COMMAND ${patchelf} --rename-dynamic-symbols ${root}/renames ${binary}
    COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${patchelf} --replace-needed libgomp.so.1 ${soname} ${binary}
    COMMAND_ERROR_IS_FATAL ANY)
endforeach()
execute_process(COMMAND ${patchelf} --set-soname ${soname} ${private_copy} COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE ${root}/renames)
