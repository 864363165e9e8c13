#include "core/modules.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "fastlogit/error.h"

namespace fastlogit {
namespace {

/// The program or shared library that this code is linked into.
std::filesystem::path own_binary() {
  Dl_info info{};
  void* map = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_binary), &info, &map, RTLD_DL_LINKMAP);
  // The program's entry in the link map has no name.
  const char* library = map == nullptr ? "" : static_cast<link_map*>(map)->l_name;
  std::error_code ignored;
  return std::filesystem::canonical(*library == '\0' ? "/proc/self/exe" : library, ignored);
}

}  // namespace

void* load_module(const ModuleName& module) {
  const std::string name = std::string("fastlogit_") + module.name;
  const std::string title = std::string(module.title) + " module";
  const char* chosen = secure_getenv(module.variable);
  const std::filesystem::path path =
      chosen != nullptr && *chosen != '\0'
          ? std::filesystem::absolute(chosen)
          : own_binary().parent_path().parent_path() / ("lib/fastlogit/lib" + name + ".so");
  if (!path.is_absolute() || !std::filesystem::exists(path)) {
    throw MachineError("there is no " + title + " at " + path.string() + "; building it needs " +
                       module.needs);
  }
  // It is never unloaded: its libraries have threads and exit handlers of their own.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library == nullptr ? nullptr : dlsym(library, (name + "_module").c_str());
  if (entry == nullptr) throw MachineError("cannot load the " + title + ": " + dlerror());
  void* loaded = reinterpret_cast<void* (*)(const char*)>(entry)(FASTLOGIT_VERSION);
  if (loaded == nullptr)
    throw MachineError(path.string() + " belongs to another version of fastlogit");
  return loaded;
}

}  // namespace fastlogit
