#include "io/libsvm_data.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/archive.h"
#include "core/threads.h"
#include "io/libsvm.h"
#include "table/model_check.h"
#include "table/staging.h"
#include "table/unite.h"

namespace fastlogit {
namespace {

/// Every index from the base up is a feature. But hashed indices can be few and far apart, and then
/// only those in use are, so that memory follows the file's size.
std::vector<Index> choose_indices(const MatrixView& x, Index base, const Cluster& cluster) {
  std::vector<Index> indices;
  if (x.columns <= std::max<Index>(1 << 20, cluster.sum(x.elements()))) {
    indices.resize(x.columns - base);
    std::ranges::iota(indices, base);
    return indices;
  }
  std::vector<std::int32_t> used(x.indices, x.indices + x.elements());
  const auto distinct = [](std::vector<std::int32_t> all) {
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  };
  used = distinct(gather_lists(cluster, distinct(std::move(used))));
  return {used.begin(), used.end()};
}

/// Finds an index among rising ones, or gives -1.
class ColumnOfIndex {
 public:
  explicit ColumnOfIndex(const std::vector<Index>& indices)
      : indices_(indices), gaps_(indices.back() - indices[0] + 1 != std::ssize(indices)) {}

  Index operator()(Index index) const {
    if (index < indices_[0] || index > indices_.back()) return -1;
    if (!gaps_) return index - indices_[0];
    const auto found = std::ranges::lower_bound(indices_, index);
    return *found == index ? found - indices_.begin() : -1;
  }

 private:
  const std::vector<Index>& indices_;
  bool gaps_;
};

Origin origin_of(const DataFile& file) {
  return {.file = file.name, .mark = DecimalMark::point, .slots = {0}};
}

}  // namespace

void read_libsvm_training(FileShare& files, const LabelRules& rules, const FileOptions& options,
                          const Cluster& cluster, Dataset& data) {
  const Dataset* stored = files.first.stored();
  const int threads = thread_count(options.threads);
  const Precision precision =
      options.precision.value_or(stored != nullptr ? stored->x.precision : Precision::float64);
  const Header header = Header::unnamed(1);
  Staging staging(header, {.label = 0}, {}, rules, precision);
  staging.plan.advice = "";
  const auto rows = std::make_shared<MatrixBuilder>(precision);
  rows->append(SparseBlock{.row_starts = {0}}.view());
  Index base =
      options.index_base.value_or(stored != nullptr ? stored->table.index_base.value_or(1) : 1);
  const auto append = [&](SparseBlock& block) {
    if (block.zero_row && options.index_base == 1) {
      throw block.labels.place(*block.zero_row).error("there is an index 0, and --index-base is 1");
    }
    if (block.zero_row) base = 0;
    staging.append(block.labels);
    rows->append(block.view());
  };
  FileOptions later = options;
  later.format = FileFormat::libsvm;
  files.for_each(later, {}, [&](DataFile& file, Index number) {
    staging.start_file(std::make_shared<Origin>(origin_of(file)), number);
    data.reading.unlabelled_rows +=
        file.libsvm->scan(*staging.origins.back(), staging.plan, true, threads,
                          [&](SparseBlock& block) -> Step { return [&] { append(block); }; });
  });
  unite(staging, cluster);
  data.reading.unlabelled_rows = cluster.sum(data.reading.unlabelled_rows);
  data.x = rows->view();
  data.x.columns =
      static_cast<Index>(cluster.combined(Combine::maximum, static_cast<double>(data.x.columns)));
  if (cluster.any(base == 0)) base = 0;
  if (data.x.columns == 0)
    throw InputError(data.source + ": no line has both a label and a feature");

  const std::vector<Index> indices = choose_indices(data.x, base, cluster);
  const ColumnOfIndex column_of(indices);
  parallel_for_rows(data.x.elements(), 1 << 18, threads, [&](Index start, Index count) {
    for (std::int32_t& index : std::span(rows->indices() + start, count)) {
      index = static_cast<std::int32_t>(column_of(index));
    }
  });
  data.x.columns = std::ssize(indices);
  data.storage.push_back(rows);
  data.features.reserve(indices.size());
  for (const Index index : indices) data.features.push_back(std::to_string(index));
  data.table = {.columns = data.x.columns, .index_base = base};
  data.label = "the first field";
  data.share(cluster);
  staging.set_labels(data);
}

Index read_libsvm_batches(DataFile& file, const Model& model, const FileOptions& options,
                          const LabelMatcher* matcher,
                          const std::function<Step(const std::shared_ptr<Batch>&)>& work) {
  const std::vector<Index> indices = libsvm_indices(model);
  const ColumnOfIndex column_of(indices);
  const Index trained_base = model.table.index_base.value_or(1);
  const Index base = options.index_base.value_or(trained_base);
  ReadingPlan plan(1);
  plan.kinds[0] = matcher == nullptr ? CellKind::skipped : matcher->kind();
  const Origin origin = origin_of(file);
  Index unseen = 0;
  file.libsvm->scan(
      origin, plan, false, thread_count(options.threads), [&](SparseBlock& block) -> Step {
        if (block.zero_row && base == 1) {
          throw block.labels.place(*block.zero_row)
              .error(
                  "there is an index 0, and the training file counted from 1; if this one "
                  "counts from 0, "
                  "say --index-base 0, and if both do, train with that option");
        }
        if (block.labels.rows() == 0) return [] {};
        const Index dropped =
            block.renumber([&](Index index) { return column_of(index - base + trained_base); });
        const auto batch = std::make_shared<Batch>();
        batch->data.x = block.view();
        batch->data.x.columns = std::ssize(indices);
        batch->data.place = [&](Index row) { return block.labels.place(row).text(); };
        if (matcher != nullptr) LabelMatcher::attach(matcher->match(block.labels, 0), {}, *batch);
        return [&unseen, dropped, step = work(batch)] {
          unseen += dropped;
          step();
        };
      });
  return unseen;
}

}  // namespace fastlogit
