// evaluate, --stats, plot and the report, through the program.
#include <cmath>
#include <nlohmann/json.hpp>

#include "support/program.h"

namespace fastlogit {
namespace {

using nlohmann::json;
using testing::HasSubstr;

TEST_F(Program, AdmissionsHaveTheirPublishedTable) {
  FASTLOGIT_PUBLIC_DATA(path, "tables/admissions.csv");
  const json summary = json::parse(
      run("fastlogit train " + path + " --label admit --categorical rank --stats --json").out);
  const std::vector<std::array<double, 4>> published = {
      {-3.989979, 1.139951, -3.500, 0.000465}, {0.002264, 0.001094, 2.070, 0.038465},
      {0.804038, 0.331819, 2.423, 0.015388},   {-0.675443, 0.316490, -2.134, 0.032829},
      {-1.340204, 0.345306, -3.881, 0.000104}, {-1.551464, 0.417832, -3.713, 0.000205}};
  ASSERT_EQ(summary["terms"].size(), published.size());
  for (std::size_t k = 0; k < published.size(); ++k) {
    const json& term = summary["terms"][k];
    EXPECT_NEAR(term["estimate"], published[k][0], 5e-7) << k;
    EXPECT_NEAR(term["standard_error"], published[k][1], 5e-7) << k;
    EXPECT_NEAR(term["z"], published[k][2], 5e-4) << k;
    EXPECT_NEAR(term["p"], published[k][3], 5e-7) << k;
  }
  EXPECT_NEAR(summary["null_deviance"], 499.98, 5e-3);
  EXPECT_NEAR(summary["deviance"], 458.52, 5e-3);
  EXPECT_NEAR(summary["aic"], 470.52, 5e-3);
}

TEST_F(Program, LongleyHasItsCertifiedErrors) {
  FASTLOGIT_PUBLIC_DATA(path, "tables/longley.csv");
  const json summary = json::parse(
      run("fastlogit train " + path + " --label TOTEMP --loss squared --stats --json").out);
  const std::vector<double> certified = {890420.383607373,  84.9149257747669,  0.0334910077722432,
                                         0.488399681651699, 0.214274163161675, 0.226073200069370,
                                         455.478499142212};
  for (std::size_t k = 0; k < certified.size(); ++k)
    EXPECT_NEAR(summary["terms"][k]["standard_error"].get<double>() / certified[k], 1, 1e-11);
  EXPECT_NEAR(summary["residual_deviation"], 304.854073561965, 1e-9);
  EXPECT_NEAR(summary["r2"], 0.995479004577296, 1e-14);
  EXPECT_NEAR(summary["terms"][0]["p"], 0.00356, 5e-6);
}

TEST_F(Program, ValidationAndEvaluateAgree) {
  ASSERT_EQ(run("for seed in 1 2; do fastlogit generate --rows 500 --features 3 --classes 3 --seed "
                "$seed -o $seed.csv; done")
                .status,
            0);
  const json trained =
      json::parse(run("fastlogit train 1.csv --validation 2.csv --json -o m.json").out);
  EXPECT_EQ(json::parse(run("fastlogit evaluate m.json 2.csv --json").out), trained["validation"]);
  EXPECT_THAT(run("fastlogit train 1.csv --holdout 0.2").out,
              testing::ContainsRegex("400 rows.*held-out rows: 100 rows"));
  const json own = json::parse(run("fastlogit train 1.csv --stats --json -o m.json").out);
  EXPECT_NEAR(json::parse(run("fastlogit evaluate m.json 1.csv --json").out)["log_loss"],
              own["deviance"].get<double>() / 1000, 1e-12);
}

TEST_F(Program, EvaluateFindsLabelsInEveryFormat) {
  ASSERT_EQ(run("fastlogit generate --rows 70000 --features 2 -o x.npy --label-file y.npy && "
                "fastlogit generate --rows 900 --features 20 --nonzeros 3 -o t.svm")
                .status,
            0);
  for (const std::string data : {"x.npy --label-file y.npy", "t.svm"}) {
    const json trained =
        json::parse(run("fastlogit train " + data + " --no-penalty --json -o m.json").out);
    const json measured = json::parse(run("fastlogit evaluate m.json " + data + " --json").out);
    EXPECT_NEAR(measured["log_loss"],
                trained["objective"].get<double>() / trained["rows"].get<double>(), 1e-7);
  }
}

TEST_F(Program, EvaluateSaysWhatIsWrong) {
  ASSERT_EQ(run("fastlogit train melons.csv -o m.json").status, 0);
  EXPECT_THAT(run("head -5 melons.csv | fastlogit evaluate m.json -").out,
              HasSubstr("undefined: the rows are all of one class"));
  expect_refusal("sed '3s/好/好./' melons.csv | fastlogit evaluate m.json -", 2,
                 "line 3, column 10 ('quality'): training never saw the label '好.'; its classes "
                 "are '不', '好'");
  expect_refusal("cut -d, -f1-9 melons.csv | fastlogit evaluate m.json -", 2,
                 "the label 'quality' is not in this file");
  EXPECT_THAT(run("sed '3s/好//' melons.csv | fastlogit evaluate m.json - --weights number").out,
              HasSubstr("16 rows of weight 151"));
  expect_refusal("fastlogit train melons.csv --stats -C 1", 2, "--stats fits with no penalty");
  expect_refusal("fastlogit train melons.csv --validation absent.csv", 2, "absent.csv");
}

TEST_F(Program, PicturesSayWhatTheyShow) {
  ASSERT_EQ(run("fastlogit train melons.csv -o m.json --plot t.svg && fastlogit plot melons.csv "
                "--model m.json -o p.svg")
                .status,
            0);
  for (const char* text : {">density<", ">sugar_rate<", ">好<", ">0.4<", ">boundary",
                           "17 other features held at their means"}) {
    EXPECT_THAT(file("t.svg"), HasSubstr(text));
    EXPECT_THAT(file("p.svg"), HasSubstr(text));
  }
  EXPECT_THAT(file("t.svg"), HasSubstr(">iteration<"));
  ASSERT_EQ(run("fastlogit generate --rows 1e5 --features 1 -o - | fastlogit train - --plot c.svg")
                .status,
            0);
  EXPECT_THAT(file("c.svg"),
              testing::ContainsRegex("probability of 1.*[12][0-9]{3} of 100000 rows"));
  expect_refusal("fastlogit plot melons.csv --x weight -o p.svg", 2, "--x 'weight'");
  expect_refusal("fastlogit train melons.csv --plot a --report a", 2, "two outputs");
}

}  // namespace
}  // namespace fastlogit
