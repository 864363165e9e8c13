#include "report/scatter.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/row_sample.h"
#include "core/text.h"
#include "report/scale.h"
#include "report/slice.h"
#include "table/columns.h"

namespace fastlogit {
namespace {

constexpr std::size_t kMostDots = 2000;
constexpr std::size_t kFewestOfAClass = 20;

/// Plain numbers come before indicators.
std::vector<Index> features_by_interest(const Model& shape) {
  std::vector<Index> numbers;
  std::vector<Index> others;
  Index j = 0;
  for (const InputColumn& input : shape.table.inputs) {
    for (Index k = 0; k < input.features(); ++k)
      (k == 0 && !input.is_category() ? numbers : others).push_back(j++);
  }
  for (; j < std::min<Index>(std::ssize(shape.features), 2); ++j) numbers.push_back(j);
  return numbers.empty() ? others : numbers;
}

}  // namespace

Scatter::Scatter(const Model& shape, std::string label, const PlotAxes& axes)
    : classes_(shape.classes),
      features_(shape.features),
      label_(std::move(label)),
      groups_(std::max<std::size_t>(classes_.size(), 1)),
      sums_(features_.size()) {
  const auto find = [&](const std::string& name, const char* option) {
    return find_columns({features_, true}, {name}, option)[0];
  };
  const std::vector<Index> usual = features_by_interest(shape);
  if (axes.y && (!axes.x || classes_.empty()))
    throw InputError("--y needs --x, and a model with classes");
  x_ = axes.x ? find(*axes.x, "--x") : usual[0];
  if (axes.y) y_ = find(*axes.y, "--y");
  if (!axes.x && usual.size() > 1 && !classes_.empty()) y_ = usual[1];
  if (y_ == x_) throw InputError("--x and --y name the same feature");
}

Scatter::Scatter(const Dataset& data, const PlotAxes& axes)
    : Scatter({.classes = data.classes, .features = data.features, .table = data.table}, data.label,
              axes) {
  add(data);
}

void Scatter::add(const Dataset& data) {
  const MatrixView& x = data.x;
  const MatrixView labels = as_column({x}, data.labels);
  for (Index i = 0; i < x.rows; ++i) {
    const double weight = data.weights == nullptr ? 1 : as_column({x}, data.weights).element(i);
    if (weight == 0) continue;
    weight_ += weight;
    if (x.is_sparse()) {
      for (Index at = x.row_starts[i]; at < x.row_starts[i + 1]; ++at)
        sums_[x.indices[at]] += weight * x.element(at);
    } else {
      with_type(x.precision, [&]<class T>(T /*zero*/) {
        const T* row = static_cast<const T*>(x.data) + x.offset(i, 0);
        for (Index j = 0, step = x.offset(0, 1); j < x.columns; ++j)
          sums_[j] += weight * row[j * step];
      });
    }
    Group& group = groups_[classes_.empty() ? 0 : static_cast<Index>(labels.element(i))];
    const std::uint64_t ticket = SampleDraw().mix(rows_++);
    if (ticket > group.cutoff) continue;
    group.dots.push_back({ticket, x.at(i, x_), y_ ? x.at(i, *y_) : labels.element(i)});
    if (group.dots.size() < 2 * kMostDots) continue;
    std::nth_element(group.dots.begin(), group.dots.begin() + kMostDots, group.dots.end(),
                     [](const Dot& a, const Dot& b) { return a.ticket < b.ticket; });
    group.cutoff = group.dots[kMostDots].ticket;
    group.dots.resize(kMostDots);
  }
}

// An even share of the rows, but enough of a rare class to be seen.
std::vector<Series> Scatter::dots() const {
  const double cutoff = 0x1p64 * kMostDots / static_cast<double>(rows_);
  const std::size_t fewest = std::min(kFewestOfAClass, kMostDots / groups_.size());
  std::vector<Series> all;
  for (int k = 0; k < std::ssize(groups_); ++k) {
    std::vector<Dot> sorted = groups_[k].dots;
    std::ranges::sort(sorted, [](const Dot& a, const Dot& b) { return a.ticket < b.ticket; });
    Series& series =
        all.emplace_back(Series{classes_.empty() ? "rows" : classes_[k], {}, Mark::dots, k});
    for (const Dot& dot : sorted) {
      if (static_cast<double>(dot.ticket) > cutoff && series.points.size() >= fewest) break;
      // Along one feature, the classes of a softmax stand in rows just below 0.
      const double y = y_ || classes_.size() <= 2
                           ? dot.y
                           : -0.04 - 0.14 * k / static_cast<double>(classes_.size());
      series.points.emplace_back(dot.x, y);
    }
  }
  return all;
}

Panel Scatter::panel(const Model* model) const {
  if (rows_ == 0) throw InputError("no row has a label to draw");
  const std::vector<Series> points = dots();
  const auto range_of = [&](auto part) {
    std::pair range(HUGE_VAL, -HUGE_VAL);
    for (const Series& series : points) {
      for (const auto& point : series.points)
        range = {std::min(range.first, point.*part), std::max(range.second, point.*part)};
    }
    const double margin = (range.second - range.first) / 25;
    return Scale({.range = {{range.first - margin, range.second + margin}}}, 0, 0).range();
  };
  const auto across = range_of(&std::pair<double, double>::first);
  const auto up = range_of(&std::pair<double, double>::second);
  Panel panel{.title = label_, .x = {features_[x_], false, across}};
  if (y_) {
    panel.y = {features_[*y_], false, up};
  } else {
    panel.y = {classes_.empty()       ? label_
               : classes_.size() == 2 ? "probability of " + classes_[1]
                                      : "probability"};
    if (!classes_.empty()) panel.y.range = {classes_.size() == 2 ? -0.05 : -0.19, 1.05};
  }

  std::size_t shown = 0;
  for (const Series& series : points) shown += series.points.size();
  if (static_cast<Index>(shown) < rows_) panel.note = std::format("{} of {} rows. ", shown, rows_);
  std::vector<Series> lines;
  // A fit drops any class that has no weight, and the colours would then not match.
  if (model != nullptr && model->classes == classes_) {
    std::vector<double> means = sums_;
    for (double& mean : means) mean /= weight_;
    const Slice slice(*model, means, x_, y_);
    if (y_) panel.series = slice.shading(across, up);
    lines = y_ ? slice.boundaries(across, up) : slice.curves(across);
    const Index others = std::ssize(features_) - (y_ ? 2 : 1);
    if (others > 0)
      panel.note += counted(others, "other feature") +
                    (others == 1 ? " held at its mean." : " held at their means.");
  }
  panel.series.insert(panel.series.end(), points.begin(), points.end());
  panel.series.insert(panel.series.end(), lines.begin(), lines.end());
  return panel;
}

}  // namespace fastlogit
