// The layout of text tables.
#include "engine/tutorials.h"
#include "support/tables.h"

namespace fastlogit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Text = Tables;

TEST_F(Text, EveryWayOfSavingATableReadsTheSame) {
  for (const char* text : {
           "a,b,y\n1.5,-2,no\n3,4e1,yes\n",
           "1.5,-2,0\n3,40,1",
           "\xEF\xBB\xBF\"a\",\"b, c\",y\r\n\"1.5\",-2,NO\r\n3,+40,Yes\r\n\r\n",
           "a,b,y\r1.5,-2,-1\r3,40,+1\r",
           "a,b,y\r\n1.5,-2,0\r3,40,1\n\x1A",
           "a\tb c\ty\n1.5\t-2\t0.000\n3\t40\t1.000\n",
           "\n  1.5   -2 \t 2\n\n 3 40 10  \n",
           "a, b, y\n1.5, -2, \"x\ny\"\n,,\n3, 40, \"z\"\"\"\n",
           "a;b;y\n1.5;-2;false\n3;40;true\n",
           "a;b;y\n1,5;-2;0\n3;40,0;1\n",
           "a,b,y\n\"1,5\",-2,0\n3,40,1\n",
           "a|b|y\n1.5|-2|0\n3|40|1\n",
           ",a,b,y\n0,1.5,-2,0\n1,3,40,1\n",
           "\"a\" \"b\" \"y\"\n\"1\" 1.5 -2 0\n\"2\" 3 40 1\n",
           "a,b,y,,\n1.5,-2,0,,\n3,40,1,,\n",
           "a,b,y\n1.5,-2,0,\n3,40,1,\n",
           "Results\n\na,b,y\n1.5,-2,0\n3,40,1\n",
           "Results,,\nMade on,2024-01-31,\n,,\na,b,y\n1.5,-2,0\n3,40,1\n",
           "Exported 10:15\na,b,y\n1.5,-2,0\n3,40,1\n",
           "sep=;\na;b;y\n1.5;-2;0\n3;40;1\n",
           "# It's \"raw, as sent\na,b,y\n1.5,-2,0\n# one, two, three\n3,40,1\n#end",
           "# a b y\n1.5 -2 0\n3 40 1\n",
           "a,b,y\n1.5,-2,0\n\uFEFFa,b,y\n3,40,1\n",
           "a,b,y\n150%,\u22122,0\n300%,\u00A040,1\n",
           "a,b,y\n$1.50,(2.00),0\n$3.00,40,1\n",
       }) {
    EXPECT_THAT(cells_of(read(text)), ElementsAre(1.5, -2, 0, 3, 40, 1)) << text;
  }
}

TEST_F(Text, ThousandsAreReadByTheFilesMark) {
  for (const char* text : {"a,y\n\"1,234.5\",0\n\"2,000\",1\n", "a;y\n1.234,5;0\n2.000;1\n",
                           "a;y\n1 234,5 €;0\n2 000 €;1\n", "a\ty\n1'234.5\t0\n2'000\t1\n"}) {
    EXPECT_THAT(cells_of(read(text)), ElementsAre(1234.5, 0, 2000, 1)) << text;
  }
}

TEST_F(Text, AnOptionSettlesEachDoubt) {
  const auto expect = [&](const std::string& text, const char* option, const FileOptions& file,
                          double first) {
    EXPECT_THAT(complaint(text), HasSubstr(option)) << text;
    EXPECT_EQ(read(text, {}, file).x.at(0, 0), first) << text;
  };
  expect("a,2020,y\n1,2,0\n3,4,1\n", "--header", {.header = true}, 1);
  expect("0,1,2\n1,2,0\n", "--header", {.header = false}, 0);
  expect("a;y\n1,234;0\n5;1\n", "--decimal", {.decimal = DecimalMark::comma}, 1.234);
  expect("a;y\n1.234;0\n5;1\n", "--decimal", {.decimal = DecimalMark::comma}, 1234);
  expect("a~y\n7~0\n5~1\n", "--separator", {.separator = '~'}, 7);
  expect("\xC3\xDC\xB6\xC8,y\n7,0\n5,1\n", "--encoding", {.encoding = "GBK"}, 7);
  expect(std::string("\xFF\xFE"
                     "7\0,\0"
                     "0\0\n\0"
                     "5\0,\0"
                     "1\0",
                     16),
         "--encoding", {.encoding = "UTF-16"}, 7);
  EXPECT_EQ(read("1,2\n7,0\n5,1\n", {}, {.skip = 1}).x.rows, 2);
  EXPECT_EQ(read("c,y\n#f00,0\n#f00,1\n# 1,1\n", {}, {.comments = false}).x.rows, 3);
  EXPECT_EQ(read("c,y\n7,0\n#8,1\n9,1\n", {}, {.comments = true}).x.rows, 2);
}

TEST_F(Text, AllTextRowsNeedNoHeader) {
  EXPECT_EQ(read("red,big,no\nred,small,yes\nblue,big,no\n").x.rows, 3);
  EXPECT_EQ(read("colour,size,y\nred,small,yes\nblue,big,no\n").x.rows, 2);
  EXPECT_EQ(read("c,y\n#f00,0\n#0f0,1\n#f00,1\n").x.rows, 3);
}

TEST_F(Text, ColumnsAreChosenByNameOrNumber) {
  const std::string text = "id,y,a,b\nu,1,2,3\nv,0,4,5\n";
  const Dataset data = read(text, {.label = "Y", .features = {"b", "3"}});
  EXPECT_THAT(data.features, ElementsAre("b", "a"));
  EXPECT_THAT(cells_of(data), ElementsAre(3, 2, 1, 5, 4, 0));
  const Dataset flipped = read(text, {.label = "2", .positive = "0.0", .ignore = {"id", "b"}});
  EXPECT_THAT(flipped.classes, ElementsAre("1", "0"));
  EXPECT_THAT(cells_of(flipped), ElementsAre(2, 0, 4, 1));
  EXPECT_THAT(complaint(text, {.label = "z"}), HasSubstr("--label 'z': there is no such column"));
  EXPECT_THAT(complaint(text, {.features = {"b"}}), HasSubstr("is the label"));
}

TEST_F(Text, BadInputNamesTheFileLineAndColumn) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "t.csv: the file is empty"},
      {"a,y\n", "no rows"},
      {"a,b,y\n1,2,0\n1,1\n3,4,1\n", "t.csv: line 3, column 3 ('y'): this line has 2 columns"},
      {"a,b,y\n1,2,0\n1,1,5,1\n3,4,1\n", "line 3, column 4: this line has 4 columns"},
      {"1,2\n1,2,0\n3,4,1\n", "line 2, column 3"},
      {"a,b,y\n1,2,0\n3,4,1\n5,", "cut off"},
      {"a,b,y\n1,2,0\n3,4,\"1", "line 3, column 3: a quote is never closed"},
      {"1,2,0\n3,1e999,1\n", "line 2, column 2: '1e999' is not a finite"},
      {"1,2,0\n3,4\x1B,1\n", "line 2, column 2: '4\\x1B' is not a number"},
      {"a;y\n1,5;0\n2.5;1\n3.5;1\n", "line 2, column 1 ('a'): '1,5' does not use the decimal mark"},
      {"a,y\n5%,0\n6,1\n", "percentages"},
      {"a,y\n$5,0\n€6,1\n", "both $ and €"},
      {"1,2,1\n3,4,1.0\n", "every label is '1'"},
      {"1,2,\xBA\xC3\n3,4,b\n", "line 1, column 3: '\\xBA\\xC3' is not UTF-8"},
      {"a,a,y\n1,2,0\n3,4,1\n", "more than one column is named 'a'"},
      {"PK\3\4....", "zip"},
      {"c,a,y\nu,1,1\nv,2,0\nu,2,1\nTotal,5,2\n", "line 5: the last row starts with 'Total'"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(complaint(text), HasSubstr(message)) << text;
  EXPECT_THAT(complaint("a,y\n\x81\n", {}, {.encoding = "Windows-1252"}),
              HasSubstr("line 2: the bytes"));
  EXPECT_THAT(complaint("a,y\n", {}, {.encoding = "nonesuch"}), HasSubstr("no such encoding"));
  EXPECT_THAT(complaint("1e39,0\n1,1\n", {}, {.precision = Precision::float32}),
              HasSubstr("float32"));
}

TEST_F(Text, ALargeFileKeepsItsOrderAndLineNumbers) {
  constexpr Index kRows = 300000;
  std::string text = "a,y\n";
  for (Index i = 0; i < kRows; ++i) {
    text += std::to_string(i) + (i % 3 == 0 ? ",\"y\nes\"\n" : ",no\n\n");
  }
  const std::vector<double> cells = cells_of(read(text));
  ASSERT_EQ(cells.size(), 2 * kRows);
  for (Index i = 0; i < kRows; ++i) {
    ASSERT_EQ(cells[2 * i], i);
    ASSERT_EQ(cells[2 * i + 1], i % 3 == 0);
  }
  EXPECT_THAT(complaint(text + "x,no\n"), HasSubstr("line 600002, column 1"));
  EXPECT_THAT(complaint(text + "1,No!\n1,NO!\n"), HasSubstr("line 600003, column 2"));
}

TEST_F(Text, SeveralFilesAreOneTable) {
  const Paths paths = {scratch_.write("1.csv", "a,c,y\n1,u,0\n"),
                       scratch_.write("2.csv", "Y;c;a\n1;v;2,5\n"),
                       scratch_.write("3.csv", "a,c,y\n"), scratch_.write("4.csv", "3,u,1\n")};
  EXPECT_THAT(cells_of(read_training_data(paths)),
              ElementsAre(1, 1, 0, 0, 2.5, 0, 1, 1, 3, 1, 0, 1));
  EXPECT_THAT(
      refusal([&] { read_training_data({paths[0], scratch_.write("5.csv", "a,y\n1,1\n")}); }),
      HasSubstr("5.csv: the first file has a column named 'c'"));
}

TEST_F(Text, LimitsAreRefusedByName) {
  EXPECT_THAT(complaint("a,y\n1,0\n" + std::string(9 << 20, 'x') + ",1\n"),
              HasSubstr("limit of 8 MiB"));
  EXPECT_THAT(complaint("a,y\n1,0\n\"" + std::string(9 << 20, '\n')),
              HasSubstr("not closed within 8 MiB"));
  EXPECT_THAT(complaint(std::string(65 << 20, '1')), HasSubstr("limit of 64 MiB"));
  EXPECT_THAT(complaint("a" + std::string(1 << 20, ',') + "\n", {}, {.separator = ','}),
              HasSubstr("1048576 columns"));
}

TEST_F(Text, TheBuiltInWatermelonsAreTheFiles) {
  const Dataset file = read_training_data(FASTLOGIT_SOURCE_DIR "/data/watermelon.csv",
                                          Loss::logistic, {.features = {"density", "sugar_rate"}});
  EXPECT_THAT(file.classes, ElementsAre("不", "好"));
  EXPECT_EQ(cells_of(file), cells_of(watermelons()));
}

}  // namespace
}  // namespace fastlogit
