#include "support/tables.h"

namespace fastlogit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Libsvm = Tables;

TEST_F(Libsvm, EveryWayOfWritingItReadsTheSame) {
  for (const char* text :
       {"-1 1:2 3:4\n-1\n1 2:.5\n", "0 0:2 2:4\n0\n1 1:0.5",
        "# made by hand\r\n-1 qid:3 3:4 1:+2 # note\r\n\r\n-1.0 \r\n+1\t2:5e-1 \r\n"}) {
    for (const Index bytes : {1, 7, 1000}) {
      const Dataset data = read(text, {}, {.piece_bytes = bytes});
      EXPECT_TRUE(data.x.is_sparse());
      EXPECT_THAT(cells_of(data), ElementsAre(2, 0, 4, 0, 0, 0, 0, 0, 0, 0.5, 0, 1)) << text;
    }
  }
}

TEST_F(Libsvm, TheModelRemembersItsBase) {
  const Dataset from_zero = read("0 0:1\n1 1:1\n");
  EXPECT_THAT(cells_of(read_like(from_zero, "1 1:5\n")), ElementsAre(0, 5));
  const Dataset from_one = read("0 1:1\n1 2:1\n");
  EXPECT_THAT(cells_of(read_like(from_one, "1 1:5\n0\n")), ElementsAre(5, 0, 0, 0));
  EXPECT_THAT(refusal([&] { read_like(from_one, "1 0:5\n"); }), HasSubstr("--index-base 0"));
  EXPECT_THAT(cells_of(read_like(from_one, "1 0:5\n", {.index_base = 0})), ElementsAre(5, 0));
  const Dataset wider = read_like(from_one, "2:3 9:1\n1 7:1\n");
  EXPECT_THAT(cells_of(wider), ElementsAre(0, 3, 0, 0));
  EXPECT_THAT(wider.reading.notes, ElementsAre(HasSubstr("2 values with an index")));
}

TEST_F(Libsvm, FarIndicesTakeNoMemory) {
  const Dataset data = read("0 7:1\n1 2000000000:3\n");
  EXPECT_THAT(data.features, ElementsAre("7", "2000000000"));
  EXPECT_THAT(cells_of(read_like(data, "1 7:2 8:9 2000000000:4\n")), ElementsAre(2, 4));
}

TEST_F(Libsvm, BadInputNamesTheLine) {
  for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
           {"1 2:1 2:3", "index 2 comes twice"},
           {"1 2:", "the value of '2:'"},
           {"1 2:nan", "the value of '2:nan'"},
           {"1 -2:1", "'-2:1' is not index:value"},
           {"1 99999999999999999999:1", "the index of"},
           {"1,2 1:1", "'1,2' is several labels"}}) {
    EXPECT_THAT(complaint("0 1:1\n\n" + line), HasSubstr("t.csv: line 3: " + message));
  }
  EXPECT_THAT(complaint("0 1:1\n1 1:2\n", {.label = "1"}), HasSubstr("no columns to name"));
}

}  // namespace
}  // namespace fastlogit
