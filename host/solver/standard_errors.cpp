#include "solver/standard_errors.h"

#include <algorithm>

#include "solver/cholesky.h"

namespace fastlogit {
namespace {

Cholesky factor_of(const Surface& surface, const Vector& u, Precision products) {
  Matrix hessian = surface.with_ridge(surface.hessian(u, products));
  const Vector floors = 1e-15 * hessian.diagonal().array() + 1e-200;
  Cholesky factor(std::move(hessian), floors);
  // Float32 products are good to 1e-7, which collinear columns would magnify.
  const bool rough = products == Precision::float32 && factor.least_share() < 1e-2;
  return rough ? factor_of(surface, u, Precision::float64) : factor;
}

/// Each coefficient is c·u for a column c of this.
Matrix contrasts_of(const Surface& surface) {
  const Index size = surface.group_size();
  Matrix contrasts(size, size);
  for (Index k = 0; k < size; ++k) {
    contrasts.row(k) =
        Vector::Map(surface.coordinates.to_model(Vector::Unit(size, k), false).data(), size);
  }
  const Index each = surface.coordinates.size();
  for (Index k = 1; k < surface.classes; ++k)
    contrasts.middleCols(k * each, each) -= contrasts.leftCols(each);
  return contrasts;
}

}  // namespace

// The variance of c·u is cᵀH⁻¹c = ‖L⁻¹c‖².
Vector find_standard_errors(const Surface& surface, const Point& at, Fit& fit) {
  const bool separable = fit.status == Status::separable;
  const Cholesky factor =
      factor_of(surface, at.u, separable ? Precision::float64 : surface.backend.precision());
  const Matrix contrasts = contrasts_of(surface);
  const Vector errors = factor.solve_lower(contrasts).colwise().stableNorm();
  fit.unit_errors.assign(errors.begin(), errors.end());
  fit.notes.resize(errors.size());
  for (Index k = 0; k < errors.size(); ++k) {
    const auto among = [&](const std::vector<Index>& features) {
      return std::binary_search(features.begin(), features.end(), k % surface.coordinates.size());
    };
    // In standardised units. A term that rests on a single row has about 2.
    const double looseness =
        errors[k] / contrasts.col(k).stableNorm() * std::sqrt(surface.null.weights.least);
    if (among(fit.constant) || among(fit.redundant)) {
      fit.notes[k] = among(fit.constant) ? "constant" : "redundant";
    } else if (separable &&
               (fit.separating.empty() || looseness > (among(fit.separating) ? 3 : 300))) {
      fit.notes[k] = "separated";
    } else if (fit.status == Status::not_converged) {
      fit.notes[k] = "not converged";
    }
  }
  return -factor.solve(at.gradient);
}

}  // namespace fastlogit
