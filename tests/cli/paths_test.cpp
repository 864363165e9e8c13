// Each file on the command line has one role, and an output exposes no more than the file it stands
// for.
#include <unistd.h>

#include <format>
#include <nlohmann/json.hpp>

#include "support/program.h"

namespace fastlogit {
namespace {

class FileRoles : public Program {
 protected:
  void SetUp() override {
    for (const char* name : {"a1.csv", "a2.csv", "b1.csv", "b2.csv"})
      scratch_.write(name, "x,y\n0,1\n0,0\n0,0\n1,1\n1,1\n1,0\n");
    ASSERT_EQ(run("fastlogit train a1.csv -q -o m.json").status, 0);
  }
};

TEST_F(FileRoles, EveryFileAfterValidationIsAValidationFile) {
  const auto get_row_counts = [&](const std::string& arguments) {
    const auto summary = nlohmann::json::parse(run("fastlogit train --json " + arguments).out);
    return std::pair<int, int>(summary["rows"], summary["validation"]["rows"]);
  };
  EXPECT_EQ(get_row_counts("a*.csv --validation b*.csv"), std::pair(12, 12));
  EXPECT_EQ(get_row_counts("--validation b1.csv a1.csv"), std::pair(6, 6));
  EXPECT_EQ(get_row_counts("--validation b1.csv -q a*.csv"), std::pair(12, 6));
  expect_refusal("fastlogit train --validation b*.csv a*.csv", 2, "name the training files before");
  expect_refusal("fastlogit train --validation b1.csv a*.csv -q", 2,
                 "name the training files before");
  expect_refusal("ln a2.csv link.csv; fastlogit train a*.csv --validation b1.csv link.csv", 2,
                 "link.csv is both a training file and a --validation file");
}

TEST_F(FileRoles, OnlyAModelMayReplaceAnInputModel) {
  const std::string model = file("m.json");
  for (const std::string input : {"--expect", "--init"}) {
    for (const std::string output : {"--report", "--plot", "--checkpoint"}) {
      expect_refusal(std::format("fastlogit train a1.csv {} m.json {} ./m.json", input, output), 2,
                     "both an input and an output");
    }
  }
  EXPECT_EQ(file("m.json"), model);
  EXPECT_EQ(run("fastlogit train a1.csv --init m.json --expect m.json -o m.json").status, 0);
}

TEST_F(FileRoles, ALinkToAnAbsentOutputIsThatOutput) {
  ASSERT_EQ(run("ln -s out link; ln -s . here; ln -s loop loop").status, 0);
  for (const std::string alias : {"link", "here/out", "here/link"})
    expect_refusal("fastlogit train a1.csv -o out --report " + alias, 2, "named as two outputs");
  expect_refusal("fastlogit generate --rows 9 --features 2 -o out --model link", 2, "two outputs");
  expect_refusal("fastlogit train a1.csv -o out --report loop", 2, "cannot write loop");
  EXPECT_NE(run("test -e out").status, 0);
}

TEST_F(FileRoles, AFallbackModelHasTheOutputsModeAndOwner) {
  const std::string owner = geteuid() == 0 ? "1:1" : std::format("{}:{}", geteuid(), getegid());
  expect_refusal("chmod 640 m.json; chown " + owner +
                     " m.json; fastlogit train a1.csv --validation melons.csv -o m.json",
                 2, "m.unvalidated.json");
  ASSERT_EQ(run("fastlogit train a1.csv -o m.json").status, 0);
  EXPECT_EQ(run("stat -c '%a %u:%g' m.unvalidated.json m.json").out,
            std::format("640 {0}\n640 {0}\n", owner));
}

}  // namespace
}  // namespace fastlogit
