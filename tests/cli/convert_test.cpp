// The binary form, and data that exceeds memory.
#include <nlohmann/json.hpp>

#include "support/program.h"

namespace fastlogit {
namespace {

class Convert : public Program {
 protected:
  /// `options` go to both commands, and `fit` to `train` alone.
  void expect_same_model(const std::string& data, const std::string& options,
                         const std::string& fit, const std::string& converting = "") {
    const Outcome outcome =
        run("fastlogit convert " + data + " " + options + converting +
            " -o stored && fastlogit train " + data + " " + options + " " + fit +
            " -o a.json && fastlogit train stored " + fit + " -o b.json && cmp a.json b.json");
    EXPECT_EQ(outcome.status, 0) << data << options << fit << outcome.err;
  }
};

TEST_F(Convert, GivesTheSameModel) {
  run("sed '3s/0.774//; 5s/青绿//; 4s/好//' melons.csv >gaps.csv");
  for (const char* fit : {"", "--no-penalty --solver gradient-ascent", "--holdout 0.3",
                          "--ignore color", "--features sugar_rate,color"})
    expect_same_model("gaps.csv", "", fit);
  expect_same_model("gaps.csv", "--positive 不 --weights number --missing drop --precision float32",
                    "");
  expect_same_model("gaps.csv", "--positive 不 --weights number", "--solver sgd");
  expect_same_model("melons.csv", "--label density", "--loss squared", " --loss squared");

  run("fastlogit generate --rows 300 --features 4 -o x.npy --label-file y.npy; fastlogit generate "
      "--rows 300 --features 4 -o xy.npy;"
      "fastlogit generate --rows 300 --features 40 --nonzeros 3 --classes 3 -o x.svm");
  expect_same_model("x.npy", "--label-file y.npy", "");
  EXPECT_EQ(run("fastlogit evaluate a.json stored").status, 0);
  EXPECT_EQ(run("fastlogit train xy.npy -o a.json && fastlogit convert xy.npy -o - | fastlogit "
                "train - --expect a.json --expect-tolerance 1e-5")
                .status,
            0);
  expect_same_model("x.svm", "", "");
  expect_same_model("x.svm", "", "--precision float32");
}

TEST_F(Convert, IsPredictedAsItsSourceIsByAModelWithOtherLevels) {
  run("fastlogit generate --rows 300 --features 40 --nonzeros 3 -o x.svm; sed '3s/0.774//' "
      "melons.csv >gaps.csv");
  for (const std::string data : {"f=gaps.csv", "f=x.svm"}) {
    const Outcome outcome =
        run(data +
            "; sed '2d;7d;11,12d;14d;17,200d' $f | fastlogit train - -o m.json && fastlogit "
            "convert $f -o stored && "
            "fastlogit predict m.json stored -o a && fastlogit predict m.json $f -o b && cmp a b");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
}

TEST_F(Convert, SeveralFilesAreOneDataSet) {
  EXPECT_EQ(run("sed 3,9d melons.csv >a; sed '2d;10,17d' melons.csv >b; for f in a b; do fastlogit "
                "convert $f --ignore number -o $f.bin; done;"
                "fastlogit train a b --ignore number -o m.json && fastlogit train a.bin b.bin "
                "--expect m.json")
                .status,
            0);
}

TEST_F(Convert, RefusesWhatItDoesNotHold) {
  run("fastlogit convert melons.csv -o stored");
  expect_refusal("fastlogit train stored --features number", 2,
                 "left out when the file was converted");
  expect_refusal("head -c -1 stored | fastlogit train -", 2, "cut off");
  expect_refusal("sed 's/\"version\":1/\"version\":9/' stored | fastlogit train -", 2,
                 "reads version 1");
  expect_refusal("fastlogit predict stored stored", 2, "not a valid checkpoint");
}

TEST_F(Convert, VersionOneOpens) {
  EXPECT_EQ(run("fastlogit train melons.csv -o m.json && fastlogit train " FASTLOGIT_SOURCE_DIR
                "/tests/fixtures/data-v1 -q -o - | cmp - m.json")
                .status,
            0);
}

TEST_F(Convert, AndTrainingKeepWithinAHardCap) {
  // The matrix is 168 MB.
  const std::string rows = "fastlogit generate --rows 1e6 --features 20 --precision float64 -o ";
  ASSERT_EQ(run(rows + "x.npy && fastlogit train x.npy -q -o m.json").status, 0);
  const std::string capped = "export OMP_NUM_THREADS=2; ulimit -s 2048; ulimit -d 42000; ";
  EXPECT_EQ(run(rows + "- | (" + capped + "fastlogit convert - -o stored)").status, 0);
  for (const char* data : {"stored", "x.npy"}) {
    const Outcome outcome =
        run("(" + capped + "fastlogit train --json --expect m.json --expect-tolerance 1e-4 " +
            data + ")");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(nlohmann::json::parse(outcome.out)["streamed"], true);
  }
  expect_refusal(
      "gzip -1 <x.npy | head -c 9M | TMPDIR=nowhere fastlogit train - --memory-limit 1MiB", 1,
      "TMPDIR");
  expect_refusal("fastlogit train x.npy --memory-limit 4X", 2, "such as 512M");
}

TEST_F(Convert, TitanicIsTheSameFromParquet) {
  FASTLOGIT_PUBLIC_DATA(tables, "tables");
  if (!FASTLOGIT_HAS_ARROW) GTEST_SKIP() << "needs the Arrow module";
  // The public Parquet copy has another sex and age for its second passenger.
  run("sed '3s/female,38/male,60/' " + tables + "/titanic_train.csv >t.csv");
  const std::string train = "fastlogit train --label Survived -q " + tables;
  const Outcome outcome = run("fastlogit train --label Survived t.csv -o a.json && " + train +
                              "/titanic.parquet -o b.json && cmp a.json b.json");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  expect_refusal("FASTLOGIT_ARROW_MODULE=none " + train + "/titanic.parquet", 1, "Arrow C++");
}

}  // namespace
}  // namespace fastlogit
