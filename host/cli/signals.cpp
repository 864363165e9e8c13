#include "cli/signals.h"

#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>

#include "cli/commands.h"
#include "cli/console.h"

namespace fastlogit::cli {
namespace {

std::atomic<bool> deferred = false;
std::atomic<int> noted = 0;
std::atomic<double> noted_at = 0;
const Stopwatch kSinceStart;

/// A handler may not allocate, so its lines are made beforehand.
std::string signal_line;
std::string alarm_line;

[[noreturn]] void end_now(const std::string& line, int status) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, line.data(), line.size());
  _exit(status);
}

// `timeout` and launchers send a signal twice in quick succession, which is not impatience.
void on_signal(int number) {
  if (!deferred || (noted != 0 && kSinceStart.seconds() > noted_at + 1))
    end_now(signal_line, kSignalled + number);
  if (noted != 0) return;
  noted_at = kSinceStart.seconds();
  noted = number;
}

}  // namespace

void handle_signals() {
  signal_line = log_line("interrupted", "stopped by a signal; no file was changed");
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, on_signal);
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
}

void limit_reading_time(double seconds) {
  alarm_line =
      log_line("error", "--max-time ran out while the data was being read, so there is no model");
  std::signal(SIGALRM, [](int /*number*/) { end_now(alarm_line, kFailed); });
  // With a second's grace, a small file still gets its model.
  alarm(static_cast<unsigned>(std::min(std::ceil(seconds) + 1, 1e9)));
}

void defer_signals() {
  alarm(0);
  deferred = true;
  signal_line = log_line("interrupted", "stopped by a second signal");
}

int noted_signal() { return noted; }

}  // namespace fastlogit::cli
