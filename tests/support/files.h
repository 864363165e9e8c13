#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "fastlogit/error.h"

namespace fastlogit {

/// Declares `variable` as the path of a public data file, or skips the test.
#define FASTLOGIT_PUBLIC_DATA(variable, name)                                         \
  if (std::getenv("FASTLOGIT_TEST_DATA") == nullptr) {                                \
    GTEST_SKIP() << "needs " << (name) << " in the folder FASTLOGIT_TEST_DATA names"; \
  }                                                                                   \
  const std::string variable = std::string(std::getenv("FASTLOGIT_TEST_DATA")) + "/" + (name)

inline std::string contents_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

/// A folder that lasts for one test.
class Scratch {
 public:
  Scratch() : folder_(testing::TempDir() + "fastlogit-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr) throw MachineError("cannot make " + folder_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string path(const std::string& name = "") const {
    return folder_ + "/" + name;
  }
  std::string write(const std::string& name, const std::string& bytes) {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

 private:
  std::string folder_;
};

/// The message of the error that `work` throws.
template <class Expected = InputError, class Work>
std::string refusal(const Work& work) {
  try {
    work();
  } catch (const Expected& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

}  // namespace fastlogit
