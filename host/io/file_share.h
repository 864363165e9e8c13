// Which rows of which files each process of a cluster reads.
#pragma once

#include "io/table_file.h"

namespace fastlogit {

/// With as many files as processes, each takes a run of whole files. With fewer, each file is cut
/// among a run of processes. Either way, the rows come in the order of the ranks.
class FileShare {
 public:
  /// Every process opens the first file, which settles the columns. Of several files, those of no
  /// bytes are left out, with a note.
  FileShare(const Paths& paths, const FileOptions& options, const Cluster& cluster,
            Reading& reading);

  [[nodiscard]] bool one_file() const { return paths_.size() == 1; }

  /// Calls `read(file, number)` on each of this process's, cut to its share. `first` is one of them
  /// at most once, and the others are opened with `later` and `expected`.
  void for_each(const FileOptions& later, const Expectation& expected,
                const std::function<void(DataFile&, Index)>& read);

  DataFile first;

 private:
  Paths paths_;
  Shard rank_;
};

}  // namespace fastlogit
