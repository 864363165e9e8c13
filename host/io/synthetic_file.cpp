#include <utility>

#include "core/arithmetic.h"
#include "core/buffer.h"
#include "core/number_text.h"
#include "core/pipeline.h"
#include "core/threads.h"
#include "fastlogit/error.h"
#include "io/npy.h"
#include "io/output_file.h"
#include "table/columns.h"
#include "table/synthetic_plan.h"

namespace fastlogit {
namespace {

template <class T>
void append_csv(const T* values, Index count, std::string& text) {
  for (Index j = 0; j < count; ++j) {
    append_number(values[j], text);
    text += j + 1 < count ? ',' : '\n';
  }
}

std::string csv_header(Index features, bool with_label) {
  std::string header;
  for (const std::string& name : Header::unnamed(features).names) header += name + ',';
  if (with_label) return header + "label\n";
  header.back() = '\n';
  return header;
}

/// Has `make_run(first, count, bytes)` fill a buffer with runs of rows, and runs the steps that it
/// returns.
template <class MakeRun>
void for_each_run(Index rows, Index run_rows, int threads, const MakeRun& make_run) {
  struct alignas(kCacheLine) Run {
    std::string bytes;
  };
  std::vector<Run> runs(threads);
  Index next = 0;
  run_pipeline(threads, [&](int worker) -> Work {
    const Index first = std::exchange(next, std::min(next + run_rows, rows));
    if (first == next) return {};
    return [&, first, count = next - first, worker] {
      runs[worker].bytes.clear();
      return make_run(first, count, runs[worker].bytes);
    };
  });
}

template <class T>
void write_sparse_rows(const SyntheticPlan& plan, Index nonzeros, OutputFile& file, int threads) {
  for_each_run(plan.rows(), divide_up(1 << 16, nonzeros), threads,
               [&](Index first, Index count, std::string& text) -> Step {
                 std::vector<T> values(nonzeros);
                 std::vector<std::int32_t> indices(nonzeros);
                 for (Index i = first; i < first + count; ++i) {
                   append_number(
                       plan.make_sparse_row(plan.first_row() + i, values.data(), indices.data()),
                       text);
                   for (Index at = 0; at < nonzeros; ++at) {
                     append_number(indices[at] + 1, text += ' ');
                     append_number(values[at], text += ':');
                   }
                   text += '\n';
                 }
                 return [&] { file.write(text); };
               });
}

template <class T>
void write_rows(const SyntheticPlan& plan, Index features, bool binary, OutputFile& file,
                OutputFile* label_file, int threads) {
  const Index width = features + (label_file == nullptr ? 1 : 0);
  file.write(binary ? npy_header(precision_of<T>, {plan.rows(), width})
                    : csv_header(features, label_file == nullptr));
  if (label_file != nullptr) label_file->write(npy_header(precision_of<T>, {plan.rows()}));

  const auto make_run = [&](Index first, Index count, std::string& bytes) -> Step {
    std::vector<T> row(features + 1);
    std::vector<T> labels(count);
    for (Index i = 0; i < count; ++i) {
      labels[i] = row[features] = make_row(plan.recipe(), plan.first_row() + first + i, row.data());
      if (binary) {
        bytes.append(reinterpret_cast<const char*>(row.data()), width * sizeof(T));
      } else {
        append_csv(row.data(), width, bytes);
      }
    }
    return [&, labels = std::move(labels)] {
      file.write(bytes);
      if (label_file == nullptr) return;
      label_file->write({reinterpret_cast<const char*>(labels.data()), labels.size() * sizeof(T)});
    };
  };
  for_each_run(plan.rows(), divide_up(1 << 17, width), threads, make_run);
}

}  // namespace

void generate_file(const SyntheticOptions& options, const std::string& path,
                   const std::optional<std::string>& label_path, Shard shard,
                   std::optional<int> threads) {
  const SyntheticPlan plan(options, shard);
  if (options.nonzeros > 0 && (label_path || path.ends_with(".npy"))) {
    throw InputError("sparse data is written as LIBSVM text, with its labels, and not as .npy");
  }
  check_outputs({path, label_path});
  OutputFile file(path);
  std::optional<OutputFile> label_file;
  if (label_path) label_file.emplace(*label_path);
  with_type(options.precision, [&]<class T>(T /*zero*/) {
    if (options.nonzeros > 0)
      return write_sparse_rows<T>(plan, options.nonzeros, file, thread_count(threads));
    write_rows<T>(plan, options.features, path.ends_with(".npy"), file,
                  label_file ? &*label_file : nullptr, thread_count(threads));
  });
  file.commit();
  if (label_file) label_file->commit();
}

}  // namespace fastlogit
