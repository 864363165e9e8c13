#pragma once

#include <memory>
#include <string>

#include "solver/cholesky.h"
#include "solver/costs.h"
#include "solver/surface.h"

namespace fastlogit {

/// A model of the Hessian: its diagonal, the Hessian of a sample, or the exact one. For softmax the
/// last two may be *shared*: one Gram matrix serves every class, in proportion to the class's
/// share. It starts as the cheapest that suits the shape, and each rebuild moves it towards the
/// exact.
class Preconditioner {
 public:
  enum class Form { diagonal, sampled, exact };

  /// The cheapest that suits the surface. Without a penalty it is a whole Hessian if it can be,
  /// since only that can prove separation.
  explicit Preconditioner(const Surface& surface);
  /// Like `other`, for a surface on its sample.
  Preconditioner(const Surface& surface, const Preconditioner& other);

  [[nodiscard]] Form form() const { return form_; }
  [[nodiscard]] bool is_whole() const { return form_ != Form::diagonal && !shared_; }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] const Costs& costs() const { return costs_; }
  /// Null unless the form is `sampled` and a sample has been drawn.
  [[nodiscard]] Backend* sample() const { return sample_.get(); }

  /// Draws the sample for a point. `at.loss` is enough; the gradient is not needed.
  void draw(const Point& at);
  /// Models the Hessian at a point, from the sample that it already has.
  void factorise(const Point& at);
  void rebuild(const Point& at);
  void insist_on_exact() { growth_ = std::numeric_limits<double>::infinity(); }

  /// What `rebuild` would cost, in passes. Infinite if it can do no better, and 0 if no matter.
  [[nodiscard]] double rebuild_passes() const;
  /// Whether some row's curvature may have changed severalfold since it was built.
  [[nodiscard]] bool stale_at(const Point& at) const;

  /// Whether some direction can move a margin by 1 against less curvature than one row has near the
  /// boundary, by a wide factor.
  [[nodiscard]] bool nearly_flat() const;

  /// The least ratio of a pivot to its diagonal entry. It is near 0 if columns nearly cancel.
  [[nodiscard]] double get_min_relative_pivot() const;

  /// H⁻¹·vector
  [[nodiscard]] Vector solve(const Vector& vector, const Point& at) const;

  [[nodiscard]] Vector diagonal(const Point& at) const;
  /// Under an L1 term, a whole Hessian is kept too: one for all copies, or one for each.
  [[nodiscard]] const std::vector<Matrix>& matrices() const { return matrices_; }

  /// The sample is not kept, but drawn again.
  void keep(Archive& archive);

 private:
  [[nodiscard]] bool can_be_whole() const;
  [[nodiscard]] double build_cost(Index rows, bool whole) const;
  [[nodiscard]] bool leverage_is_uneven(Index sample_rows) const;
  [[nodiscard]] Vector mean_copy(const Point& at) const;
  [[nodiscard]] double typical_curvature(const Point& at, Index model) const;
  void solve_diagonal(Vector& vector, const Point& at) const;
  void add_factor(Matrix hessian);
  void factorise_shared(const Surface& rows, const Point& at);

  const Surface& surface_;
  Costs costs_;
  Form form_ = Form::exact;
  bool shared_ = false;
  Precision products_;
  double growth_ = 1;
  int rebuilds_ = 0;
  std::unique_ptr<Backend> sample_;
  std::vector<Cholesky> factors_;
  std::vector<std::pair<Index, double>>
      shared_factors_;  // For each class: which, and its multiple.
  std::vector<Matrix> matrices_;
  Vector built_at_;
  Point drawn_at_;
};

}  // namespace fastlogit
