#include "core/quotas.h"

#include <gtest/gtest.h>

#include "support/files.h"

namespace fastlogit {
namespace {

Quotas quotas_with(const std::map<std::string, std::string>& files) {
  Scratch root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories(std::filesystem::path(root.path(name)).parent_path());
    root.write(name, text);
  }
  return Quotas(root.path());
}

TEST(Quotas, AreTheTightestOfAGroupAndItsParents) {
  const Quotas found = quotas_with({{"proc/self/cgroup", "0::/slurm/job_7/step_0\n"},
                                    {"sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n"},
                                    {"sys/fs/cgroup/slurm/job_7/step_0/cpu.max", "max 100000\n"},
                                    {"sys/fs/cgroup/slurm/job_7/memory.max", "4000\n"},
                                    {"sys/fs/cgroup/slurm/memory.high", "5000\n"},
                                    {"sys/fs/cgroup/slurm/cpu.max", "250000 100000\n"}});
  EXPECT_EQ(found.memory, 4000);
  EXPECT_EQ(found.processors, 3);
}

TEST(Quotas, OfVersionOneAreFoundWhereAContainerShowsItsGroupAsTheTop) {
  const Quotas found = quotas_with(
      {{"proc/self/cgroup", "5:cpu,cpuacct:/docker/ab\n4:memory:/docker/ab\n3:cpuset:/\n"},
       {"sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n"},
       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}});
  EXPECT_EQ(found.memory, 7000);
  EXPECT_EQ(found.processors, 1);
}

TEST(Quotas, AreUnlimitedWithoutAny) {
  for (const Quotas& found :
       {quotas_with({}),
        quotas_with({{"proc/self/cgroup", "1:cpu:/\n2:memory:/\n"},
                     {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                     {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"}})}) {
    EXPECT_EQ(found.memory, kUnlimited);
    EXPECT_EQ(found.processors, kUnlimited);
  }
}

}  // namespace
}  // namespace fastlogit
