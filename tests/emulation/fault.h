#pragma once

#include <cstdio>
#include <cstdlib>

namespace fastlogit::emulation {

/// Ends the process. On a real GPU the same mistake would give a wrong result, sometimes.
[[noreturn]] inline void fault(const char* what) {
  std::fprintf(stderr, "CUDA emulation: %s\n", what);
  std::abort();
}

}  // namespace fastlogit::emulation
