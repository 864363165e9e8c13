#include "fastlogit/cluster.h"

#include <algorithm>
#include <array>

#include "fastlogit/error.h"

namespace fastlogit {

/// Before each exchange, the processes tell each other what they are about to do, or that they have
/// failed. So none waits for a message that will never come.
class Cluster::Link {
 public:
  explicit Link(std::shared_ptr<Transport> carrier) : transport(std::move(carrier)) {}

  /// `call` is a number that tells the exchanges apart.
  void agree(Index call, const std::string& failure = {}) {
    if (failure_) std::rethrow_exception(failure_);
    std::array<double, 3> all = {failure.empty() ? 0.0 : 1.0, static_cast<double>(call),
                                 -static_cast<double>(call)};
    transport->combine(Combine::maximum, all);
    if (all[0] == 0 && all[1] == -all[2]) return;

    failure_ = std::make_exception_ptr(MachineError("the ranks have fallen out of step"));
    const std::vector<std::string> failures = transport->gather(failure);
    for (std::size_t rank = failures.size(); rank-- > 0;) {
      if (!failures[rank].empty()) failure_ = error_from(failures[rank], rank);
    }
    std::rethrow_exception(failure_);
  }

  static constexpr char kInput = 'i';
  static constexpr char kMachine = 'm';

  const std::shared_ptr<Transport> transport;

 private:
  static std::exception_ptr error_from(const std::string& failure, std::size_t rank) {
    if (failure[0] == kInput) return std::make_exception_ptr(InputError(failure.substr(1)));
    return std::make_exception_ptr(
        MachineError("rank " + std::to_string(rank) + ": " + failure.substr(1)));
  }

  std::exception_ptr failure_;
};

Cluster::Cluster(std::shared_ptr<Transport> transport)
    : link_(std::make_shared<Link>(std::move(transport))) {}

Shard Cluster::rank() const { return link_ ? link_->transport->rank : Shard(); }

Shard Cluster::on_machine() const { return link_ ? link_->transport->on_machine : Shard(); }

void Cluster::run(const std::function<void()>& work) const {
  if (alone()) return work();
  std::string failure;
  try {
    work();
  } catch (const InputError& error) {
    failure.append(1, Link::kInput).append(error.what());
  } catch (const std::exception& error) {
    failure.append(1, Link::kMachine).append(error.what());
  }
  link_->agree(-1, failure);
}

void Cluster::combine(Combine how, std::span<double> values) const {
  if (alone()) return;
  link_->agree(3 * std::ssize(values) + static_cast<Index>(how));
  link_->transport->combine(how, values);
}

double Cluster::combined(Combine how, double value) const {
  combine(how, {&value, 1});
  return value;
}

Index Cluster::sum(Index count) const {
  return static_cast<Index>(combined(Combine::sum, static_cast<double>(count)));
}

bool Cluster::any(bool truth) const { return sum(truth ? 1 : 0) > 0; }

std::vector<std::string> Cluster::gather(std::string own) const {
  if (alone()) return {std::move(own)};
  link_->agree(-2);
  return link_->transport->gather(own);
}

void Cluster::require_same(std::string text, const char* what) const {
  const std::vector<std::string> all = gather(std::move(text));
  if (std::ranges::count(all, all[0]) == std::ssize(all)) return;
  throw InputError(std::string("the ranks differ in ") + what + ", so they cannot share one fit");
}

}  // namespace fastlogit
