#include "engine/bad_values.h"

#include <cmath>
#include <format>
#include <ranges>

#include "core/arithmetic.h"
#include "core/finite.h"
#include "core/names.h"
#include "core/text.h"
#include "core/threads.h"
#include "engine/hardware.h"

namespace fastlogit {

void require_finite(const Dataset& data) {
  if (data.x.gpu) return require_finite(on_host(data));
  data.cluster.run([&] {
    naming_bad_values(data, [&] {
      parallel_for_rows(data.x.rows, 1 << 12, default_threads(),
                        [&](Index first, Index count) { require_finite(data.x, first, count); });
    });
  });
}

void require_usable_columns(const Dataset& data, std::span<const ColumnSummary> columns,
                            double max_c) {
  const double limit = get_max_magnitude(data.x.precision);
  // A column's weight grows as 1 / magnitude, unless a penalty bounds it by C · objective.
  const bool weights_are_bounded = max_c <= limit;
  for (const auto& [j, column] : std::views::enumerate(columns)) {
    if (!std::isfinite(column.mean)) require_finite(data);
    const double magnitude = column.largest_magnitude();
    const bool too_large = !(magnitude <= limit);
    if (!too_large && (weights_are_bounded || magnitude == 0 || magnitude >= 1 / limit)) continue;
    throw InputError(std::format(
        "{}: the values of {} reach {:g}, which is too {} to fit; in {} a column's largest must be "
        "{} {:g}, so rescale it{}",
        data.source, quote(data.features[j]), magnitude, too_large ? "large" : "small",
        name_of(data.x.precision), too_large ? "at most" : "at least",
        too_large ? limit : 1 / limit, too_large ? "" : " or add a penalty, such as -C 1"));
  }
}

}  // namespace fastlogit
