// The entry point for libFuzzer. scripts/fuzz builds and runs it.
#include <cstdint>

#include "fuzz/readers.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fastlogit::try_readers({reinterpret_cast<const char*>(data), size});
  return 0;
}
