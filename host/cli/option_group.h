// Declares options under one heading of --help.
#pragma once

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <string>

#include "core/names.h"
#include "core/text.h"
#include "fastlogit/error.h"
#include "table/cells.h"

namespace fastlogit::cli {

/// CLI11's own conversion reads 010 as 8, and refuses 1e6 as a count.
template <class T>
T number_from(const std::string& option, const std::string& text) {
  const std::optional<double> number = parse_number(text);
  if constexpr (std::is_floating_point_v<T>) {
    if (number && !std::isnan(*number)) return *number;
    throw InputError(option + " " + quote(text) + ": must be a number");
  } else {
    T whole{};
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
    if (error == std::errc() && stop == text.data() + text.size()) return whole;
    const double most = std::min(static_cast<double>(std::numeric_limits<T>::max()), 0x1p53);
    if (number && *number >= 0 && *number <= most && *number == std::floor(*number)) {
      return static_cast<T>(*number);
    }
    throw InputError(option + " " + quote(text) + ": must be a whole number from 0 to " +
                     std::to_string(std::numeric_limits<T>::max()));
  }
}

/// Such as 512M or 1.5GiB. Each letter is a power of 1,024, as it is to Slurm and Docker.
inline Index bytes_from(const std::string& option, const std::string& text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789.e"), text.size());
  std::string unit =
      lower_case(text.substr(std::min(text.find_first_not_of(' ', end), text.size())));
  if (unit.ends_with('b')) unit.resize(unit.size() - (unit.size() == 3 && unit[1] == 'i' ? 2 : 1));
  const std::size_t power = unit.empty() ? 0 : std::string_view("?kmgt").find(unit);
  const double bytes = parse_number(text.substr(0, end)).value_or(0) * std::pow(1024.0, power);
  if (unit.size() <= 1 && bytes >= 1024 && bytes < 1e18) return static_cast<Index>(bytes);
  throw InputError(option + " " + quote(text) +
                   ": must be a size of at least 1K, such as 512M or 4G");
}

class OptionGroup {
 public:
  OptionGroup(CLI::App& app, const char* heading) : app_(app), heading_(heading) {}

  CLI::Option* call(const char* name, const std::string& value_name, const char* help,
                    const std::function<void(const std::string&)>& take) {
    return app_.add_option_function<std::string>(name, take, help)
        ->type_name(value_name)
        ->group(heading_);
  }

  /// Calls `take` on each item of a list with commas.
  CLI::Option* each(const char* name, const std::string& value_name, const char* help,
                    const std::function<void(const std::string&)>& take) {
    return call(name, value_name, help, [take](const std::string& items) {
      for (const std::string& item : CLI::detail::split(items, ',')) take(item);
    });
  }

  CLI::Option* on(const char* name, const char* help, const std::function<void()>& act) {
    return app_.add_flag_callback(name, act, help)->group(heading_);
  }

  void flag(const char* name, bool& target, const char* help) {
    on(name, help, [&target] { target = true; });
  }

  template <class Target>
  CLI::Option* text(const char* name, Target& target, const char* value_name, const char* help) {
    return call(name, value_name, help, [&target](const std::string& value) { target = value; });
  }

  /// Takes every argument up to the next option. A positional one is required.
  CLI::Option* files(const char* name, std::vector<std::string>& target, const char* help) {
    return app_.add_option(name, target, help)
        ->type_name("FILE")
        ->required(name[0] != '-')
        ->group(heading_);
  }

  void list(const char* name, std::vector<std::string>& target, const char* help) {
    app_.add_option(name, target, help)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("A,B")
        ->group(heading_);
  }

  template <class Target>
  CLI::Option* number(const char* name, Target& target, const char* help) {
    using T = decltype(std::optional(target))::value_type;
    return call(
        name, std::is_floating_point_v<T> ? "NUMBER" : "N", help,
        [&target, name](const std::string& value) { target = number_from<T>(name, value); });
  }

  template <class Target, class Value>
  void choice(const char* name, Target& target, const Names<Value>& names, const char* help) {
    std::string all;
    for (const auto& named : names) all += (all.empty() ? "" : "|") + named.first;
    call(name, all, help, [&target, name, names, all](const std::string& value) {
      const auto found = names.find(value);
      if (found == names.end()) {
        throw InputError(std::string(name) + " " + quote(value) + ": must be one of " + all);
      }
      target = found->second;
    });
  }

 private:
  CLI::App& app_;
  const char* heading_;
};

}  // namespace fastlogit::cli
