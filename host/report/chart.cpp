#include "report/chart.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "core/text.h"
#include "report/columns.h"
#include "report/scale.h"

namespace fastlogit {
namespace {

/// Okabe and Ito's colours, which colour-blind readers can tell apart, less the faint yellow.
constexpr std::array kColours = {"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                 "#56B4E9", "#E69F00", "#000000"};
/// A disc, a triangle, a square, a diamond and another triangle, from their centres.
constexpr std::array kShapes = {"m-3.4 0a3.4 3.4 0 1 0 6.8 0a3.4 3.4 0 1 0-6.8 0z",
                                "m0-4.4l4 7h-8z", "m-3-3h6v6h-6z",
                                "m0-4.2l4.2 4.2l-4.2 4.2l-4.2-4.2z", "m0 4.4l4-7h-8z"};
constexpr double kTop = 58;
constexpr double kWidth = 330;
constexpr double kHeight = 300;
constexpr double kLetter = 7;  // A generous width, at the font's size.
constexpr std::size_t kLongestLegend = 14;

std::string text_at(double x, double y, std::string_view text, const char* attributes = "") {
  return std::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes,
                     escape_markup(text));
}

double width_of(std::string_view text) {
  return kLetter * static_cast<double>(display_width(printable(text)));
}

class Drawing {
 public:
  explicit Drawing(const Chart& chart) : chart_(chart) {
    for (const Panel& panel : chart.panels) {
      for (const Series& series : panel.series) {
        if (!series.name.empty() && position_of(series) == legend_.size())
          legend_.push_back(&series);
      }
    }
  }

  std::string svg() {
    double left = 0;
    for (const Panel& panel : chart_.panels) left = draw_panel(panel, left);
    double right = left;
    for (std::size_t i = 0; i < std::min(legend_.size(), kLongestLegend); ++i) {
      const double y = kTop + 8 + 20 * static_cast<double>(i);
      const bool last = i + 1 == kLongestLegend && legend_.size() > kLongestLegend;
      const std::string name =
          last ? std::format("and {} more", legend_.size() - i) : shortened(legend_[i]->name, 40);
      const bool dots = legend_[i]->mark == Mark::dots;
      if (!last)
        draw_marks(*legend_[i], dots ? Points{{left + 13, y}} : Points{{left, y}, {left + 26, y}});
      body_ += text_at(left + 34, y + 4, name);
      right = std::max(right, left + 44 + width_of(name));
    }
    if (!chart_.title.empty())
      body_ += text_at(16, 22, shortened(chart_.title, 70), "font-size='14' font-weight='bold'");
    return std::format(
        "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='{0:.0f}' height='{1}' "
        "viewBox='0 {4} {0:.0f} {1}' "
        "font-family='sans-serif' font-size='12'>\n<title>{2}</title>\n<rect y='{4}' width='100%' "
        "height='100%' fill='white'/>\n{3}</svg>\n",
        right, kTop + kHeight + 68 - top(),
        escape_markup(chart_.title.empty() ? chart_.panels.at(0).title : chart_.title), body_,
        top());
  }

 private:
  using Points = std::vector<std::pair<double, double>>;

  [[nodiscard]] double top() const { return chart_.title.empty() ? 26 : 0; }

  [[nodiscard]] std::size_t position_of(const Series& series) const {
    const auto same = [&](const Series* other) { return other->name == series.name; };
    return std::ranges::find_if(legend_, same) - legend_.begin();
  }

  [[nodiscard]] Scale scale_of(const Panel& own, bool across) const {
    const Axis& axis = across ? own.x : own.y;
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (const Panel& panel : chart_.panels) {
      for (const Series& series : panel.series) {
        for (const auto& [x, y] : series.points) {
          const double value = across ? x : y;
          if ((!chart_.same_axes && &panel != &own) || !std::isfinite(value) ||
              (axis.logarithmic && value <= 0))
            continue;
          low = std::min(low, value);
          high = std::max(high, value);
        }
      }
    }
    return {axis, low, high};
  }

  /// Returns where the next one may start.
  double draw_panel(const Panel& panel, double start) {
    const Scale across = scale_of(panel, true);
    const Scale up = scale_of(panel, false);
    double labels = 0;
    for (const Scale::Tick& tick : up.ticks())
      labels = std::max(labels, width_of(shortened(tick.label, 30)));
    const double left = start + 36 + labels;
    const double bottom = kTop + kHeight;
    std::string grid;
    for (const auto& [value, label] : across.ticks()) {
      const double x = left + kWidth * across.share(value);
      grid += std::format("M{:.1f} {}v{}", x, kTop, kHeight);
      body_ += text_at(x, bottom + 17, label, "text-anchor='middle'");
    }
    for (const auto& [value, label] : up.ticks()) {
      const double y = bottom - kHeight * up.share(value);
      grid += std::format("M{:.1f} {:.1f}h{}", left, y, kWidth);
      body_ += text_at(left - 8, y + 4, shortened(label, 30), "text-anchor='end'");
    }
    body_ += std::format(
        "<path d='{}' stroke='#e4e4e4'/>\n<rect x='{:.1f}' y='{}' width='{}' height='{}' "
        "fill='none' stroke='#999'/>\n",
        grid, left, kTop, kWidth, kHeight);
    for (const Series& series : panel.series) {
      Points places;
      for (const auto& [x, y] : series.points) {
        places.emplace_back(left + kWidth * across.share(x), bottom - kHeight * up.share(y));
        if (!std::isfinite(places.back().first + places.back().second)) places.pop_back();
      }
      draw_marks(series, places);
    }
    body_ += text_at(left + kWidth / 2, kTop - 10, shortened(panel.title, 48),
                     "text-anchor='middle' font-weight='bold'");
    body_ += text_at(left + kWidth / 2, bottom + 38, shortened(panel.x.label, 46),
                     "text-anchor='middle'");
    body_ += text_at(-kTop - kHeight / 2, start + 20, shortened(panel.y.label, 42),
                     "text-anchor='middle' transform='rotate(-90)'");
    body_ += text_at(left + kWidth / 2, bottom + 58, panel.note,
                     "text-anchor='middle' font-size='11' fill='#555'");
    return left + kWidth + 28;
  }

  void draw_marks(const Series& series, const Points& places) {
    if (places.empty()) return;
    const int place = series.colour.value_or(static_cast<int>(position_of(series)));
    const char* colour = place < 0 ? "#444" : kColours[place % kColours.size()];
    std::string path;
    for (std::size_t i = 0; i < places.size() && series.mark != Mark::dots; ++i) {
      const bool lifts = i == 0 || (series.mark == Mark::spans && i % 2 == 0);
      path += std::format("{}{:.1f} {:.1f}", lifts ? 'M' : 'L', places[i].first, places[i].second);
    }
    if (series.mark == Mark::area) {
      body_ += std::format("<path d='{}z' fill='{}' fill-opacity='0.055'/>\n", path, colour);
    } else if (series.mark != Mark::dots) {
      body_ += std::format(
          "<path d='{}' fill='none' stroke='{}' stroke-width='{}' stroke-linejoin='round'{}/>\n",
          path, colour, place < 0 ? 1.3 : 2, series.dashed ? " stroke-dasharray='6 4'" : "");
    }
    if (series.mark != Mark::dots && series.mark != Mark::line_and_dots) return;
    body_ += std::format("<g fill='{}' fill-opacity='{}'>\n", colour,
                         places.size() > 200  ? 0.4
                         : places.size() > 30 ? 0.75
                                              : 1);
    for (const auto& [x, y] : places) {
      body_ += std::format("<path d='M{:.1f} {:.1f}{}'/>\n", x, y,
                           kShapes[std::max(place, 0) % kShapes.size()]);
    }
    body_ += "</g>\n";
  }

  const Chart& chart_;
  std::vector<const Series*> legend_;
  std::string body_;
};

}  // namespace

std::string Chart::svg() const { return Drawing(*this).svg(); }

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
    // XML has no way to write these two.
    if (escaped.ends_with("\xEF\xBF\xBE") || escaped.ends_with("\xEF\xBF\xBF"))
      escaped.back() = '\xBD';
  }
  return escaped;
}

}  // namespace fastlogit
