#include "cli/console.h"

#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <format>

#include "core/text.h"
#include "io/output_file.h"

namespace fastlogit::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1B[K";

LogFormat chosen_format = LogFormat::text;

/// A log that cannot be written does not stop the run.
void put(std::string_view text) {
  if (chosen_format != LogFormat::none) std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace

void set_log_format(LogFormat format) { chosen_format = format; }

LogFormat log_format() { return chosen_format; }

void print(std::string_view text) { write_file("-", text); }

std::string log_line(std::string_view kind, std::string_view text) {
  if (chosen_format == LogFormat::json) return event_json(kind, {{"message", std::string(text)}});
  return std::format("fastlogit: {}: {}\n", kind, printable(text));
}

void say(std::string_view kind, std::string_view text) {
  if (chosen_format == LogFormat::json) return log_event(kind, {{"message", std::string(text)}});
  put(log_line(kind, text));
}

void log_event(std::string_view kind, const EventFields& fields) {
  if (chosen_format != LogFormat::json) return;
  EventFields timed = fields;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  timed.emplace_back("time", std::chrono::duration<double>(now).count());
  put(event_json(kind, timed));
}

ProgressLine::ProgressLine()
    : terminal_(chosen_format == LogFormat::text && isatty(STDERR_FILENO) == 1) {}

ProgressLine::~ProgressLine() {
  if (terminal_ && shown_) put(kEraseLine);
}

void ProgressLine::show(std::string_view text) {
  if (chosen_format == LogFormat::json) return say("progress", text);
  put(terminal_ ? std::format("{}{}", kEraseLine, text) : std::format("{}\n", text));
  shown_ = true;
  since_last_ = {};
}

void ProgressLine::show_if_due(const Progress& progress) {
  constexpr Index kFirstIterations = 30;  // All of a usual fit's.
  const bool json = chosen_format == LogFormat::json;
  if (since_last_.seconds() < (terminal_ ? 0.1 : 2) &&
      !(json && progress.iteration <= kFirstIterations))
    return;
  if (!json) return show(progress_text(progress));
  log_event("progress", {{"iteration", progress.iteration},
                         {"objective", progress.objective.value_or(NAN)},
                         {"gap", progress.gap.value_or(NAN)},
                         {"seconds", progress.seconds}});
  since_last_ = {};
}

}  // namespace fastlogit::cli
