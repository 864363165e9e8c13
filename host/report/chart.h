// Charts as SVG, with no display and no fonts needed. Every picture is drawn here.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace fastlogit {

enum class Mark {
  line,
  dots,
  line_and_dots,
  area,   ///< A faint polygon. Where several overlap they add up.
  spans,  ///< A stroke between each two points.
};

struct Series {
  std::string name;  ///< In the legend, unless it is empty.
  std::vector<std::pair<double, double>> points;
  Mark mark = Mark::line_and_dots;
  /// A place in the palette, which also picks the dots' shape; -1 is dark grey. Default: one for
  /// each name.
  std::optional<int> colour;
  bool dashed = false;
};

struct Axis {
  std::string label;
  bool logarithmic = false;
  std::optional<std::pair<double, double>>
      range;                       ///< Default: round numbers that cover the points.
  std::vector<std::string> names;  ///< In place of the ticks 0, 1, 2, …
  bool whole = false;              ///< Ticks are whole numbers.
};

struct Panel {
  std::string title;
  std::vector<Series> series;
  Axis x;
  Axis y;
  std::string note;
};

/// Panels side by side, with one legend.
struct Chart {
  std::string title;
  std::vector<Panel> panels;
  bool same_axes = false;

  [[nodiscard]] std::string svg() const;
};

/// Users' text for SVG or HTML.
std::string escape_markup(std::string_view text);

}  // namespace fastlogit
