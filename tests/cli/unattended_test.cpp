// Signals, kills, full disks, closed pipes and logs.
#include <nlohmann/json.hpp>

#include "core/random.h"
#include "support/program.h"

namespace fastlogit {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Unattended : public Program {
 protected:
  void SetUp() override {
    ASSERT_EQ(run("fastlogit generate --rows 20000 --features 20 -o x.npy && fastlogit train x.npy "
                  "-q -o m.json")
                  .status,
              0);
    finished_ = file("m.json");
  }

  /// Sends the signal once the log shows an iteration.
  Outcome signalled(const std::string& signal, const std::string& options) {
    return run("rm -f log; fastlogit train x.npy --log-format json --threads 1 " + options +
               " 2>log & until grep -qs progress log || ! kill -0 $!; do sleep 0.01; done; kill -" +
               signal + " $!; wait $!");
  }

  std::string finished_;
};

TEST_F(Unattended, ASignalKeepsTheBestModelBesideAFinishedOne) {
  for (const auto& [signal, status] : {std::pair("INT", 130), std::pair("TERM", 143)}) {
    const Outcome outcome =
        signalled(signal, "--solver gradient-descent --steps 1e9 --json -o m.json");
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(json::parse(outcome.out)["status"], "interrupted");
    EXPECT_EQ(file("m.json"), finished_);
    const json model = json::parse(file("m.interrupted.json"));
    EXPECT_EQ(model["status"], "interrupted");
    EXPECT_EQ(model["coefficients"], json::parse(outcome.out)["coefficients"]);
  }
  EXPECT_THAT(run("fastlogit predict m.interrupted.json x.npy").err, HasSubstr("was interrupted"));

  run("cp m.json m.interrupted.json");
  signalled("TERM", "--solver sgd --epochs 1e9 -o m.json");
  EXPECT_EQ(file("m.interrupted.json"), finished_);
  EXPECT_THAT(file("m.interrupted-2.json"), HasSubstr("interrupted"));
}

TEST_F(Unattended, ASignalOutsideAFitLeavesNoFile) {
  EXPECT_EQ(run("mkdir out; timeout --preserve-status 0.2 fastlogit generate --rows 1e9 --features "
                "2 -o out/big.csv")
                .status,
            143);
  EXPECT_EQ(run("ls -A out").out, "");
}

TEST_F(Unattended, KillsNeverTearOrLoseAFile) {
  // Saves take most of the time here, so most kills land in one.
  const std::string command =
      "fastlogit train x.npy -q --threads 1 --solver gradient-descent --steps 150";
  ASSERT_EQ(run(command + " -o whole.json").status, 0);
  const std::string saving = command + " --checkpoint state --checkpoint-every 0 -o m.json";
  const char* seeds = std::getenv("FASTLOGIT_TEST_SEEDS");
  Random random(0, RandomUse::check_problem);
  bool saved = false;
  for (int kill = 0; kill < 10 * (seeds == nullptr ? 1 : std::stoi(seeds)); ++kill) {
    const int status =
        run("timeout -s KILL " + std::to_string(random.uniform(0.005, 0.08)) + " " + saving).status;
    ASSERT_THAT(status, testing::AnyOf(0, 137));
    ASSERT_THAT(file("m.json"), testing::AnyOf(finished_, file("whole.json")));
    saved = saved || std::filesystem::exists(scratch_.path("state"));
    if (saved) load_checkpoint(scratch_.path("state"));
    if (status != 0) continue;
    ASSERT_EQ(file("m.json"), file("whole.json"));
    saved = false;
    run("rm state");
  }
  EXPECT_EQ(run(saving + " && cmp m.json whole.json").status, 0);
}

TEST_F(Unattended, MaxTimeGivesAModelAndTheCheckpointGoesOn) {
  const std::string command =
      "fastlogit train x.npy --solver gradient-descent --steps 3000 --json ";
  const Outcome stopped = run(command + "--max-time 0.02 --checkpoint state -o m.json");
  EXPECT_EQ(stopped.status, 3);
  EXPECT_THAT(stopped.err, HasSubstr("--max-time"));
  EXPECT_NE(file("m.json"), finished_);
  EXPECT_EQ(run(command + "--checkpoint state -o m.json && " + command +
                "-o whole.json && cmp m.json whole.json")
                .status,
            0);
  expect_refusal("sleep 3 | fastlogit train - --max-time 0.1", 1, "while the data was being read");
}

TEST_F(Unattended, AnotherFileIsNeverTakenForACheckpoint) {
  expect_refusal("fastlogit train x.npy --checkpoint m.json", 2, "not a valid checkpoint");
  expect_refusal("fastlogit train x.npy --checkpoint x.npy", 2, "both an input and an output");
  expect_refusal("fastlogit train x.npy --checkpoint nowhere/state", 2, "cannot write");
  EXPECT_EQ(file("m.json"), finished_);
}

TEST_F(Unattended, AFullDiskLosesNothing) {
  ASSERT_EQ(run("fastlogit train x.npy -q --checkpoint state; cp state before").status, 0);
  // A limit on a file's size fails a write as a full disk does, and needs no privilege.
  const Outcome outcome =
      run("(ulimit -f 1; fastlogit train x.npy -q --checkpoint state -o m.json)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("no new checkpoint"));
  EXPECT_THAT(outcome.err, HasSubstr("cannot write m.json"));
  EXPECT_EQ(file("m.json"), finished_);
  EXPECT_EQ(file("state"), file("before"));
  EXPECT_EQ(run("(ulimit -f 0; sleep 0.3 | fastlogit train - -o m.json)").status, 1);
  EXPECT_EQ(run("ls -A | grep fastlogit").out, "");
}

TEST_F(Unattended, AClosedPipeDoesNotCostTheModel) {
  run("(sleep 0.1; fastlogit train x.npy --log-format json -o new.json 2>&1; echo $? >status) | "
      "true");
  EXPECT_EQ(file("status"), "0\n");
  EXPECT_EQ(file("new.json"), finished_);
  EXPECT_EQ(run("(fastlogit predict m.json x.npy; echo $? >status) | head -1").err, "");
  EXPECT_EQ(file("status"), "141\n");
}

TEST_F(Unattended, ABadValidationFileDoesNotCostTheModel) {
  expect_refusal("fastlogit train x.npy --validation melons.csv -o new.json", 2,
                 "new.unvalidated.json");
  EXPECT_EQ(file("new.unvalidated.json"), finished_);
}

TEST_F(Unattended, AJsonLogHasOneEventALine) {
  const auto events = [&](const std::string& arguments) {
    std::vector<std::string> kinds;
    std::istringstream lines(run("fastlogit " + arguments + " --log-format json").err);
    for (std::string line; std::getline(lines, line);) kinds.push_back(json::parse(line)["event"]);
    return kinds;
  };
  EXPECT_THAT(events("train x.npy --checkpoint state -o -"),
              testing::IsSupersetOf({"read", "progress", "checkpoint", "end"}));
  EXPECT_THAT(events("train --bad"), testing::ElementsAre("error"));
  EXPECT_THAT(events("predict m.json \"$(printf 'no\\nfile')\""), testing::ElementsAre("error"));
}

TEST_F(Unattended, ThreadsFollowTheAffinity) {
  EXPECT_THAT(run("env -u OMP_NUM_THREADS taskset -c $(awk '/allowed_list/ {print $2 + 0; exit}' "
                  "/proc/self/status) fastlogit devices")
                  .out,
              HasSubstr(" 1 thread\n"));
}

}  // namespace
}  // namespace fastlogit
