#include "report/slice.h"

#include "core/row_loss.h"

namespace fastlogit {

Slice::Slice(const Model& model, std::span<const double> others, Index x, std::optional<Index> y)
    : logistic_(model.loss == Loss::logistic) {
  if (model.classes.size() == 2) planes_.push_back({0, 0, 0});
  for (std::size_t k = 0; k < model.intercepts.size(); ++k) {
    const std::vector<double>& weights = model.coefficients[k];
    Plane& plane =
        planes_.emplace_back(Plane{model.intercepts[k], weights[x], y ? weights[*y] : 0});
    for (Index j = 0; j < std::ssize(weights); ++j)
      plane.height += j == x || j == y ? 0 : weights[j] * others[j];
  }
}

// Sutherland and Hodgman's clipping of the frame, by one half-plane for each other class.
Slice::Polygon Slice::lead_of(std::size_t k, double lead, Range across, Range up) const {
  Polygon polygon = {{across.first, up.first},
                     {across.second, up.first},
                     {across.second, up.second},
                     {across.first, up.second}};
  for (std::size_t other = 0; other < planes_.size() && !polygon.empty(); ++other) {
    if (other == k) continue;
    Polygon clipped;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const auto from = polygon[i];
      const auto to = polygon[(i + 1) % polygon.size()];
      const double here = planes_[k].at(from) - planes_[other].at(from) - lead;
      const double there = planes_[k].at(to) - planes_[other].at(to) - lead;
      if (here > 0) clipped.push_back(from);
      if ((here > 0) == (there > 0)) continue;
      const double share = here / (here - there);
      clipped.emplace_back(from.first + share * (to.first - from.first),
                           from.second + share * (to.second - from.second));
    }
    polygon = std::move(clipped);
  }
  return polygon;
}

std::vector<Series> Slice::shading(Range across, Range up) const {
  std::vector<Series> areas;
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    for (const double chance : {0.5, 0.6, 0.7, 0.8, 0.9}) {
      areas.push_back(
          {"", lead_of(k, log_odds(chance), across, up), Mark::area, static_cast<int>(k)});
    }
  }
  return areas;
}

std::vector<Series> Slice::boundaries(Range across, Range up) const {
  Series edges{"boundary", {}, Mark::spans, -1};
  for (std::size_t k = 1; k < planes_.size(); ++k) {
    const Polygon region = lead_of(k, 0, across, up);
    for (std::size_t i = 0; i < region.size(); ++i) {
      const auto from = region[i];
      const auto to = region[(i + 1) % region.size()];
      const bool on_frame =
          (from.first == to.first && (from.first == across.first || from.first == across.second)) ||
          (from.second == to.second && (from.second == up.first || from.second == up.second));
      if (!on_frame) edges.points.insert(edges.points.end(), {from, to});
    }
  }
  if (edges.points.empty()) edges.name = "boundary (outside the frame)";
  return {edges};
}

std::vector<Series> Slice::curves(Range across) const {
  constexpr int kSteps = 200;
  std::vector<Series> lines(planes_.size());
  std::vector<double> values(planes_.size());
  for (int step = 0; step <= kSteps; ++step) {
    const double x = across.first + (across.second - across.first) * step / kSteps;
    for (std::size_t k = 0; k < planes_.size(); ++k) values[k] = planes_[k].at({x, 0});
    if (logistic_) softmax(values.data(), std::ssize(values), values.data());
    for (std::size_t k = 0; k < planes_.size(); ++k) lines[k].points.emplace_back(x, values[k]);
  }
  if (lines.size() <= 2) return {{"model", lines.back().points, Mark::line, -1}};
  for (int k = 0; k < std::ssize(lines); ++k) lines[k] = {"", lines[k].points, Mark::line, k};
  return lines;
}

}  // namespace fastlogit
