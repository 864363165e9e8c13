# std::format needs bfloat16 conversions that libgcc_s has only from GCC 13 on. libgcc.a has them too,
# and holds no unwinder, of which a process must have only one.
string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -lgcc")

# Gives a binary its own copy of the C++ runtime, since servers have older ones than GCC 16's. The
# copy is private, so the process may also hold the system's, as Python and Arrow do.
function(link_private_runtime target)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  target_link_options(${target} PRIVATE -static-libstdc++
    LINKER:--version-script=${exports},--gc-sections,--as-needed)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports} LINKER_LANGUAGE CXX)
endfunction()
