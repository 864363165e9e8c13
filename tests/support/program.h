#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include "support/files.h"

namespace fastlogit {

struct Outcome {
  int status = -1;
  std::string out;
  std::string err;
};

/// Runs shell commands in a scratch folder that holds melons.csv, with the program on the PATH.
class Program : public testing::Test {
 protected:
  Program() {
    scratch_.write("melons.csv", contents_of(FASTLOGIT_SOURCE_DIR "/data/watermelon.csv"));
  }

  Outcome run(const std::string& command) {
    const std::string line = "cd '" + scratch_.path() +
                             "' && PATH='" FASTLOGIT_BIN_DIR "':$PATH && { " + command +
                             "; } >.out 2>.err";
    const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor)
    return {WEXITSTATUS(status), file(".out"), file(".err")};
  }

  std::string file(const std::string& name) { return contents_of(scratch_.path(name)); }

  void expect_refusal(const std::string& command, int status, const std::string& message) {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, status) << command;
    EXPECT_THAT(outcome.err, testing::HasSubstr(message)) << command;
  }

  Scratch scratch_;
};

}  // namespace fastlogit
