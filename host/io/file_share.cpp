#include "io/file_share.h"

#include <filesystem>
#include <ranges>

#include "core/text.h"

namespace fastlogit {

FileShare::FileShare(const Paths& paths, const FileOptions& options, const Cluster& cluster,
                     Reading& reading)
    : rank_(cluster.rank()) {
  std::error_code ignored;
  for (const std::string& path : paths) {
    if (!cluster.alone() && (path == "-" || std::filesystem::is_other(path, ignored)))
      throw InputError(name_of_files(path) + ": ranks cannot share a pipe; give files");
    if (paths.size() > 1 && path != "-" && std::filesystem::file_size(path, ignored) == 0) {
      reading.notes.push_back(printable(path) + ": the file is empty");
    } else {
      paths_.push_back(path);
    }
  }
  if (paths_.empty()) throw InputError(name_of_files(paths) + ": every file is empty");
  first = DataFile::open(paths_[0], options);
  cluster.require_same(paths_ | std::views::join_with('\n') | std::ranges::to<std::string>(),
                       "the files that they see");
}

void FileShare::for_each(const FileOptions& later, const Expectation& expected,
                         const std::function<void(DataFile&, Index)>& read) {
  const Index files = std::ssize(paths_);
  for (Index number = 0; number < files; ++number) {
    const Index first_rank = Shard{number, files}.first_of(rank_.count);
    const Index ranks = std::max<Index>(Shard{number, files}.end_of(rank_.count) - first_rank, 1);
    const Shard share{rank_.index - first_rank, ranks};
    if (share.index < 0 || share.index >= share.count) continue;

    DataFile opened = number == 0 ? DataFile() : DataFile::open(paths_[number], later, expected);
    DataFile& file = number == 0 ? first : opened;
    if (!file.table != !first.table) {
      throw InputError(file.name + (file.table
                                        ? ": this is a table, and the first file is LIBSVM text"
                                        : ": this is LIBSVM text, and the first file is a table"));
    }
    if (share.count > 1)
      file.table ? file.table->take_share(share) : file.libsvm->take_share(share);
    read(file, number);
  }
}

}  // namespace fastlogit
