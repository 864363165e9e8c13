#include "core/number_text.h"

#include <gtest/gtest.h>

namespace fastlogit {
namespace {

// Version 1 models name their levels and classes by these texts.
TEST(NumberText, MatchesTheSpellingInStoredFiles) {
  EXPECT_EQ(format_number(100000.0), "100000");
  EXPECT_EQ(format_number(-2e15), "-2000000000000000");
  EXPECT_EQ(format_number(1e16), "1e+16");
  EXPECT_EQ(format_number(0.0001), "0.0001");
  EXPECT_EQ(format_number(0.00009), "9e-05");
  EXPECT_EQ(format_number(0.0), "0");
  EXPECT_EQ(format_number(HUGE_VAL), "inf");
  EXPECT_EQ(format_number(-2.2250738585072014e-308), "-2.2250738585072014e-308");
  EXPECT_EQ(format_number(0.1F), "0.1");
  EXPECT_EQ(format_number(0.0001F), "0.0001");
  EXPECT_EQ(format_number(123456792.0F), "123456790");
  EXPECT_EQ(format_number(1e15F), "1000000000000000");
  EXPECT_EQ(format_number(-7), "-7");
}

}  // namespace
}  // namespace fastlogit
