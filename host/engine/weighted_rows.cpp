#include "engine/weighted_rows.h"

#include <algorithm>
#include <format>
#include <numeric>

#include "core/budget.h"
#include "core/row_sample.h"
#include "core/text.h"
#include "core/threads.h"
#include "engine/bad_values.h"
#include "engine/hardware.h"
#include "table/cells.h"
#include "table/weights.h"

namespace fastlogit {
namespace {

std::vector<double> class_totals(const Dataset& data, int threads) {
  const Index classes = std::ssize(data.classes);
  std::vector<double> totals =
      label_summary_of({data.x, data.labels, data.weights}, classes, threads).class_weights;
  totals.resize(classes);
  data.cluster.combine(Combine::sum, totals);
  return totals;
}

template <class T>
void apply_class_weights(Dataset& data, const ClassWeights& given, int threads) {
  // Balanced classes each get an equal share of the total weight.
  std::vector<double> factors = class_totals(data, threads);
  const double share =
      std::accumulate(factors.begin(), factors.end(), 0.0) /
      static_cast<double>(std::ranges::count_if(factors, [](double total) { return total > 0; }));
  for (double& factor : factors) factor = !given.balanced ? 1 : factor > 0 ? share / factor : 0;
  for (const auto& [name, factor] : given.factors) {
    const auto found = std::ranges::find(data.classes, canonical(name));
    if (found == data.classes.end()) {
      throw InputError(std::format("--class-weight {}: the classes are {}", quote(name),
                                   quote_list(data.classes)));
    }
    factors[found - data.classes.begin()] *= factor;
  }

  const Problem problem{data.x, data.labels, data.weights};
  const auto products = data_array<double>(data.x.rows);
  parallel_for_rows(data.x.rows, 1 << 16, threads, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i)
      products[i] = problem.weight_of<T>(i) *
                    factors[static_cast<Index>(static_cast<const T*>(data.labels)[i])];
  });
  set_weights(data, MatrixView::of(products.get(), data.x.rows, 1),
              {.file = "--class-weight", .unit = "row"});
}

// A row of weight 0 would still steer the centring and scaling, so the others are copied.
template <class T>
void drop_weightless_rows(Dataset& data, int threads) {
  if (data.x.gpu) data = on_host(data);
  // A message should give a row's number in the caller's data, and not in the copy.
  require_finite(data);
  const auto kept = data_array<KeptRow>(data.x.rows);
  std::size_t count = 0;
  for (Index i = 0; i < data.x.rows; ++i) {
    if (static_cast<const T*>(data.weights)[i] > 0) kept[count++] = {i, 1};
  }
  const OwnedProblem copy =
      copy_rows({data.x, data.labels, data.weights}, {kept.get(), count}, threads);
  data.x = copy.problem.x;
  data.labels = copy.problem.labels;
  data.weights = copy.problem.row_weights;
  data.storage.push_back(copy.memory);
  data.share(Cluster(data.cluster));
  if (data.all_rows() == 0) throw InputError(data.source + ": every row has weight 0");
}

template <class T>
void drop_empty_classes(Dataset& data, const std::vector<double>& totals) {
  std::vector<std::string> classes;
  std::vector<T> positions;
  for (std::size_t k = 0; k < totals.size(); ++k) {
    positions.push_back(static_cast<T>(classes.size()));
    if (totals[k] > 0) classes.push_back(data.classes[k]);
  }
  if (classes.size() < 2) {
    throw InputError(std::format("{}: only the class {} has any weight, and training needs two",
                                 data.source, quote(classes[0])));
  }
  const auto labels = data_array<T>(data.x.rows);
  for (Index i = 0; i < data.x.rows; ++i)
    labels[i] = positions[static_cast<Index>(static_cast<const T*>(data.labels)[i])];
  data.classes = std::move(classes);
  data.labels = labels.get();
  data.storage.push_back(labels);
}

}  // namespace

std::optional<Dataset> with_final_weights(const Dataset& data, const TrainOptions& options) {
  const int threads = thread_count(options.machine.threads);
  return with_type(data.x.precision, [&]<class T>(T /*zero*/) {
    std::optional<Dataset> changed;
    if (options.class_weights.balanced || !options.class_weights.factors.empty())
      apply_class_weights<T>(changed.emplace(data), options.class_weights, threads);
    const T* weights = static_cast<const T*>(changed ? changed->weights : data.weights);
    if (data.cluster.any(weights != nullptr &&
                         std::count(weights, weights + data.x.rows, T{0}) > 0))
      drop_weightless_rows<T>(changed ? *changed : changed.emplace(data), threads);
    else if (data.classes.size() <= 2)
      return changed;
    if (const auto totals = class_totals(changed ? *changed : data, threads);
        std::ranges::contains(totals, 0.0)) {
      drop_empty_classes<T>(changed ? *changed : changed.emplace(data), totals);
    }
    return changed;
  });
}

}  // namespace fastlogit
