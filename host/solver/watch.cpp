#include "solver/watch.h"

namespace fastlogit {

Watch::Kept::Kept(Watch& watch, const char* name, const Variables& variables) : watch_(watch) {
  if (const auto found = watch.given.extract(name)) {
    Archive archive(found.mapped());
    variables(archive);
    restored = true;
  }
  watch.kept_.emplace_back(name, variables);
}

void Watch::mark() {
  if (!save) return;
  const bool due = since_save_.seconds() >= wait_seconds_;
  if (!due && since_copy_.seconds() < 20 * copy_seconds_) return;

  const Stopwatch clock;
  copy_.clear();
  for (const auto& [name, variables] : kept_) {
    Archive archive;
    variables(archive);
    copy_[name] = archive.written();
  }
  copy_seconds_ = clock.seconds();
  since_copy_ = {};
  if (due) flush();
}

void Watch::flush() {
  if (copy_.empty()) return;
  const Stopwatch clock;
  save(copy_);
  wait_seconds_ = save_seconds.value_or(std::max(1.0, 50 * clock.seconds()));
  since_save_ = {};
}

}  // namespace fastlogit
