// Several processes that train one model, each on its own rows.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fastlogit/matrix.h"

#pragma GCC visibility push(default)
namespace fastlogit {

/// One of `count` nearly equal runs of some things, from 0.
struct Shard {
  Index index = 0;
  Index count = 1;

  [[nodiscard]] Index first_of(Index all) const { return all * index / count; }
  [[nodiscard]] Index end_of(Index all) const { return all * (index + 1) / count; }
};

enum class Combine { sum, minimum, maximum };

/// What carries a cluster's messages. Every process makes the same calls, and gets the same bits.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual void combine(Combine how, std::span<double> values) = 0;
  /// Each process's bytes, in the order of their ranks.
  virtual std::vector<std::string> gather(std::string_view own) = 0;

  Shard rank;
  Shard on_machine;  ///< Among the processes that share this one's machine.
};

/// By default, one process alone. All processes must make the same calls in the same order.
class Cluster {
 public:
  Cluster() = default;
  explicit Cluster(std::shared_ptr<Transport> transport);

  /// The processes that an MPI launcher started with this one. A process can join once, and leaves
  /// with the last copy. Throws MachineError if there are others and the MPI module is absent.
  static Cluster join();

  [[nodiscard]] Shard rank() const;
  [[nodiscard]] Shard on_machine() const;
  [[nodiscard]] bool alone() const { return rank().count == 1; }
  [[nodiscard]] bool is_first() const { return rank().index == 0; }

  /// If `work` throws on any process, this throws on all, with the lowest such rank's message.
  void run(const std::function<void()>& work) const;

  void combine(Combine how, std::span<double> values) const;
  [[nodiscard]] double combined(Combine how, double value) const;
  [[nodiscard]] Index sum(Index count) const;
  [[nodiscard]] bool any(bool truth) const;
  [[nodiscard]] std::vector<std::string> gather(std::string own) const;

  /// Throws InputError, which says that the ranks differ in `what`, unless all give the same text.
  void require_same(std::string text, const char* what) const;

 private:
  class Link;
  std::shared_ptr<Link> link_;
};

}  // namespace fastlogit
#pragma GCC visibility pop
