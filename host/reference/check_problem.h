// Seeded problems on which back ends are compared with the reference.
#pragma once

#include <cstdint>
#include <vector>

#include "core/backend.h"
#include "core/buffer.h"
#include "core/random.h"

namespace fastlogit {

struct CheckShape {
  Index rows = 1;
  Index features = 1;
  Precision precision = Precision::float64;
  Layout layout = Layout::row_major;
  Loss loss = Loss::logistic;
  Index gap = 0;  ///< Elements between one row or column and the next. They hold NaN.
  Index models = 1;
  bool weighted = false;
  bool shifted = false;  ///< Columns lie around 1,000 or so, and the pass has a shift to match.
  double margin_scale = 2;
  Index classes = 1;  ///< There are `models` groups of this many.
  FoldRows folds = FoldRows::all;
};

class CheckProblem {
 public:
  CheckProblem(const CheckShape& shape, std::uint64_t seed);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] PassRequest request() const {
    return {rule_.loss, coefficients_, shift_, rule_.classes, rule_.folds};
  }

 private:
  /// Keeps a few of the elements: none in some rows, and fewer in later columns.
  template <class T>
  void make_sparse(T* values, Random& random);

  PassRule rule_;
  std::vector<Index> row_starts_;
  std::vector<std::int32_t> indices_;
  Buffer<std::byte> memory_;
  Problem problem_;
  std::vector<double> coefficients_;
  std::vector<double> shift_;
};

}  // namespace fastlogit
