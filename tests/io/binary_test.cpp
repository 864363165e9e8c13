// .npy files and model files.
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>

#include "core/random.h"
#include "engine/tutorials.h"
#include "fastlogit/read.h"
#include "support/files.h"

namespace fastlogit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// As numpy.save writes it.
template <class T>
std::string npy(const std::string& type, bool fortran, const std::string& shape,
                const std::vector<T>& values) {
  std::string header = "{'descr': '" + type +
                       "', 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': (" +
                       shape + "), }";
  header.resize(117, ' ');
  std::string bytes = std::string("\x93NUMPY\1\0\x76\0", 10) + header + "\n";
  for (const T& value : values) {
    std::string raw(reinterpret_cast<const char*>(&value), sizeof(T));
    if (type[0] == '>') std::reverse(raw.begin(), raw.end());
    bytes += raw;
  }
  return bytes;
}

TEST(Npy, EveryTypeAndOrderReadsTheSame) {
  Scratch scratch;
  for (const std::string& bytes : {npy<double>("<f8", false, "2, 3", {1, 2, -1, 3, 4, 1}),
                                   npy<float>("<f4", true, "2, 3", {1, 3, 2, 4, 0, 1}),
                                   npy<double>(">f8", true, "2, 3", {1, 3, 2, 4, 0, 1}),
                                   npy<std::int16_t>("<i2", false, "2, 3", {1, 2, -7, 3, 4, 5}),
                                   npy<std::uint8_t>("|u1", false, "2, 3", {1, 2, 0, 3, 4, 255})}) {
    const Dataset data = read_training_data(scratch.write("x.npy", bytes));
    const MatrixView& x = data.x;
    EXPECT_THAT((std::vector{x.at(0, 0), x.at(0, 1), x.at(1, 0), x.at(1, 1)}),
                ElementsAre(1, 2, 3, 4));
    const MatrixView labels{data.labels, x.precision, 2, 1, Layout::row_major, 1};
    EXPECT_THAT((std::vector{labels.at(0, 0), labels.at(1, 0)}), ElementsAre(0, 1));
    EXPECT_EQ(x.precision == Precision::float32, bytes.contains("<f4"));
  }
}

TEST(Npy, AMatrixIsUsedWhereItIsMapped) {
  Scratch scratch;
  const std::string path =
      scratch.write("x.npy", npy<float>("<f4", false, "2, 3", {1, 2, 0, 3, 4, 1}));
  EXPECT_EQ(read_training_data(path).x.stride, 3);
  const std::string labels = scratch.write("y.npy", npy<char>("|b1", false, "2,", {1, 0}));
  const Dataset picked =
      read_training_data(path, Loss::logistic, {.label_file = labels, .features = {"3", "1"}},
                         {.precision = Precision::float64});
  EXPECT_EQ(picked.x.at(1, 1), 3);
  EXPECT_EQ(*static_cast<const double*>(picked.labels), 1);
}

TEST(Npy, GapsCategoriesAndSeveralFilesAreReadAsATableIs) {
  Scratch scratch;
  const std::string path =
      scratch.write("x.npy", npy<float>("<f4", true, "3, 2", {1, NAN, 4, 7, 9, 7}));
  const std::string labels =
      scratch.write("y.npy", npy<char>("|i1", false, "6,", {1, 0, 2, 1, 0, 2}));
  const Dataset data =
      read_training_data({path, path}, Loss::logistic,
                         {.label_file = labels, .categorical = {"2"}, .missing = Missing::mean});
  EXPECT_THAT(data.features, ElementsAre("column1", "column1=(missing)", "column2=7", "column2=9"));
  EXPECT_THAT(data.classes, ElementsAre("0", "1", "2"));
  EXPECT_EQ(data.x.at(4, 0), 2.5);
}

TEST(Npy, BadFilesAreRefusedByName) {
  Scratch scratch;
  const auto complaint = [&](const std::string& bytes) {
    return refusal([&] {
      train(read_training_data(scratch.write("x.npy", bytes), Loss::logistic, {.label = "1"}));
    });
  };
  const std::string whole = npy<double>("<f8", false, "2, 2", {0, 1, 1, 2});
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(complaint(whole.substr(0, size)), HasSubstr(size < 6 ? "not a .npy" : "cut off"));
  }
  EXPECT_THAT(complaint(npy<double>("<f8", false, "2, 2", {0, 1, 1, NAN})),
              HasSubstr("x.npy: row 2, column 2: the value is not a finite number"));
  EXPECT_THAT(complaint(npy<double>("<f8", false, "2, 2", {0, 1, NAN, 2})),
              HasSubstr("row 2, column 1"));
  EXPECT_THAT(complaint(npy<double>("<f8", false, "2, 2", {0, 1, 1, 1e200})),
              HasSubstr("too large"));
  EXPECT_THAT(complaint(npy<double>("<c16", false, "1, 1", {0, 1})), HasSubstr("'<c16'"));
  EXPECT_THAT(complaint(npy<double>("<f8", false, "1, 1, 2", {0, 1})), HasSubstr("3 dimensions"));
  EXPECT_THAT(complaint(npy<double>("<f8", false, "0, 2", {})), HasSubstr("empty"));
  EXPECT_THAT(complaint(npy<double>("<f8", false, "4611686018427387904, 4", {0})),
              HasSubstr("cut off"));
}

TEST(ModelFile, GivesBackEveryBit) {
  Scratch scratch;
  Model model = train(watermelons()).model.value();
  model.features = {"a \"b\"\n", "糖"};
  Random random(1, RandomUse::check_problem);
  for (int round = 0; round < 50; ++round) {
    model.coefficients = {
        {std::bit_cast<double>(random.bits() >> 2), round == 0 ? 5e-324 : -random.uniform()}};
    save_model(model, scratch.path("m.json"));
    ASSERT_EQ(load_model(scratch.path("m.json")), model);
  }
}

TEST(ModelFile, Version1Opens) {
  const Model model = load_model(FASTLOGIT_SOURCE_DIR "/tests/fixtures/model-v1.json");
  EXPECT_THAT(model.features, ElementsAre("density", "sugar_rate"));
  EXPECT_NEAR(model.intercepts[0], kWatermelonDescent.expected[2], 1e-12);
  EXPECT_EQ(model.table.inputs.at(1).position, 8);
}

TEST(ModelFile, DamageIsRefused) {
  Scratch scratch;
  const std::string good = contents_of(FASTLOGIT_SOURCE_DIR "/tests/fixtures/model-v1.json");
  const auto complaint = [&](const std::string& text) {
    return refusal([&] { load_model(scratch.write("m.json", text)); });
  };
  const auto with = [&](const std::string& from, const std::string& to) {
    return complaint(std::string(good).replace(good.find(from), from.size(), to));
  };
  EXPECT_THAT(complaint(good.substr(0, 70)),
              testing::ContainsRegex("m.json: .*line [0-9]+, column"));
  EXPECT_THAT(complaint("[]"), HasSubstr("\"format\""));
  EXPECT_THAT(complaint(std::string(100000, '[')), HasSubstr("nested"));
  EXPECT_THAT(with("\"version\": 1", "\"version\": 2"), HasSubstr("reads version 1"));
  EXPECT_THAT(with("\"density\",", ""), HasSubstr("a number for each feature"));
  EXPECT_THAT(with("\"intercepts\": [", "\"intercepts\": [null,"), HasSubstr("wrong type"));
  EXPECT_THAT(with("\"columns\": 10", "\"columns\": 3"), HasSubstr("inside the table"));
}

}  // namespace
}  // namespace fastlogit
