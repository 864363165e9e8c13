// A Surface's Hessians.
#include "solver/surface.h"

namespace fastlogit {
namespace {

/// Adds up a Hessian whose rows' curvatures are worked out here, a part of the rows at a time.
class HessianSum {
 public:
  HessianSum(const Surface& surface, const Vector& group, Precision products,
             std::optional<Index> fold)
      : all(Matrix::Zero(surface.group_size(), surface.group_size())),
        surface_(surface),
        models_(surface.coordinates.to_model(group, false)),
        products_(products),
        fold_(fold) {}

  void add(Backend& part) {
    std::vector<double> margins(part.rows() * surface_.classes);
    part.margins(models_, margins);
    rows_read += part.rows();
    folds_ = fold_ ? part.row_values(RowValues::folds) : std::vector<double>();
    if (surface_.classes > 1) return add_softmax(part, margins);
    all += gram_of(part, [&](Index i) { return row_curvature(surface_.loss, margins[i]); });
  }

  Matrix all;
  Index rows_read = 0;

 private:
  template <class CurvatureOf>
  Matrix gram_of(Backend& part, const CurvatureOf& curvature_of) {
    // Other processes have other numbers of parts, and could not be asked here whether to stop.
    if (surface_.backend.cluster().alone()) surface_.counter.watch.check();
    curvatures_.resize(part.rows());
    for (Index i = 0; i < part.rows(); ++i) {
      curvatures_[i] = fold_ && folds_[i] == static_cast<double>(*fold_) ? 0 : curvature_of(i);
      rows_read += curvatures_[i] != 0 ? 1 : 0;
    }
    const Coordinates& coordinates = surface_.coordinates;
    return coordinates.from_hessian(
        part.hessian({Loss::squared, std::vector<double>(coordinates.size()), coordinates.shift(),
                      coordinates.scale(), curvatures_},
                     products_));
  }

  // diag(p) - ppᵀ = Σ pₖ·pₗ·(eₖ - eₗ)(eₖ - eₗ)ᵀ over the pairs of classes. So the Hessian is made
  // of one Gram matrix a pair, in which nothing cancels, and to which most rows add nothing.
  void add_softmax(Backend& part, std::vector<double>& chances) {
    const Index classes = surface_.classes;
    const Index size = surface_.coordinates.size();
    double spread = 0;
    for (Index i = 0; i < part.rows(); ++i) {
      double* row = &chances[i * classes];
      spread += 1 - row[softmax(row, classes, row)];
    }
    // Without a penalty, the faintest curvature tells a flat direction from a separating one.
    // And the Hessian of all the rows is asked for when faint directions matter.
    const bool sampled = surface_.backend.rows() < surface_.counter.all_rows;
    const double share = !surface_.is_penalised() ? 0 : sampled ? 1e-3 : 1e-6;
    const double negligible = share * spread / static_cast<double>(part.rows() * classes * classes);

    for (Index k = 0; k < classes; ++k) {
      for (Index l = 0; l < k; ++l) {
        const Matrix pair = gram_of(part, [&](Index i) {
          const double both = chances[i * classes + k] * chances[i * classes + l];
          return both > negligible ? both : 0;
        });
        all.block(k * size, k * size, size, size) += pair;
        all.block(l * size, l * size, size, size) += pair;
        all.block(k * size, l * size, size, size) -= Matrix(pair.selfadjointView<Eigen::Lower>());
      }
    }
  }

  const Surface& surface_;
  std::vector<double> models_;
  Precision products_;
  std::optional<Index> fold_;
  std::vector<double> folds_;
  std::vector<double> curvatures_;
};

/// Moving all classes alike changes no loss. Curvature in that direction keeps steps out of it.
void pin_classes(const Surface& surface, Matrix& hessian) {
  const Index size = surface.coordinates.size();
  const Vector typical =
      Vector(hessian.diagonal()).reshaped(size, surface.classes).rowwise().mean() /
      static_cast<double>(surface.classes);
  const Index shared = surface.has_l1() ? 1 : size;
  for (Index k = 0; k < surface.classes; ++k) {
    for (Index l = 0; l <= k; ++l)
      hessian.block(k * size, l * size, shared, shared).diagonal() += typical.head(shared);
  }
}

Matrix hessian_of_one(const Surface& surface, Loss loss, const Vector& u, Precision products) {
  const Coordinates& coordinates = surface.coordinates;
  surface.counter.add(surface.backend.rows());
  return coordinates.from_hessian(surface.backend.hessian(
      {loss, coordinates.to_model(u, true), coordinates.shift(), coordinates.scale()}, products));
}

}  // namespace

Matrix Surface::gram(Precision products) const {
  return hessian_of_one(*this, Loss::squared, Vector::Zero(coordinates.size()), products);
}

Matrix Surface::hessian(const Vector& group, Precision products, std::optional<Index> fold) const {
  if (classes == 1 && !fold) return hessian_of_one(*this, loss, group, products);
  HessianSum sum(*this, group, products, fold);
  backend.for_each_part([&](Backend& part) { sum.add(part); });
  backend.cluster().combine(Combine::sum, {sum.all.data(), sum.all.data() + sum.all.size()});
  counter.add(backend.cluster().sum(sum.rows_read));
  if (classes > 1) pin_classes(*this, sum.all);
  return std::move(sum.all);
}

}  // namespace fastlogit
