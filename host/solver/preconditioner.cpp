#include "solver/preconditioner.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace fastlogit {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

}  // namespace

Preconditioner::Preconditioner(const Surface& surface)
    : surface_(surface),
      costs_(surface.backend, surface.classes * surface.copies),
      products_(surface.backend.precision()) {
  const Index rows = costs_.sample_rows();
  // The diagonal solves a well-conditioned problem in about 16 passes, and the shared form in 8
  // more than a whole Hessian does.
  const auto affordable = [&](bool whole, double passes) {
    return costs_.trivial(build_cost(rows, whole)) ||
           2 * build_cost(rows, whole) <= passes * costs_.pass();
  };
  const bool can_share =
      surface.classes > 1 && !surface.has_l1() && surface.backend.features() <= Costs::kWidestDense;
  const bool whole =
      can_be_whole() && (affordable(true, can_share ? 8 : 16) || !surface.is_penalised());
  shared_ = !whole && can_share && (affordable(false, 16) || !surface.is_penalised());
  form_ = !whole && !shared_              ? Form::diagonal
          : rows < surface.backend.rows() ? Form::sampled
                                          : Form::exact;
}

Preconditioner::Preconditioner(const Surface& surface, const Preconditioner& other)
    : surface_(surface),
      costs_(surface.backend, surface.classes),
      shared_(other.shared_),
      products_(surface.backend.precision()),
      growth_(kNever) {}

void Preconditioner::keep(Archive& archive) {
  archive(form_, shared_, products_, growth_, rebuilds_, factors_, shared_factors_, matrices_,
          built_at_, drawn_at_);
  if (!archive.reading()) return;
  sample_.reset();
  if (form_ == Form::sampled) draw(Point(drawn_at_));
}

std::string Preconditioner::name() const {
  if (form_ == Form::diagonal) return "diagonal";
  return std::string(form_ == Form::sampled ? "sampled" : "exact") +
         (shared_ ? " Gram matrix" : " Hessian");
}

bool Preconditioner::can_be_whole() const {
  return Costs::allows_hessian(surface_.backend.features(), surface_.classes, surface_.copies);
}

double Preconditioner::build_cost(Index rows, bool whole) const {
  // An exact Hessian is formed for each copy, and any other serves them all.
  const Index copies = whole && rows == surface_.backend.rows() ? surface_.copies : 1;
  return static_cast<double>(copies) * costs_.dense(rows, whole ? surface_.classes : 1);
}

// A rare level or a far outlier puts much of a column's variance in a few rows. A sample finds
// those only by reading every row's norm.
bool Preconditioner::leverage_is_uneven(Index sample_rows) const {
  return std::pow(surface_.coordinates.reach().maxCoeff(), 2) >
         static_cast<double>(sample_rows) / 40;
}

Vector Preconditioner::mean_copy(const Point& at) const {
  return at.u.reshaped(surface_.group_size(), surface_.copies).rowwise().mean();
}

void Preconditioner::draw(const Point& at) {
  const Coordinates& coordinates = surface_.coordinates;
  const Index rows = surface_.backend.rows();
  SampleDraw draw{.size = costs_.sample_rows(growth_)};
  sample_.reset();
  drawn_at_ = {at.u, at.loss};
  if (draw.size < rows) {
    // One row matters to some pairs of classes and not to others, so softmax goes by the norm
    // alone.
    const bool by_error = surface_.loss == Loss::logistic && surface_.classes == 1;
    const bool by_norm = leverage_is_uneven(draw.size);
    if (!by_norm) {
      // No importance exceeds 1, so examining more rows than this would not change the chances.
      const double importance = by_error ? std::min(0.5, 0.7 * surface_.mean_loss(at)) : 1;
      const double evenness = surface_.null.weights.mean / surface_.null.weights.greatest;
      draw.window =
          std::max<Index>(1, std::llround(importance * evenness * static_cast<double>(rows) /
                                          static_cast<double>(draw.size)));
    }
    const std::vector<double> model =
        coordinates.to_model(mean_copy(at).head(coordinates.size()), true);
    const std::vector<double> zeros(coordinates.scale().size());
    const CurvatureRequest request{by_error ? Loss::logistic : Loss::squared, model,
                                   coordinates.shift(),
                                   by_norm ? coordinates.scale() : std::span(zeros)};
    sample_ = surface_.backend.sample(request, draw);
    if (request.scores_need_rows()) surface_.counter.add(draw.windows(rows));
    if (sample_) surface_.counter.add(sample_->rows());
  }
  form_ = sample_ ? Form::sampled : Form::exact;
}

void Preconditioner::add_factor(Matrix hessian) {
  hessian = surface_.with_ridge(std::move(hessian));
  if (surface_.has_l1()) matrices_.emplace_back(hessian.selfadjointView<Eigen::Lower>());
  // A smaller pivot is the Hessian's own rounding. And where separated rows have left a direction
  // flat, it would turn the gradient's rounding, about ε·√rows, into an endless step.
  const double largest = hessian.diagonal().maxCoeff();
  const double noise = surface_.ridge.isZero(0) && surface_.loss == Loss::logistic
                           ? epsilon_of(surface_.backend.precision()) *
                                 std::min(largest, std::sqrt(largest * surface_.null.weights.mean))
                           : 0;
  const Vector floors = 1e-15 * hessian.diagonal().array() + (noise + 1e-200);
  factors_.emplace_back(std::move(hessian), floors);
}

// Classes whose curvatures are within a factor of two share a factor.
void Preconditioner::factorise_shared(const Surface& rows, const Point& at) {
  const Matrix gram = surface_.share_seen() * rows.gram(products_);
  std::map<long, std::pair<Index, double>> by_size;
  shared_factors_.clear();
  for (Index k = 0; k < surface_.classes; ++k) {
    const double curvature = typical_curvature(at, k);
    const long size = std::lround(std::log2(curvature / typical_curvature(at, 0)));
    const auto [entry, is_new] = by_size.try_emplace(size, std::ssize(factors_), curvature);
    if (is_new) add_factor(curvature * gram);
    shared_factors_.emplace_back(entry->second.first, entry->second.second / curvature);
  }
}

double Preconditioner::get_min_relative_pivot() const {
  double min_pivot = 1;
  for (const Cholesky& factor : factors_) min_pivot = std::min(min_pivot, factor.least_share());
  return min_pivot;
}

void Preconditioner::factorise(const Point& at) {
  if (form_ == Form::diagonal) return;
  built_at_ = at.u;
  factors_.clear();
  matrices_.clear();
  const Surface rows = surface_.on(sample_ ? *sample_ : surface_.backend);
  if (shared_) {
    factorise_shared(rows, at);
  } else if (sample_ || surface_.copies == 1) {
    add_factor(surface_.share_seen() * rows.hessian(mean_copy(at), products_));
  } else {
    for (Index copy = 0; copy < surface_.copies; ++copy)
      add_factor(
          rows.hessian(at.u.segment(copy * rows.group_size(), rows.group_size()), products_, copy));
  }

  const double min_pivot = get_min_relative_pivot();
  // Float32 products leave an error near 1e-7 in each entry, which would swamp a smaller pivot.
  if (products_ == Precision::float32 && min_pivot < 1e-5) {
    products_ = Precision::float64;
    factorise(at);
  } else if (sample_ && (!factors_[0].dependent().empty() || min_pivot < 1e-9) &&
             !(surface_.has_l1() && surface_.classes > 1)) {
    // The few rows that tell some columns apart may be missing from the sample.
    insist_on_exact();
    draw(at);
    factorise(at);
  }
}

void Preconditioner::rebuild(const Point& at) {
  const bool was_whole = is_whole();
  shared_ = !can_be_whole();
  if (form_ != Form::exact) {
    // If a sample drawn at a better point was not enough either, it is the size that is wrong.
    if (++rebuilds_ > 1 || surface_.loss == Loss::squared || (was_whole && surface_.classes > 1))
      growth_ *= 2;
    draw(at);
  }
  factorise(at);
}

double Preconditioner::rebuild_passes() const {
  const Index rows = surface_.backend.rows();
  const bool can_share = form_ == Form::diagonal && surface_.classes > 1 && !surface_.has_l1() &&
                         surface_.backend.features() <= Costs::kWidestDense;
  if (!can_be_whole() && !can_share) return kNever;
  if (form_ == Form::exact && surface_.loss == Loss::squared) return kNever;
  const Index drawn = form_ == Form::exact ? rows : costs_.sample_rows(growth_);
  const double cost = build_cost(drawn, can_be_whole());
  if (drawn == rows) return costs_.trivial(cost) && can_be_whole() ? 0 : cost / costs_.pass();
  return cost / costs_.pass() + (leverage_is_uneven(drawn) ? 1.5 : 0.3);
}

bool Preconditioner::stale_at(const Point& at) const {
  if (!is_whole() || surface_.loss == Loss::squared) return false;
  // A margin that moves by m changes its row's curvature by at most a factor of exp(m).
  const Vector moves = (at.u - built_at_).cwiseAbs();
  return (surface_.coordinates.reach().asDiagonal() * surface_.coordinates.models_in(moves))
             .maxCoeff() > 2;
}

bool Preconditioner::nearly_flat() const {
  const Vector reach = surface_.coordinates.reach().replicate(surface_.classes, 1);
  return is_whole() && (factors_[0].pivots().array() <
                        1e-3 * surface_.null.weights.least * reach.array().square())
                           .any();
}

// A row's curvature is below its loss, and near half of it at a good fit. In a softmax with chances
// p it is diag(p) - ppᵀ, whose inverse on vectors that sum to 0 is diag(1 / p).
double Preconditioner::typical_curvature(const Point& at, Index model) const {
  if (surface_.loss == Loss::squared) return 1;
  const NullModel& null = surface_.null;
  const double loss = std::max(surface_.mean_loss(at), 1e-100);
  if (surface_.classes == 1) return std::min(0.25, loss / 2);
  return null.shares[model % surface_.classes] *
         std::min(1.0, loss * null.weights.total / null.loss);
}

Vector Preconditioner::diagonal(const Point& at) const {
  Vector all(at.u.size());
  auto models = surface_.coordinates.models_in(all);
  for (Index k = 0; k < models.cols(); ++k) {
    const double curvature =
        surface_.null.weights.total * surface_.share_seen() * typical_curvature(at, k);
    models.col(k) = curvature * surface_.coordinates.spread() + surface_.ridge;
  }
  return all;
}

// Columns that are not centred share their means: H ≈ D + c·m·mᵀ, which Sherman and Morrison's
// formula inverts.
void Preconditioner::solve_diagonal(Vector& vector, const Point& at) const {
  const Vector& means = surface_.coordinates.means();
  auto models = surface_.coordinates.models_in(vector);
  for (Index k = 0; k < models.cols(); ++k) {
    const double curvature =
        surface_.null.weights.total * surface_.share_seen() * typical_curvature(at, k);
    const auto diagonal =
        curvature * surface_.coordinates.levelled_spread().array() + surface_.ridge.array();
    auto model = models.col(k).array();
    if (means.size() == 0) {
      model = (diagonal > 0).select(model / diagonal, 0);
      continue;
    }
    const Eigen::ArrayXd inverse =
        (diagonal > 0)
            .select((diagonal - (1 - 1e-9) * curvature * means.array().square()).inverse(), 0);
    const auto pulled = inverse * means.array();
    model =
        inverse * (model - (pulled * model).sum() /
                               (1 / curvature + (pulled * means.array()).sum()) * means.array());
  }
}

Vector Preconditioner::solve(const Vector& vector, const Point& at) const {
  Vector solution = vector;
  if (form_ == Form::diagonal) {
    solve_diagonal(solution, at);
  } else {
    const Index size = shared_ ? surface_.coordinates.size() : surface_.group_size();
    for (Index k = 0; k * size < vector.size(); ++k) {
      const auto [factor, multiple] = shared_ ? shared_factors_[k % surface_.classes]
                                              : std::pair(k % std::ssize(factors_), 1.0);
      solution.segment(k * size, size) =
          multiple * factors_[factor].solve(vector.segment(k * size, size));
    }
  }
  surface_.centre_classes(solution);
  return solution;
}

}  // namespace fastlogit
