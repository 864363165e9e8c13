// Optional parts, which are loaded on first use so that they cost other runs nothing.
#pragma once

#include <string>

namespace fastlogit {

struct ModuleName {
  const char* name;      ///< libfastlogit_NAME.so exports the function fastlogit_NAME_module.
  const char* title;     ///< For messages.
  const char* variable;  ///< It may name another file.
  const char* needs;     ///< To be built.
};

/// Finds the module in ../lib/fastlogit from this binary, and returns what its function does. That
/// takes this build's version, and gives null for another's. Throws MachineError, with the reason.
void* load_module(const ModuleName& module);

}  // namespace fastlogit
