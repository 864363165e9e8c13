// Results, notes, errors and progress.
#pragma once

#include <string_view>

#include "core/stopwatch.h"
#include "report/report.h"

namespace fastlogit::cli {

enum class LogFormat { text, json, none };

void set_log_format(LogFormat format);
LogFormat log_format();

/// To standard output. Throws MachineError if it cannot be written.
void print(std::string_view text);

/// "fastlogit: kind: text", or an event of that kind. It has no time, and ends its line.
std::string log_line(std::string_view kind, std::string_view text);

/// These go to standard error. The second is for JSON logs alone.
void say(std::string_view kind, std::string_view text);
void log_event(std::string_view kind, const EventFields& fields);

/// One line that is redrawn on a terminal, and a line now and then in a log. A short run shows
/// none as text.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(std::string_view text);
  void show_if_due(const Progress& progress);

 private:
  bool terminal_;
  bool shown_ = false;
  Stopwatch since_last_;
};

}  // namespace fastlogit::cli
