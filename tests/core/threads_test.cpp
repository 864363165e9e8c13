#include "core/threads.h"

#include <gtest/gtest.h>

#include <atomic>

#include "support/files.h"

namespace fastlogit {
namespace {

Index sum_below(Index count) {
  std::atomic<Index> sum = 0;
  parallel_for(count, 3, [&](Index task, int /*worker*/) { sum += task; });
  return sum;
}

TEST(Threads, TheFirstFailedTaskIsReported) {
  const auto fail_from_7 = [](Index task, int /*worker*/) {
    if (task >= 7) throw InputError(std::to_string(task));
  };
  EXPECT_EQ(refusal([&] { parallel_for(100, 4, fail_from_7); }), "7");
}

TEST(Threads, WorkInAForkedChild) {
  ASSERT_EQ(sum_below(100), 4950);
  EXPECT_EXIT((alarm(20), std::_Exit(sum_below(10))), testing::ExitedWithCode(45), "");
}

}  // namespace
}  // namespace fastlogit
