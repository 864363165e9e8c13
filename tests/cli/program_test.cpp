// The program as users run it.
#include "support/program.h"

#include <nlohmann/json.hpp>

#include "fastlogit/fastlogit.h"

namespace fastlogit {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::StartsWith;

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const std::string kMelons = "fastlogit train melons.csv --features density,sugar_rate ";
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const std::string kTutorial = kMelons + "--solver gradient-descent --step 0.001 --steps 1e4 ";

TEST_F(Program, TrainsAndPredicts) {
  const Outcome trained = run(kTutorial + "-o m.json --json --verify");
  ASSERT_EQ(trained.status, 0) << trained.err;
  const json summary = json::parse(trained.out);
  EXPECT_EQ(summary["status"], "steps_done");
  EXPECT_EQ(summary["iterations"], 10000);
  EXPECT_EQ(summary["rows"], 17);
  EXPECT_EQ(summary["device"], "cpu");
  EXPECT_EQ(summary["penalty"], "none");
  EXPECT_EQ(summary["checks"]["verify"]["passed"], true);
  EXPECT_GE(summary["seconds"]["total"], summary["seconds"]["fit"]);
  EXPECT_NEAR(json::parse(file("m.json"))["intercepts"][0], -1.7387561152058584, 1e-9);

  EXPECT_THAT(run("fastlogit predict m.json melons.csv").out,
              StartsWith("prediction,p_不,p_好\n好,0.2387942023"));
  EXPECT_THAT(run("fastlogit predict m.json - --threshold 0.8 < melons.csv").out,
              HasSubstr("p_好\n不,0.2387942023"));
  EXPECT_EQ(run(kTutorial + "-o - | cmp - m.json").status, 0);
}

TEST_F(Program, HorseColic) {
  FASTLOGIT_PUBLIC_DATA(book, "book/");
  ASSERT_EQ(run("fastlogit train " + book + "horseColicTraining.txt -o m.json").status, 0);
  ASSERT_EQ(run("fastlogit predict m.json " + book + "horseColicTest.txt -o p.csv").status, 0);
  const Dataset test = read_training_data(book + "horseColicTest.txt");
  const Dataset predicted =
      read_training_data(scratch_.path("p.csv"), Loss::logistic, {.label = "1"});
  ASSERT_EQ(predicted.x.rows, 67);
  int right = 0;
  for (Index i = 0; i < 67; ++i) {
    right += static_cast<const double*>(test.labels)[i] ==
             static_cast<const double*>(predicted.labels)[i];
  }
  EXPECT_GE(right, 42);  // The book reports about 35% wrong.
}

TEST_F(Program, TheDefaultIsTheOptimumWithAPenalty) {
  const json summary = json::parse(run(kMelons + "--json").out);
  EXPECT_EQ(summary["status"], "converged");
  EXPECT_EQ(summary["C"], 1);
  EXPECT_LT(summary["gap"], 1e-10);
  // This small a job must not even look for the CUDA module.
  EXPECT_THAT(run("LD_DEBUG=files " + kMelons).err, testing::Not(HasSubstr("libfastlogit_cuda")));
}

TEST_F(Program, NoOptimumWritesAModelAndExits3) {
  scratch_.write("t.csv", "1,0\n2,0\n3,1\n4,1\n");
  expect_refusal("fastlogit train t.csv --no-penalty -o m.json", 3, "separable");
  expect_refusal(kMelons + "--max-passes 3 -o n.json", 3, "not_converged");
  EXPECT_EQ(run("fastlogit predict m.json t.csv && fastlogit predict n.json melons.csv").status, 0);
}

TEST_F(Program, LabelsInAnySpellingAndOrderGiveTheSameSlope) {
  for (const auto& [no, yes] : std::vector<std::pair<std::string, std::string>>{
           {"False", "True"}, {"no", "yes"}, {"-1", "+1"}, {"1", "2"}}) {
    std::string rows;
    for (int i = 0; i < 8; ++i)
      rows += (i < 4 ? "0," : "1,") + ("10001110"[i] == '1' ? yes : no) + "\n";
    scratch_.write("t.csv", rows);
    for (const std::string order : {"cat", "tac"}) {
      const std::string text = run(order + " t.csv | fastlogit train - --no-penalty").out;
      EXPECT_THAT(text, testing::ContainsRegex("column1 +2.197224577"));
      EXPECT_THAT(text, HasSubstr("positive '" + (yes == "True" ? "true"
                                                  : yes == "+1" ? "1"
                                                                : yes)));
    }
  }
}

TEST_F(Program, GeneratesDataThatTrains) {
  ASSERT_EQ(run("fastlogit generate --rows 5e4 --features 3 -o x.npy --label-file y.npy --model "
                "true.json")
                .status,
            0);
  EXPECT_EQ(
      run("fastlogit train x.npy --label-file y.npy --expect true.json --expect-tolerance 0.05")
          .status,
      0);
  EXPECT_THAT(run("fastlogit generate --rows 2 --features 2 -o -").out,
              StartsWith("column1,column2,label\n"));
  expect_refusal("fastlogit generate --rows 9 --features 2 --correlation 1 -o x.npy", 2,
                 "--correlation 1");
  expect_refusal("fastlogit generate --rows 9 --features 2 -o x.npy --label-file ./x.npy", 2,
                 "two outputs");
}

TEST_F(Program, BenchChecksAndTimesEachBackEnd) {
  const Outcome outcome =
      run("fastlogit bench --rows 2000 --features 5 --threads 2 --json --plot p.svg");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const json results = json::parse(outcome.out)["results"];
  ASSERT_GE(results.size(), 3);
  EXPECT_EQ(results[0]["backend"], "reference");
  EXPECT_EQ(results[1]["backend"], "cpu, 1 thread");
  EXPECT_EQ(results[2]["speedup"], 1);
  for (const json& result : results)
    EXPECT_TRUE(result["passed"] == true && result["pass_seconds"].is_number());
  EXPECT_THAT(file("p.svg"), HasSubstr("cpu, 2 threads</text>"));
}

#ifdef FASTLOGIT_EMULATED_MODULE
TEST_F(Program, TheEmulationNamesItselfAndIsNeverTimed) {
  const std::string emulated = "FASTLOGIT_CUDA_MODULE='" FASTLOGIT_EMULATED_MODULE "' ";
  const json summary = json::parse(run(emulated + kMelons + "--device cuda --verify --json").out);
  EXPECT_EQ(summary["device"], "cuda:0");
  EXPECT_EQ(summary["emulated"], true);
  EXPECT_EQ(summary["seconds"]["fit"], nullptr);
  const json last =
      json::parse(run(emulated + "fastlogit bench --rows 500 --features 3 --json").out)["results"]
          .back();
  EXPECT_EQ(last["backend"], "cuda:0 cublas (emulated)");
  EXPECT_EQ(last["passed"], true);
  EXPECT_FALSE(last.contains("pass_seconds"));
}
#endif

TEST_F(Program, ExpectShowsTheDifferences) {
  run(kTutorial + "-o m.json");
  EXPECT_EQ(run(kTutorial + "--expect m.json --precision float32").status, 0);
  const std::string other =
      kMelons + "--solver gradient-descent --step 0.001 --steps 9990 --expect m.json ";
  expect_refusal(other + "-o new.json", 1, "'sugar_rate': 4.108");
  EXPECT_FALSE(std::filesystem::exists(scratch_.path("new.json")));
  EXPECT_EQ(run(other + "--expect-tolerance 0.01").status, 0);
  expect_refusal("fastlogit train melons.csv --features density --expect m.json", 1, "features: ");
}

TEST_F(Program, AFailedRunLeavesTheOutputAlone) {
  scratch_.write("m.json", "precious");
  scratch_.write("ragged.csv", "1,2,0\n3,4,1\n5,1\n");
  expect_refusal("fastlogit train ragged.csv -o m.json", 2, "ragged.csv: line 3, column 3");
  expect_refusal(kMelons + "--solver gradient-descent --step 100 -o m.json", 1, "diverged");
  expect_refusal(kMelons + "--device cuda:99 -o m.json", 1, "cannot use cuda:99: ");
  expect_refusal(kMelons + "-o m.json >/dev/full", 1, "No space left");
  EXPECT_EQ(run("(ulimit -f 0; " + kMelons + "-q -o m.json 2>/dev/null)").status, 1);
  expect_refusal("fastlogit predict m.json melons.csv -o ragged.csv", 2, "not a valid model");
  expect_refusal(kMelons + "-o ./melons.csv", 2, "both an input and an output");
  EXPECT_EQ(file("m.json"), "precious");
  EXPECT_EQ(run("ls -A | LC_ALL=C sort").out, ".err\n.out\nm.json\nmelons.csv\nragged.csv\n");
}

TEST_F(Program, ReplacingAFileKeepsItsModeAndLinks) {
  ASSERT_EQ(run("touch m.json; chmod 640 m.json; ln -s m.json link; " + kMelons + "-o link").status,
            0);
  EXPECT_EQ(run("stat -c '%a %F' m.json; readlink link").out, "640 regular file\nm.json\n");
}

TEST_F(Program, BadUsageNamesTheOption) {
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"--step -1", "--step -1"},
           {"--step 1", "--step is for --solver"},
           {"--tolerance 2", "--tolerance 2"},
           {"--steps 1.5", "--steps '1.5'"},
           {"-C 0", "-C 0"},
           {"-C 1 --no-penalty", "excludes"},
           {"--epochs 3", "--epochs is for --solver sgd"},
           {"--device tpu", "--device 'tpu'"},
           {"--loss hinge", "logistic|squared"},
           {"--threads 0", "--threads 0"},
           {"--init absent.json", "absent.json"},
           {"-o no/such/folder.json", "cannot write"},
           {"--unheard-of", "--unheard-of"}}) {
    expect_refusal(kMelons + arguments, 2, message);
  }
  expect_refusal("fastlogit", 2, "Usage");
}

TEST_F(Program, UsersTextStaysText) {
  scratch_.write("t.csv", "\x1B[2Ja,y\n1,=1+1\n2,\"b,c\"\n3,=1+1\n");
  EXPECT_EQ(run("fastlogit train t.csv -o m.json").out.find('\x1B'), std::string::npos);
  const std::string csv = run("fastlogit predict m.json t.csv").out;
  EXPECT_THAT(csv, StartsWith("prediction,p_=1+1,\"p_b,c\"\n'=1+1,"));
}

TEST_F(Program, VerifyPassesAndCatchesWrongWeights) {
  EXPECT_THAT(run("fastlogit devices").out, testing::ContainsRegex("reference .*\ncpu .*\ncuda"));
  FASTLOGIT_PUBLIC_DATA(test_set, "book/testSet.txt");
  EXPECT_EQ(run("fastlogit verify --test-set " + test_set).status, 0);
  const Outcome altered =
      run("sed '1s/14.05/14.06/' " + test_set + " | fastlogit verify --test-set -");
  EXPECT_EQ(altered.status, 1);
  EXPECT_THAT(altered.out, HasSubstr("MISMATCH"));
}

}  // namespace
}  // namespace fastlogit
