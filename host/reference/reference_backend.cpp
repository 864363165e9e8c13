#include "reference/reference_backend.h"

#include <algorithm>
#include <cmath>

#include "core/row_sample.h"
#include "reference/rows.h"

namespace fastlogit {
namespace {

using reference::errors_at;
using reference::loss_at;
using reference::Rows;

class ReferenceBackend final : public Backend {
 public:
  explicit ReferenceBackend(OwnedProblem rows) : Backend(rows.problem.x), problem_(rows.problem) {
    own(std::move(rows.memory));
  }

  // loss = Σ weight·loss(z, y), and gradient = Σ weight·error(z, y)·x.
  PassSums evaluate(const PassRequest& request) override {
    const Rows data{problem_, request.shift};
    PassSums sums(features(), models_in(request.coefficients));
    const Index width = PassSums::per_model(features());
    for (Index i = 0; i < rows(); ++i) {
      const std::vector<double> margins = data.margins(i, request.coefficients);
      for (Index first = 0; first < sums.models(); first += request.classes) {
        const auto z = std::span(margins).subspan(first, request.classes);
        const double weight = data.weight(i, request.folds, first / request.classes);
        double* out = &sums.values[first * width];
        out[features() + 1] += weight * loss_at(request.loss, z, data.label(i));
        for (const double error : errors_at(request.loss, z, data.label(i))) {
          data.for_each(i, [&](Index j, double x) { out[j] += weight * error * x; });
          out += width;
        }
      }
    }
    return sums;
  }

  void margins(std::span<const double> coefficients, std::span<double> out) override {
    for (Index i = 0; i < rows(); ++i) {
      const std::vector<double> z = Rows{problem_}.margins(i, coefficients);
      std::copy(z.begin(), z.end(), &out[i * z.size()]);
    }
  }

  void epoch(const EpochRule& rule, std::span<const Index> order, std::span<double> w) override {
    const Rows data{problem_};
    const Index size = features() + 1;
    for (Index first = 0; first < std::ssize(order); first += rule.batch_size) {
      const auto batch = order.subspan(first, std::min(rule.batch_size, std::ssize(order) - first));
      std::vector<double> mean(w.size());
      for (const Index i : batch) {
        const std::vector<double> errors = errors_at(rule.loss, data.margins(i, w), data.label(i));
        for (Index k = 0; k < rule.classes; ++k) {
          data.for_each(i, [&](Index j, double x) {
            mean[k * size + j] +=
                data.weight(i) * errors[k] * x / static_cast<double>(batch.size());
          });
        }
      }
      const double step = rule.schedule.at(rule.epoch, first / rule.batch_size);
      for (Index at = 0; at < std::ssize(w); ++at) {
        if (at % size < features()) {
          w[at] -= step * (mean[at] + rule.l2 * w[at]);
        } else if (rule.fit_intercept) {
          w[at] -= step * mean[at];
        }
      }
    }
  }

  std::vector<ColumnSummary> summarise_columns() override {
    const Rows data{problem_};
    const auto count = static_cast<double>(rows());
    // Distances from the first value give a constant column an exact mean.
    std::vector<double> first(features() + 1);
    data.for_each(0, [&](Index j, double x) { first[j] = x; });
    // Calls `add(column, value, rows)` for every value, and once for each column's unstored zeros.
    const auto for_all = [&](const auto& add) {
      std::vector<double> zeros(features() + 1, count);
      for (Index i = 0; i < rows(); ++i) {
        data.for_each(i, [&](Index j, double x) {
          add(j, x, 1.0);
          --zeros[j];
        });
      }
      for (Index j = 0; j < features(); ++j) {
        if (zeros[j] > 0) add(j, 0.0, zeros[j]);
      }
    };
    std::vector<ColumnSummary> columns(features() + 1, {.minimum = HUGE_VAL, .maximum = -HUGE_VAL});
    for_all([&](Index j, double x, double times) {
      columns[j].mean += times * (x - first[j]) / count;
      columns[j].minimum = std::min(columns[j].minimum, x);
      columns[j].maximum = std::max(columns[j].maximum, x);
    });
    for_all([&](Index j, double x, double times) {
      columns[j].variance += times * std::pow(x - first[j] - columns[j].mean, 2) / count;
    });
    columns.pop_back();
    for (Index j = 0; j < features(); ++j) columns[j].mean += first[j];
    return columns;
  }

  LabelSummary summarise_labels(Index classes) override {
    const Rows data{problem_};
    LabelSummary all{.rows = rows(),
                     .class_weights = std::vector<double>(classes > 1 ? classes : 0)};
    WeightSummary& weights = all.weights;
    for (Index i = 0; i < rows(); ++i) {
      weights.total += data.weight(i);
      weights.greatest = std::max(weights.greatest, data.weight(i));
      if (data.weight(i) > 0) weights.least = std::min(weights.least, data.weight(i));
      if (classes > 1) all.class_weights[static_cast<Index>(data.label(i))] += data.weight(i);
      all.mean += data.weight(i) * (data.label(i) - data.label(0));
    }
    weights.mean = weights.total / static_cast<double>(rows());
    all.mean = weights.total > 0 ? data.label(0) + all.mean / weights.total : 0;
    for (Index i = 0; i < rows() && weights.total > 0; ++i)
      all.variance += data.weight(i) * std::pow(data.label(i) - all.mean, 2) / weights.total;
    return all;
  }

  std::vector<double> row_values(RowValues which) override {
    return row_values_of(problem_, which);
  }

  std::vector<double> hessian(const CurvatureRequest& request, Precision /*products*/) override {
    const Rows data{problem_, request.shift};
    const Index size = features() + 1;
    std::vector<double> sums(size * size);
    for (Index i = 0; i < rows(); ++i) {
      const double curvature =
          request.curvatures.empty()
              ? reference::curvature_at(request.loss, data.margins(i, request.coefficients)[0])
              : request.curvatures[i];
      const std::vector<double> a = data.standardised(i, request.scale);
      for (Index j = 0; j < size; ++j) {
        for (Index k = 0; k <= j; ++k)
          sums[j * size + k] += data.weight(i) * curvature * a[j] * a[k];
      }
    }
    return sums;
  }

  std::unique_ptr<Backend> sample(const CurvatureRequest& request,
                                  const SampleDraw& draw) override {
    const Rows data{problem_, request.shift};
    std::vector<float> scores(draw.windows(rows()));
    for (Index window = 0; window < std::ssize(scores); ++window) {
      const Index i = draw.row_in(window);
      if (i >= rows()) continue;
      const double error =
          errors_at(request.loss, data.margins(i, request.coefficients), data.label(i))[0];
      double norm = 0;
      for (const double a : data.standardised(i, request.scale)) norm += a * a;
      scores[window] = static_cast<float>(data.weight(i) * norm *
                                          (request.loss == Loss::squared ? 1 : std::abs(error)));
    }
    const auto drawn = copy_sample(problem_, draw, scores, 1);
    return drawn ? std::make_unique<ReferenceBackend>(*drawn) : nullptr;
  }

 private:
  Problem problem_;
};

}  // namespace

std::unique_ptr<Backend> open_reference_backend(const Problem& problem) {
  return std::make_unique<ReferenceBackend>(OwnedProblem{problem});
}

}  // namespace fastlogit
