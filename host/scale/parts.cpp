#include "scale/parts.h"

namespace fastlogit {
namespace {

void add_to(std::vector<double>& all, const std::vector<double>& part) {
  for (std::size_t k = 0; k < all.size(); ++k) all[k] += part[k];
}

struct CountedColumns {
  void merge(const CountedColumns& other) {
    for (std::size_t j = 0; j < columns.size() && other.rows > 0; ++j)
      columns[j].merge(rows, other.columns[j], other.rows);
    rows += other.rows;
  }

  Index rows = 0;
  std::vector<ColumnSummary> columns;
};

/// Each process's columns are merged about the greatest of their means, by sums and extremes alone,
/// so that the traffic does not grow with the processes.
std::vector<ColumnSummary> merged(const Cluster& cluster, const CountedColumns& own, Index rows) {
  const std::size_t width = own.columns.size();
  std::vector<double> greatest(3 * width, -HUGE_VAL);
  for (std::size_t j = 0; j < width && own.rows > 0; ++j) {
    greatest[3 * j] = own.columns[j].maximum;
    greatest[3 * j + 1] = -own.columns[j].minimum;
    greatest[3 * j + 2] = own.columns[j].mean;
  }
  cluster.combine(Combine::maximum, greatest);

  const auto count = static_cast<double>(own.rows);
  std::vector<double> sums(2 * width);
  for (std::size_t j = 0; j < width && own.rows > 0; ++j) {
    const double offset = own.columns[j].mean - greatest[3 * j + 2];
    sums[2 * j] = count * offset;
    sums[2 * j + 1] = count * (own.columns[j].variance + offset * offset);
  }
  cluster.combine(Combine::sum, sums);

  std::vector<ColumnSummary> columns(width);
  for (std::size_t j = 0; j < width; ++j) {
    columns[j] = ColumnSummary::from_sums(rows, greatest[3 * j + 2], sums[2 * j], sums[2 * j + 1],
                                          -greatest[3 * j + 1], greatest[3 * j]);
  }
  return columns;
}

}  // namespace

PassSums PartedBackend::evaluate(const PassRequest& request) {
  PassSums sums(features(), models_in(request.coefficients));
  for_each_part([&](Backend& part) { add_to(sums.values, part.evaluate(request).values); });
  cluster().combine(Combine::sum, sums.values);
  return sums;
}

std::vector<double> PartedBackend::hessian(const CurvatureRequest& request, Precision products) {
  std::vector<double> sums((features() + 1) * (features() + 1));
  CurvatureRequest own = request;
  std::span<const double> curvatures = request.curvatures;
  for_each_part([&](Backend& part) {
    own.curvatures = curvatures.first(curvatures.empty() ? 0 : part.rows());
    curvatures = curvatures.subspan(own.curvatures.size());
    add_to(sums, part.hessian(own, products));
  });
  cluster().combine(Combine::sum, sums);
  return sums;
}

std::vector<ColumnSummary> PartedBackend::summarise_columns() {
  CountedColumns all{0, std::vector<ColumnSummary>(features())};
  for_each_part([&](Backend& part) { all.merge({part.rows(), part.summarise_columns()}); });
  return cluster().alone() ? all.columns : merged(cluster(), all, rows());
}

void PartedBackend::margins(std::span<const double> coefficients, std::span<double> out) {
  for_each_part([&](Backend& part) {
    const Index count = part.rows() * models_in(coefficients);
    part.margins(coefficients, out.first(count));
    out = out.subspan(count);
  });
}

}  // namespace fastlogit
