// Decides which arrays of data stay in memory, and which go to temporary files.
#pragma once

#include <memory>
#include <optional>

#include "fastlogit/matrix.h"

namespace fastlogit {

/// That of the MemoryLimit, if one exists.
std::optional<Index> memory_limit();

/// What arrays of data may take together. The rest of the memory is for samples, sums and caches.
Index data_budget();

/// What is left of that.
Index spare_data_budget();

/// One array's share of the budget.
class BudgetShare {
 public:
  BudgetShare() = default;
  BudgetShare(const BudgetShare&) = delete;
  BudgetShare& operator=(const BudgetShare&) = delete;
  ~BudgetShare() { give_back(); }

  /// Returns false, and stays as it is, if there is no room.
  bool grow_to(Index bytes);
  void give_back();

 private:
  Index bytes_ = 0;
};

/// Uninitialised, and on a cache line.
std::shared_ptr<void> allocate_data(Index bytes);

/// For anything whose size follows the number of rows.
template <class T>
std::shared_ptr<T[]> data_array(Index count) {
  return std::static_pointer_cast<T[]>(allocate_data(count * Index{sizeof(T)}));
}

}  // namespace fastlogit
