#include "table/columns.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <numeric>
#include <ranges>
#include <unordered_map>

#include "core/text.h"
#include "fastlogit/error.h"

namespace fastlogit {
namespace {

class ColumnFinder {
 public:
  explicit ColumnFinder(const Header& header) : header_(header) {
    for (Index j = 0; j < header.size(); ++j) {
      exact_.emplace(header.names[j], j);
      any_case_.emplace(lower_case(header.names[j]), j);
    }
  }

  /// By its exact name, or failing that in any letter case.
  [[nodiscard]] std::optional<Index> by_name(const std::string& name) const {
    const bool exact = exact_.contains(name);
    const auto [first, last] =
        exact ? exact_.equal_range(name) : any_case_.equal_range(lower_case(name));
    if (first == last) return std::nullopt;
    if (std::next(first) != last) {
      throw InputError(std::format("more than one column is named {}; rename one", quote(name)));
    }
    return first->second;
  }

  [[nodiscard]] Index by_name_or_number(const std::string& column, const char* option) const {
    if (const auto named = by_name(column)) return *named;
    Index number = 0;
    const char* end = column.data() + column.size();
    if (std::from_chars(column.data(), end, number).ptr == end && number >= 1 &&
        number <= header_.size()) {
      return number - 1;
    }
    throw InputError(std::format("{} {}: there is no such column; give a number from 1 to {}{}",
                                 option, quote(column), header_.size(),
                                 header_.named ? " or one of " + quote_list(header_.names) : ""));
  }

 private:
  const Header& header_;
  std::unordered_multimap<std::string, Index> exact_;
  std::unordered_multimap<std::string, Index> any_case_;
};

template <class NameOf>
std::vector<Index> match_by_name(const Header& header, Index count, const NameOf& name_of,
                                 const char* whose) {
  const ColumnFinder finder(header);
  std::vector<Index> columns;
  std::vector<bool> taken(header.size());
  for (Index k = 0; k < count; ++k) {
    const auto column = finder.by_name(name_of(k));
    if (!column || taken[*column]) {
      throw InputError(std::format("{} a column named {}, and this file has {}", whose,
                                   quote(name_of(k)), quote_list(header.names)));
    }
    taken[*column] = true;
    columns.push_back(*column);
  }
  return columns;
}

}  // namespace

std::vector<Index> Selection::slots() const {
  std::vector<Index> all = inputs;
  if (label) all.push_back(*label);
  if (weights) all.push_back(*weights);
  return all;
}

std::vector<Index> find_columns(const Header& header, const std::vector<std::string>& columns,
                                const char* option) {
  if (columns.empty()) return {};
  const ColumnFinder finder(header);
  return {std::from_range, columns | std::views::transform([&](const std::string& column) {
                             return finder.by_name_or_number(column, option);
                           })};
}

Selection choose_columns(const Header& header, const ColumnOptions& options) {
  Selection chosen{.categorical = std::vector<bool>(header.size()),
                   .listed = !options.features.empty()};
  std::vector<bool> taken(header.size());
  const auto take = [&](Index column, const char* option) {
    if (taken[column]) {
      throw InputError(
          std::format("{} {}: that column is the label or the weights, or is listed twice", option,
                      quote(header.names[column])));
    }
    taken[column] = true;
    return column;
  };
  if (options.weights)
    chosen.weights = take(find_columns(header, {*options.weights}, "--weights")[0], "");
  const auto& roles = header.roles;
  if (roles && roles->weights && !options.weights) chosen.weights = take(*roles->weights, "");
  if (options.label) {
    chosen.label = take(find_columns(header, {*options.label}, "--label")[0], "--label");
  } else if (!options.label_file) {
    Index last = header.size() - 1;
    while (last > 0 && (taken[last] || header.unreadable.contains(last))) --last;
    chosen.label = take(roles ? roles->label : last, "--label");
  }
  for (const Index j : find_columns(header, options.categorical, "--categorical")) {
    chosen.categorical[j] = true;
  }
  for (const Index j : roles ? roles->categories : std::vector<Index>())
    chosen.categorical[j] = true;
  for (const Index j : find_columns(header, options.features, "--features")) {
    chosen.inputs.push_back(take(j, "--features"));
  }
  for (const Index j : find_columns(header, options.ignore, "--ignore")) {
    if (j == chosen.label && !options.label) {
      throw InputError(std::format("--ignore {}: that column is the label; --label names another",
                                   quote(header.names[j])));
    }
    taken[j] = true;
  }
  const std::vector candidates(std::from_range,
                               std::views::iota(Index{0}, roles ? 0 : header.size()));
  for (const Index j : roles ? roles->inputs : candidates) {
    if (taken[j] || chosen.listed) continue;
    if (j == 0 && header.indexed && !chosen.categorical[0]) {
      chosen.left_out.push_back({header.names[j], "an index with no name"});
    } else if (const auto why = header.unreadable.find(j); why != header.unreadable.end()) {
      chosen.left_out.push_back({header.names[j], why->second});
    } else {
      chosen.inputs.push_back(j);
    }
  }
  if (chosen.inputs.empty()) {
    throw InputError(header.size() == 1
                         ? "the table has one column; --separator names the separator"
                         : "no column is left to be a feature");
  }
  // Prediction finds inputs by name, so each name must stand for one column.
  if (header.named) match_columns(header, header, chosen.inputs);
  return chosen;
}

std::vector<Index> match_columns(const Header& header, const Header& first,
                                 const std::vector<Index>& columns) {
  if (header.named && first.named) {
    return match_by_name(
        header, std::ssize(columns), [&](Index k) { return first.names[columns[k]]; },
        "the first file has");
  }
  if (header.size() != first.size()) {
    throw InputError(
        std::format("this file has {} columns, and the first has {}", header.size(), first.size()));
  }
  return columns;
}

Index find_label(const Header& header, const TableShape& trained,
                 const std::optional<std::string>& column) {
  if (column) return find_columns(header, {*column}, "--label")[0];
  const Index skipped = header.indexed ? 1 : 0;
  if (header.named && trained.label_name) {
    if (const auto found = ColumnFinder(header).by_name(*trained.label_name)) return *found;
  } else if (trained.label_column && header.size() - skipped == trained.columns) {
    return *trained.label_column + skipped;
  }
  if (header.roles) return header.roles->label;
  throw InputError(
      std::format("the label{} is not in this file; --label or --label-file says where it is",
                  trained.label_name ? " " + quote(*trained.label_name) : ""));
}

std::vector<Index> match_columns(const Header& header, const TableShape& trained,
                                 const std::vector<InputColumn>& inputs) {
  if (header.named && trained.named) {
    return match_by_name(
        header, std::ssize(inputs), [&](Index k) { return inputs[k].name; }, "the model needs");
  }
  // An index that the training file did not have would shift every position.
  const Index skipped = header.indexed ? 1 : 0;
  const bool extra_label = header.roles && header.roles->label_added && !trained.label_column;
  const Index width = header.size() - skipped - (extra_label ? 1 : 0);
  std::vector columns(std::from_range, inputs | std::views::transform(&InputColumn::position));
  if (trained.label_column && width == trained.columns - 1) {
    for (Index& column : columns) column -= column > *trained.label_column ? 1 : 0;
  } else if (width == std::ssize(columns) && width != trained.columns) {
    std::ranges::iota(columns, 0);
  } else if (width != trained.columns) {
    throw InputError(std::format(
        "the file has {} columns, and without names to match it must have the {} of the training "
        "file, those without the label, or just the {} that the model uses",
        width, trained.columns, columns.size()));
  }
  for (Index& column : columns) column += skipped;
  return columns;
}

}  // namespace fastlogit
