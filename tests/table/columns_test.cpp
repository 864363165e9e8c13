// What columns become, in training and again in prediction.
#include "support/tables.h"

namespace fastlogit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Columns : public Tables {
 protected:
  /// A table of the named column, a number and a label.
  template <class Cell>
  static std::string table(const std::string& name, Index rows, const Cell& cell) {
    std::string text = name + ",x,y\n";
    for (Index i = 0; i < rows; ++i)
      text += cell(i) + "," + std::to_string(i % 3) + "," + "01"[i % 2] + "\n";
    return text;
  }
  static std::string number(Index i) { return std::to_string(i); }
};

TEST_F(Columns, TextIsACategory) {
  const std::string text = "c,n,y\nred,10,0\nblue,9,1\n,9.0,0\nred,10,1\n";
  const Dataset data = read(text);
  EXPECT_THAT(data.features, ElementsAre("c=blue", "c=red", "c=(missing)", "n"));
  EXPECT_THAT(read(text, {.categorical = {"n"}, .baselines = Baselines::all}).features,
              ElementsAre("c=red", "c=(missing)", "n=10"));
  EXPECT_THAT(read(text, {.categorical = {"n"}, .baselines = Baselines::after_first}).features,
              ElementsAre("c=blue", "c=red", "c=(missing)", "n=10"));
  const Dataset rows = read_like(data, "N,other,C\n1,u,red\n2,v,green\n3,w,NA\n");
  EXPECT_THAT(cells_of(rows), ElementsAre(0, 1, 0, 1, 0, 0, 0, 2, 0, 0, 1, 3));
  EXPECT_THAT(rows.reading.notes,
              ElementsAre(HasSubstr("1 row with an unseen level, such as 'green'")));
}

TEST_F(Columns, ManyLevelsAreSparse) {
  const Dataset data = read(table("shop", 60000, [](Index i) { return "s" + number(i % 20000); }));
  ASSERT_TRUE(data.x.is_sparse());
  EXPECT_EQ(data.x.columns, 20001);
  EXPECT_EQ(data.x.elements(), 60000 + 40000);
  EXPECT_EQ(data.features[1], "shop=s1");
  EXPECT_EQ(data.x.at(20001, 1), 1);
  EXPECT_EQ(read_like(data, "shop,x\ns1,2\n").x.at(0, 1), 1);
}

TEST_F(Columns, WhatIsNoFeatureIsLeftOutAndNamed) {
  const auto reason = [&](const std::string& name, Index rows, const auto& cell) {
    const Dataset data = read(table(name, rows, cell));
    return data.reading.left_out.empty() ? "kept" : data.reading.left_out[0].reason;
  };
  EXPECT_THAT(reason("n", 30, number), HasSubstr("counts the rows"));
  EXPECT_THAT(reason("n", 30, [](Index i) { return number(1 + i * 7 % 30); }),
              HasSubstr("counts the rows"));
  EXPECT_THAT(reason("CustomerID", 30, [](Index i) { return number(900 + i * i); }),
              HasSubstr("by its name"));
  EXPECT_THAT(reason("who", 30, [](Index i) { return "p" + number(i); }), HasSubstr("identifier"));
  EXPECT_THAT(reason("who", 200000, [](Index i) { return "p" + number(i); }),
              HasSubstr("identifier"));
  EXPECT_THAT(reason("note", 90, [](Index i) { return "it was the best of " + number(i % 30); }),
              HasSubstr("free text"));
  EXPECT_THAT(reason("none", 30, [](Index) { return std::string(); }), HasSubstr("empty"));
  for (const char* date : {"2024-01-31", "31/1/24", "31.01.2024", "2024-01-31T10:00:00Z",
                           "\"Jan 5, 2024\"", "5-Feb-24", "12:30", "2024年1月2日"}) {
    EXPECT_THAT(reason("when", 30, [&](Index) { return std::string(date); }), HasSubstr("dates"))
        << date;
  }
  EXPECT_EQ(reason("year", 30, [](Index i) { return number(1947 + i); }), "kept");
  EXPECT_EQ(reason("paid", 30, [](Index i) { return number(900 + i * i); }), "kept");
  for (const char* level : {"may", "18-24", "11th", "1.2.3", "Sun"}) {
    EXPECT_EQ(reason("c", 30, [&](Index) { return std::string(level); }), "kept") << level;
  }
  EXPECT_THAT(read(table("n", 30, number), {.features = {"n"}}).features, ElementsAre("n"));
  EXPECT_THAT(read(table("n", 30, number), {.ignore = {"x"}}).features, ElementsAre("n"));
}

TEST_F(Columns, StrayWordsAmongNumbersAreShown) {
  for (const Index at : {0, 7, 2500}) {
    const std::string text =
        table("age", 3000, [&](Index i) { return i == at ? "unknown" : number(i * 13); });
    EXPECT_THAT(complaint(text), HasSubstr("line " + number(at + 2) +
                                           ", column 1 ('age'): 'unknown' is not a number"));
    EXPECT_EQ(read(text, {.categorical = {"age"}}).x.columns, 3001);
  }
  EXPECT_THAT(complaint(table("mass", 50, [](Index i) { return number(i) + " kg"; })),
              HasSubstr("'0 kg' is not a number"));
  const auto late = [](const char* other) {
    return table("c", 3000, [=](Index i) {
      return std::string(i < 2000 ? "" : i % 2 == 0 ? "u" : other);
    });
  };
  EXPECT_THAT(read(late("v")).features, ElementsAre("c=u", "c=v", "c=(missing)", "x"));
  EXPECT_THAT(complaint(late("1")), HasSubstr("'u' is not a number"));
}

TEST_F(Columns, MissingValues) {
  for (const char* gap : {"", " ", "NA", "NaN", "null", "?", "#N/A"}) {
    const std::string text = std::string("a,b,y\n1,5,0\n") + gap + ",6,1\n4,7,1\n9,9," + gap + "\n";
    const Dataset data = read(text);
    EXPECT_THAT(data.features, ElementsAre("a", "a=(missing)", "b"));
    EXPECT_THAT(cells_of(data), ElementsAre(1, 0, 5, 0, 2.5, 1, 6, 1, 4, 0, 7, 1));
    EXPECT_EQ(data.reading.unlabelled_rows, 1);
    EXPECT_THAT(cells_of(read_like(data, std::string("a,b\n") + gap + "," + gap + "\n")),
                ElementsAre(2.5, 1, 6));
    EXPECT_THAT(cells_of(read(text, {.missing = Missing::drop})), ElementsAre(1, 5, 0, 4, 7, 1));
    EXPECT_THAT(complaint(text, {.missing = Missing::error}),
                HasSubstr("line 3, column 1 ('a'): the value is missing"));
  }
  EXPECT_THAT(read("c,y\nu,0\nv,\nw,1\n").features, ElementsAre("c=u", "c=w"));
}

TEST_F(Columns, Labels) {
  EXPECT_THAT(read("x,y\n1,1\n2,+1\n3,1.0\n4,-1\n").classes, ElementsAre("-1", "1"));
  EXPECT_THAT(read("x,y\n1,YES\n2,yes\n3,No\n").classes, ElementsAre("no", "yes"));
  EXPECT_THAT(read("x,y\n1,10\n2,7\n3,3\n").classes, ElementsAre("3", "7", "10"));
  EXPECT_THAT(read("x,y\n1,\u00E9\n2,e\u0301\n3,z\n").classes, ElementsAre("z", "\u00E9"));
  const std::string cased = "x,y\n1,AA\n2,Aa\n3,b\n";
  EXPECT_THAT(complaint(cased), HasSubstr("'Aa' and 'AA' differ only in letter case"));
  EXPECT_THAT(complaint("c,y\nДа,0\nда,1\n"), HasSubstr("letter case"));
  EXPECT_THAT(read(cased, {.letter_case = LetterCase::keep}).classes, ElementsAre("AA", "Aa", "b"));
  EXPECT_THAT(read(cased, {.letter_case = LetterCase::fold}).classes, ElementsAre("aa", "b"));
  EXPECT_THAT(complaint(table("n", 30, number), {.label = "n"}), HasSubstr("30 values in 30 rows"));
  EXPECT_THAT(complaint("x,y\n1,0.5\n2,1\n3,2\n"), HasSubstr("--loss squared"));
  EXPECT_THAT(complaint(table("n", 30, number) + "1,1,l\n"),
              HasSubstr("line 32, column 3 ('y'): 'l'"));
  EXPECT_THAT(
      complaint(table("c", 30, [](Index i) { return std::string(i % 2 == 0 ? "ham" : "spam"); }) +
                    "sp,1,1",
                {.label = "c"}),
      HasSubstr("cut off"));
}

TEST_F(Columns, PredictionFindsInputsByNameOrPosition) {
  const Dataset data = read("y,a,b,c\n0,1,2,3\n1,2,1,5\n", {.label = "y", .features = {"c", "a"}});
  for (const char* text :
       {"C,x,A\n3,u,1\n", "1,1,2,3\n", "1,2,3\n", "3,1\n", "c,2020,a\n3,0,1\n"}) {
    EXPECT_THAT(cells_of(read_like(data, text)), ElementsAre(3, 1)) << text;
  }
  EXPECT_THAT(refusal([&] { read_like(data, "a,b\n1,2\n"); }), HasSubstr("a column named 'c'"));
  EXPECT_THAT(refusal([&] { read_like(data, "5,4,3,2,1\n"); }), HasSubstr("has 5 columns"));
  const Dataset words = read("red,big,no\nred,small,yes\nblue,big,no\n");
  EXPECT_THAT(cells_of(read_like(words, "red,big\n")), ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(refusal([&] { read_like(words, "red,big\nRed,big\n"); }), HasSubstr("letter case"));
}

}  // namespace
}  // namespace fastlogit
