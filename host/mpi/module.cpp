// A cluster's messages, over MPI. Its default handler ends all ranks on any error of its own.
#include <mpi.h>

#include <algorithm>
#include <climits>
#include <numeric>

#include "core/mpi_module.h"
#include "fastlogit/error.h"

namespace fastlogit {
namespace {

Shard place_in(MPI_Comm group) {
  int rank = 0;
  int size = 1;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &size);
  return {rank, size};
}

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended != 0) throw MachineError("MPI cannot start a second time in one process");
    MPI_Initialized(&borrowed_);
    // Other threads compute, and only this one sends.
    int provided = 0;
    if (borrowed_ == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_dup(MPI_COMM_WORLD, &all_);
    rank = place_in(all_);

    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(all_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    on_machine = place_in(machine);
    MPI_Comm_free(&machine);
  }

  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;

  /// The launcher kills all ranks once one exits with a failure, so none leaves before all are
  /// done.
  ~MpiTransport() override {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended != 0) return;
    MPI_Barrier(all_);
    MPI_Comm_free(&all_);
    if (borrowed_ == 0) MPI_Finalize();
  }

  void combine(Combine how, std::span<double> values) override {
    constexpr std::size_t kMost = 1 << 27;  // Counts are of type int.
    MPI_Op operation = how == Combine::sum ? MPI_SUM : how == Combine::minimum ? MPI_MIN : MPI_MAX;
    for (std::size_t first = 0; first < values.size(); first += kMost) {
      MPI_Allreduce(MPI_IN_PLACE, &values[first],
                    static_cast<int>(std::min(kMost, values.size() - first)), MPI_DOUBLE, operation,
                    all_);
    }
  }

  std::vector<std::string> gather(std::string_view own) override {
    const Index size = std::ssize(own);
    std::vector<Index> sizes(rank.count);
    MPI_Allgather(&size, 1, MPI_INT64_T, sizes.data(), 1, MPI_INT64_T, all_);
    const Index total = std::accumulate(sizes.begin(), sizes.end(), Index{0});
    if (total > INT_MAX) throw MachineError("the ranks have over 2 GiB of names and summaries");

    const std::vector<int> counts(sizes.begin(), sizes.end());
    std::vector<int> starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    std::string bytes(total, '\0');
    MPI_Allgatherv(own.data(), static_cast<int>(size), MPI_BYTE, bytes.data(), counts.data(),
                   starts.data(), MPI_BYTE, all_);
    std::vector<std::string> all(counts.size());
    for (std::size_t k = 0; k < all.size(); ++k) all[k] = bytes.substr(starts[k], counts[k]);
    return all;
  }

 private:
  int borrowed_ = 0;  // The caller started MPI, and will end it.
  MPI_Comm all_ = MPI_COMM_NULL;
};

}  // namespace

extern "C" [[gnu::visibility("default")]] void* fastlogit_mpi_module(const char* version) {
  static MpiModule module{
      []() -> std::shared_ptr<Transport> { return std::make_shared<MpiTransport>(); }};
  return std::string_view(version) == FASTLOGIT_VERSION ? &module : nullptr;
}

}  // namespace fastlogit
