// SIGINT and SIGTERM end the program at once, with 128 plus their number, unless a fit has
// something to keep. Drafts have no names, so none is left behind.
#pragma once

namespace fastlogit::cli {

inline constexpr int kSignalled = 128;

/// Also makes a closed pipe, and a file past its size limit, errors like any other.
void handle_signals();

/// Ends the program with status 1 if `defer_signals` has not been called by then.
void limit_reading_time(double seconds);

/// From now on a signal is only noted. Another, over a second later, ends the program.
void defer_signals();

/// 0 if there has been none.
int noted_signal();

}  // namespace fastlogit::cli
