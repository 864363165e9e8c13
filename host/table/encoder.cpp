#include "table/encoder.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/arithmetic.h"
#include "core/budget.h"
#include "core/threads.h"
#include "fastlogit/error.h"
#include "table/limits.h"

namespace fastlogit {
namespace {

Index width_of(const std::vector<InputColumn>& inputs) {
  Index width = 0;
  for (const InputColumn& input : inputs) width += input.features();
  return width;
}

/// An EncodedColumn, ready for the loop over rows. A feature of -1 is none.
struct Rule {
  Index slot;
  const int* level_of_code;  // Null for numbers.
  int first_level;
  int feature;
  int missing_feature;
  double mean;
};

template <class T>
class Encoder {
 public:
  Encoder(const MatrixView& cells, const std::vector<EncodedColumn>& columns, int threads)
      : cells_(cells), threads_(threads) {
    static constexpr int kNoCodes = -1;
    for (const EncodedColumn& column : columns) {
      const InputColumn& input = *column.input;
      const Index first = std::exchange(width_, width_ + input.features());
      if (width_ > kLargestIndex) throw InputError("the columns make more than 2^31 features");
      const int* levels = column.level_of_code.empty() ? &kNoCodes : column.level_of_code.data();
      rules_.push_back({column.slot, input.is_category() ? levels : nullptr, input.baseline ? 1 : 0,
                        static_cast<int>(first),
                        input.marks_missing ? static_cast<int>(width_ - 1) : -1,
                        input.mean.value_or(0)});
    }
  }

  void dense(const std::function<void(Index, Index)>& done, Dataset& data) const {
    T* x = own<T>(cells_.rows * width_, data);
    for_each_run(done, [&](Index i) {
      T* row = x + i * width_;
      std::fill_n(row, width_, 0);
      for_each_feature(i, [row](int feature, T value) { row[feature] = value; });
    });
    data.x = MatrixView::of(x, cells_.rows, width_);
  }

  void sparse(const std::function<void(Index, Index)>& done, Dataset& data) const {
    auto* starts = own<Index>(cells_.rows + 1, data);
    starts[0] = 0;
    for_each_run({}, [&](Index i) {
      Index count = 0;
      for_each_feature(i, [&](int /*feature*/, T value) { count += value != 0 ? 1 : 0; });
      starts[i + 1] = count;
    });
    std::partial_sum(starts, starts + cells_.rows + 1, starts);
    T* values = own<T>(starts[cells_.rows], data);
    auto* indices = own<std::int32_t>(starts[cells_.rows], data);
    for_each_run(done, [&](Index i) {
      Index at = starts[i];
      for_each_feature(i, [&](int feature, T value) {
        if (value == 0) return;
        indices[at] = feature;
        values[at++] = value;
      });
    });
    data.x = MatrixView::sparse(values, indices, starts, cells_.rows, width_);
  }

 private:
  template <class Element>
  static Element* own(Index count, Dataset& data) {
    const auto array = data_array<Element>(count);
    data.storage.push_back(array);
    return array.get();
  }

  template <class Body>
  void for_each_run(const std::function<void(Index, Index)>& done, const Body& body) const {
    parallel_for_rows(cells_.rows, divide_up(1 << 18, cells_.stride), threads_,
                      [&](Index first, Index count) {
                        for (Index i = first; i < first + count; ++i) body(i);
                        if (done) done(first, count);
                      });
  }

  template <class Emit>
  void for_each_feature(Index row, const Emit& emit) const {
    const T* cells = static_cast<const T*>(cells_.data) + row * cells_.stride;
    for (const Rule& rule : rules_) {
      const T cell = cells[rule.slot];
      if (std::isnan(cell)) {
        if (rule.level_of_code == nullptr) emit(rule.feature, static_cast<T>(rule.mean));
        if (rule.missing_feature >= 0) emit(rule.missing_feature, 1);
      } else if (rule.level_of_code == nullptr) {
        emit(rule.feature, cell);
      } else if (const int level = rule.level_of_code[static_cast<int>(cell)] - rule.first_level;
                 level >= 0) {
        emit(rule.feature + level, 1);
      }
    }
  }

  MatrixView cells_;
  int threads_;
  std::vector<Rule> rules_;
  Index width_ = 0;
};

}  // namespace

std::vector<std::string> feature_names(const std::vector<InputColumn>& inputs) {
  std::vector<std::string> names;
  names.reserve(width_of(inputs));
  for (const InputColumn& input : inputs) {
    if (!input.is_category()) names.push_back(input.name);
    for (std::size_t k = input.baseline ? 1 : 0; k < input.levels.size(); ++k) {
      names.push_back(input.name + '=' + input.levels[k]);
    }
    if (input.marks_missing) names.push_back(input.name + "=(missing)");
  }
  return names;
}

std::vector<InputColumn> inputs_of(const Model& model) {
  if (!model.table.inputs.empty()) return model.table.inputs;
  std::vector<InputColumn> inputs;
  inputs.reserve(model.features.size());
  for (const std::string& name : model.features) inputs.push_back({name, std::ssize(inputs)});
  return inputs;
}

bool is_mostly_zero(const std::vector<InputColumn>& inputs) {
  // A sparse element takes half as much memory again, and about three times as long.
  return width_of(inputs) > 4 * std::ssize(inputs);
}

void encode(const MatrixView& cells, const std::vector<EncodedColumn>& columns, bool sparse,
            int threads, const std::function<void(Index, Index)>& done, Dataset& data) {
  with_type(cells.precision, [&]<class T>(T /*zero*/) {
    const Encoder<T> encoder(cells, columns, threads);
    sparse ? encoder.sparse(done, data) : encoder.dense(done, data);
  });
}

}  // namespace fastlogit
