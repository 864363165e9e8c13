// Several ranks on this machine, against one process.
#include <nlohmann/json.hpp>

#include "support/program.h"

namespace fastlogit {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Ranks : public Program {
 protected:
  void SetUp() override {
    if (!FASTLOGIT_HAS_MPI) GTEST_SKIP() << "needs the MPI module";
  }

  static std::string on_ranks(int count) {
    return "timeout 100 mpirun -q --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 "
           "--mca btl self,vader "
           "--mca odls_base_sigkill_timeout 0 -n " +
           std::to_string(count) + " fastlogit train ";
  }

  void expect_same(const std::string& arguments, std::initializer_list<int> counts = {2, 3},
                   const std::string& device = "") {
    const Outcome alone = run("fastlogit train --json -o one.json " + arguments);
    ASSERT_THAT(alone.status, testing::AnyOf(0, 3)) << alone.err;
    const json expected = json::parse(alone.out);
    const std::string checked =
        arguments + device + " --json --verify -o all.json --expect one.json --expect-tolerance " +
        (alone.status == 0 ? "1e-4" : "1e9");
    for (const int count : counts) {
      const Outcome outcome = run(on_ranks(count) + checked);
      ASSERT_EQ(outcome.status, alone.status) << count << " " << arguments << outcome.err;
      const json found = json::parse(outcome.out);
      EXPECT_EQ(found["ranks"], count);
      for (const char* key : {"status", "rows", "reading", "C", "redundant", "separating"})
        EXPECT_EQ(found[key], expected[key]) << count << " " << arguments;
      EXPECT_NEAR(found["objective"], expected["objective"],
                  1e-8 * expected["objective"].get<double>());
      EXPECT_EQ(json::parse(file("all.json"))["features"], expected["features"]);
    }
  }

  /// Sorted by its label, with a level and a gap that only the last rows have.
  void write_table() {
    std::string text = "n,size,kind,note,weight,y\n";
    for (int i = 0; i < 3000; ++i) {
      const std::string size = i == 2990 ? "" : std::to_string(i * 37 % 101 + i / 50.0);
      text += std::to_string(i + 1) + "," + size + "," +
              (i > 2900     ? "late"
               : i % 3 == 0 ? "a"
                            : "b") +
              ",\"line " + std::to_string(i) + "\nof text\"," + std::to_string(i % 4) + "," +
              (i < 1400   ? "no"
               : i < 2950 ? "yes"
                          : "maybe") +
              "\n";
    }
    scratch_.write("t.csv", text);
  }
};

TEST_F(Ranks, ShareAMatrixUnderEachSolverAndPenalty) {
  run("fastlogit generate --rows 30000 --features 9 --sorted --levels 3 --offset 9 --precision "
      "float64 -o x.npy");
  expect_same("x.npy", {1, 2, 3});
  for (const char* options :
       {"--l1-ratio 1 -C 0.01", "--stats", "--loss squared", "--cv 3 --l1-ratio 0.5",
        "--solver gradient-descent --steps 20", "--class-weight balanced --memory-limit 1M"})
    expect_same(std::string("x.npy ") + options, {3});
}

TEST_F(Ranks, AgreeOnColumnsLevelsAndClasses) {
  write_table();
  expect_same("t.csv --weights weight");
  expect_same("t.csv --missing drop --no-penalty", {3});
  run("fastlogit convert t.csv -o stored; gzip -k t.csv");
  expect_same("stored --cv 2", {2});
  expect_same("t.csv.gz", {2});
}

TEST_F(Ranks, ShareFilesThatAreEmptyOrLackAClass) {
  run("head -1 melons.csv >a; head -9 melons.csv >b; sed 2,9d melons.csv >c; : >d");
  expect_same("a b c d", {2, 3, 5});
  run("fastlogit generate --rows 2000 --features 60 --nonzeros 4 --classes 3 -o x.svm; echo '1 0:1 "
      "77:2' >>x.svm");
  expect_same("x.svm");
}

#ifdef FASTLOGIT_EMULATED_MODULE
TEST_F(Ranks, EachUseAGpu) {
  setenv("FASTLOGIT_CUDA_MODULE", FASTLOGIT_EMULATED_MODULE, 1);
  run("fastlogit generate --rows 9000 --features 5 --sorted --precision float64 -o x.npy");
  expect_same("x.npy", {1, 2, 3}, " --device cuda");
  expect_same("melons.csv", {3}, " --device cuda --cuda-path cublas");
  unsetenv("FASTLOGIT_CUDA_MODULE");
}
#endif

TEST_F(Ranks, AllEndWithTheMessageOfOneThatFails) {
  write_table();
  run("sed '5000s/^\\([0-9]*\\),/\\1,oops/' t.csv >bad.csv");
  const std::string message = run("fastlogit train bad.csv").err;
  ASSERT_THAT(message, HasSubstr("line 5000"));
  expect_refusal(on_ranks(3) + "bad.csv -o m.json", 2, message);
  expect_refusal(on_ranks(2) + "t.csv absent.csv", 2, "absent.csv: No such file");
  expect_refusal(on_ranks(2) + "t.csv -o nowhere/m.json", 2, "cannot write");
  expect_refusal(on_ranks(2) + "t.csv --solver sgd", 2, "ranks cannot share");
  expect_refusal(on_ranks(1) + "t.csv : -n 1 fastlogit train t.csv -C 2", 2,
                 "differ in their options");
  expect_refusal("OMPI_COMM_WORLD_SIZE=2 FASTLOGIT_MPI_MODULE=none fastlogit train t.csv", 1,
                 "no MPI module");
  EXPECT_FALSE(std::filesystem::exists(scratch_.path("m.json")));
}

TEST_F(Ranks, StopAndResumeTogether) {
  run("fastlogit generate --rows 20000 --features 20 -o x.npy");
  const std::string command = on_ranks(2) + "x.npy -q --solver gradient-descent --steps 3000 ";
  EXPECT_EQ(run(command + "--checkpoint state --max-time 0.05").status, 3);
  EXPECT_EQ(
      run(command + "--checkpoint state -o a.json && " + command + "-o b.json && cmp a.json b.json")
          .status,
      0);
}

}  // namespace
}  // namespace fastlogit
