// Users' files, through the program.
#include <nlohmann/json.hpp>

#include "support/program.h"

namespace fastlogit {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::StartsWith;

TEST_F(Program, TheSummarySaysWhatWasDecided) {
  const Outcome outcome = run("sed '3s/0.774//; 4s/好//' melons.csv | fastlogit train -");
  for (const char* line : {"16 rows", "positive '好'", "1 row with no label", "'color': 3 levels",
                           "'density': 1 missing value", "'number': an identifier"}) {
    EXPECT_THAT(outcome.out, HasSubstr(line));
  }
  EXPECT_THAT(run("fastlogit train melons.csv --no-penalty").out, HasSubstr("baseline '乌黑'"));
}

TEST_F(Program, CompressionEncodingsAndPartsChangeNothing) {
  ASSERT_EQ(run("fastlogit train melons.csv -o m.json").status, 0);
  for (const std::string command :
       {"gzip <melons.csv | fastlogit train -",
        "(head -5 melons.csv | gzip; tail -n +6 melons.csv | gzip) >t.gz; fastlogit train t.gz",
        "zstd -q melons.csv -o t.zst; fastlogit train t.zst",
        "iconv -f UTF-8 -t GBK melons.csv | gzip | fastlogit train - --encoding GBK",
        "iconv -f UTF-8 -t UTF-16 melons.csv | fastlogit train - --encoding UTF-16",
        "head -9 melons.csv >a; sed 2,9d melons.csv >b; fastlogit train a b"}) {
    EXPECT_EQ(run(command + " -q -o - | cmp - m.json").status, 0) << command;
  }
  expect_refusal("gzip <melons.csv | head -c -3 | fastlogit train -", 2, "cut off");
  expect_refusal("zstd <melons.csv | head -c -3 | fastlogit train -", 2, "cut off");
  expect_refusal("(gzip <melons.csv; echo more) | fastlogit train -", 2, "damaged");
  expect_refusal("yes '' | head -c 300M | zstd | fastlogit predict - melons.csv", 2,
                 "decompresses to more than");
}

TEST_F(Program, PredictionKeepsEachRowAndItsId) {
  scratch_.write("t.csv", "a,b,y\n1,5,0\n2,4,1\n,3,1\n3,1,0\n");
  scratch_.write("p.csv", "id,b,a\n007,1,2\n\"=1+1\",1,\n\"x,\x1B\",2,2\n");
  ASSERT_EQ(run("fastlogit train t.csv --missing drop -o m.json").status, 0);
  const Outcome outcome = run("fastlogit predict m.json p.csv --keep ID");
  EXPECT_THAT(outcome.out,
              testing::MatchesRegex(
                  "id,prediction,p_0,p_1\n007,0,[^\n]+\n'=1\\+1,,,\n\"x,\\\\x1B\",0,[^\n]+\n"));
  EXPECT_THAT(outcome.err, HasSubstr("no result for 1 row"));
  EXPECT_THAT(run("fastlogit predict m.json p.csv --missing mean").out,
              testing::Not(HasSubstr(",,")));
}

TEST_F(Program, SparseSoftmaxIsGeneratedCrossValidatedAndPredicted) {
  ASSERT_EQ(
      run("fastlogit generate --rows 3000 --features 50 --nonzeros 5 --classes 4 -o t.svm").status,
      0);
  const json summary = json::parse(run("fastlogit train t.svm --cv 3 -C 1e-4,0.3 --l1-ratio 1 "
                                       "--class-weight balanced,2=1.5 --json -o m.json")
                                       .out);
  EXPECT_EQ(summary["C"], 0.3);
  EXPECT_EQ(summary["penalty"], "l1");
  EXPECT_GT(summary["cv"][0]["log_loss"], summary["cv"][1]["log_loss"]);
  EXPECT_THAT(run("fastlogit predict m.json t.svm").out,
              StartsWith("prediction,p_0,p_1,p_2,p_3\n"));
  expect_refusal("fastlogit train t.svm -C 1,2", 2, "only with --cv");
  expect_refusal("fastlogit train t.svm --cv 3 --no-penalty", 2, "--cv picks a penalty");
  expect_refusal("fastlogit predict m.json t.svm --threshold 0.3", 2, "two classes");
  EXPECT_EQ(run("fastlogit bench --rows 500 --features 40 --nonzeros 3 --classes 3").status, 0);
}

TEST_F(Program, PredictionStreams) {
  ASSERT_EQ(run("printf 'a,y\\n1,0\\n2,1\\n' | fastlogit train - -o m.json").status, 0);
  // The input is twice the cap on memory.
  const Outcome outcome =
      run("yes 1.5$(printf %0200d 0) | head -1000000 | (ulimit -d 100000; fastlogit predict m.json "
          "- --threads 2) | wc -l");
  EXPECT_EQ(outcome.out, "1000001\n") << outcome.err;
}

struct PublicTable {
  std::string file;
  std::string options;
  int rows;
  int features;
  std::string test_file;
  int test_rows;
};

TEST_F(Program, PublicTablesTrainAndPredict) {
  FASTLOGIT_PUBLIC_DATA(folder, "");
  for (const PublicTable& table : std::vector<PublicTable>{
           {"tables/titanic_train.csv", "--label Survived", 891, 12, "tables/titanic_test.csv",
            418},
           {"tables/bank.csv", "", 4521, 51},
           {"tables/adult.data", "", 32561, 108, "tables/adult.test", 16281},
           {"tables/spambase.data", "", 4601, 57},
           {"tables/wdbc.data", "--label 2", 569, 31},
           {"tables/penguins.csv", "--label sex", 333, 11, "tables/penguins.csv", 344},
           {"tables/penguins.csv", "--label species", 344, 15},
           {"tables/admissions.csv", "--label admit", 400, 3},
           {"tables/longley.csv", "--label TOTEMP --loss squared", 16, 6},
           {"tables/iris.csv", "", 150, 4},
           {"tables/optdigits.tra", "", 3823, 64, "tables/optdigits.tes", 1797},
           {"libsvm/heart_scale", "", 270, 13},
           {"libsvm/agaricus.txt.train", "", 6513, 126, "libsvm/agaricus.txt.test", 1611},
           {"libsvm/a9a", "", 32561, 123, "libsvm/a9a.t", 16281}}) {
    const Outcome outcome =
        run("fastlogit train " + folder + table.file + " --json -o m.json " + table.options);
    ASSERT_EQ(outcome.status, 0) << table.file << outcome.err;
    const json summary = json::parse(outcome.out);
    EXPECT_EQ(summary["rows"], table.rows) << table.file;
    EXPECT_EQ(summary["features"].size(), table.features) << table.file;
    const bool own = table.test_file.empty();
    const Outcome lines = run("fastlogit predict m.json " + folder +
                              (own ? table.file : table.test_file) + " | wc -l");
    EXPECT_EQ(std::stoi(lines.out) - 1, own ? table.rows : table.test_rows)
        << table.file << lines.err;
  }
}

}  // namespace
}  // namespace fastlogit
