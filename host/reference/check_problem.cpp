#include "reference/check_problem.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/arithmetic.h"
#include "core/random.h"

namespace fastlogit {

template <class T>
void CheckProblem::make_sparse(T* values, Random& random) {
  MatrixView& x = problem_.x;
  row_starts_ = {0};
  for (Index i = 0; i < x.rows; ++i) {
    for (Index j = 0; j < x.columns && i % 11 != 5; ++j) {
      if (random.below(1 + j / 4 + std::min<Index>(j, 1)) != 0) continue;
      values[indices_.size()] = values[x.offset(i, j)];
      indices_.push_back(static_cast<std::int32_t>(j));
    }
    row_starts_.push_back(std::ssize(indices_));
  }
  x = MatrixView::sparse(values, indices_.data(), row_starts_.data(), x.rows, x.columns);
}

CheckProblem::CheckProblem(const CheckShape& shape, std::uint64_t seed)
    : rule_{shape.loss, shape.classes, shape.folds} {
  const bool sparse = shape.layout == Layout::sparse_rows;
  Random random(seed, RandomUse::check_problem);
  const double scale = shape.margin_scale * 3 / std::sqrt(static_cast<double>(shape.features));
  coefficients_.resize(shape.models * shape.classes * (shape.features + 1));
  for (double& value : coefficients_) value = scale * random.uniform(-1, 1);
  shift_.resize(shape.shifted && !sparse ? shape.features : 0);
  for (double& value : shift_) value = std::round(random.uniform(500, 1500));

  with_type(shape.precision, [&]<class T>(T /*zero*/) {
    MatrixView view = MatrixView::of<T>(nullptr, shape.rows, shape.features,
                                        sparse ? Layout::row_major : shape.layout);
    view.stride += shape.gap;
    const Index size = view.offset(shape.rows - 1, shape.features - 1) + 1;
    memory_ = Buffer<std::byte>((size + 3 * shape.rows) * Index{sizeof(T)});
    T* x = reinterpret_cast<T*>(memory_.data());
    T* labels = x + size;
    T* weights = labels + shape.rows;
    T* folds = weights + shape.rows;
    std::fill_n(x, size, std::numeric_limits<T>::quiet_NaN());
    for (Index i = 0; i < shape.rows; ++i) {
      for (Index j = 0; j < shape.features; ++j) {
        x[view.offset(i, j)] =
            static_cast<T>(random.uniform(-1, 1) + (shift_.empty() ? 0 : shift_[j]));
      }
      labels[i] =
          static_cast<T>(shape.loss == Loss::logistic
                             ? static_cast<double>(random.below(std::max<Index>(shape.classes, 2)))
                             : random.uniform(-3, 3));
      weights[i] = static_cast<T>(std::max(0.0, random.uniform(-0.5, 3)));
      folds[i] = static_cast<T>(i / 3 % shape.models);
    }
    view.data = x;
    problem_ = {view, labels, shape.weighted ? weights : nullptr,
                shape.folds == FoldRows::all ? nullptr : folds};
    if (sparse) make_sparse(x, random);
  });
}

}  // namespace fastlogit
