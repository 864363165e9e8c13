#include "backend/upload.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/finite.h"
#include "core/threads.h"

namespace fastlogit::gpu {
namespace {

/// Copies values, and notes whether any is NaN or infinite: x - x is +0 for all the others.
template <class T>
class CheckedCopy {
 public:
  void operator()(const T* from, Index count, T* to, Index to_step) {
    Bits bits = 0;
    for (Index i = 0; i < count; ++i) {
      const T value = from[i];
      to[i * to_step] = value;
      bits |= std::bit_cast<Bits>(value - value);  // NOLINT(misc-redundant-expression)
    }
    finite_ = finite_ && bits == 0;
  }
  [[nodiscard]] bool finite() const { return finite_; }

 private:
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  bool finite_ = true;
};

/// Returns whether all the values are finite.
template <class T>
bool stage_rows(const MatrixView& x, Index first, Index count, Index pitch, T* to) {
  const T* from = static_cast<const T*>(x.data) + x.offset(first, 0);
  CheckedCopy<T> copy;
  if (pitch > x.columns) std::fill_n(to, count * pitch, T{0});
  if (x.layout == Layout::column_major) {
    for (Index j = 0; j < x.columns; ++j) copy(from + j * x.stride, count, to + j, pitch);
  } else if (x.stride == pitch && x.columns == pitch) {
    copy(from, count * pitch, to, 1);
  } else {
    for (Index i = 0; i < count; ++i) copy(from + i * x.stride, x.columns, to + i * pitch, 1);
  }
  return copy.finite();
}

template <class T>
void queue_matrix(const MatrixView& x, Index pitch, T* device, Workspace& work, Index first_row) {
  const Index row_bytes = pitch * Index{sizeof(T)};
  const Index buffer_rows = std::clamp<Index>(
      work.options.tuning.staging_bytes.value_or(kStagingBytes) / row_bytes, 1, x.rows);
  // A task's output stays in L2 while it is transposed, and takes whole cache lines of a column.
  const Index task_rows = std::max<Index>((128 << 10) / row_bytes, 16);
  for (Index first = 0; first < x.rows; first += buffer_rows) {
    const Index rows = std::min(buffer_rows, x.rows - first);
    StagingBuffer& staging = work.acquire_staging_buffer();
    T* buffer = reinterpret_cast<T*>(staging.memory.ensure(rows * row_bytes));
    parallel_for_rows(rows, task_rows, work.options.threads, [&](Index start, Index count) {
      if (!stage_rows(x, first + start, count, pitch, buffer + start * pitch))
        require_finite(x, first + start, count, first_row);
    });
    work.stream.upload(device + first * pitch, buffer, rows * pitch);
    staging.copied.record(work.stream);
  }
}

}  // namespace

template <class T>
void queue_upload(const Problem& problem, const Resident<T>& to, Workspace& work, Index first_row) {
  if (problem.x.gpu) {
    wait_for_owner();
    if (to.shape.borrowed == nullptr)
      pack_rows(problem.x, to.rows().pitch(), to.x.data(), work.stream);
  }
  for (const auto& [from, device] : {std::pair(problem.labels, to.labels.data()),
                                     std::pair(problem.row_weights, to.weights.data()),
                                     std::pair(problem.folds, to.folds.data())}) {
    if (from == nullptr) continue;
    queue_matrix(MatrixView::of(static_cast<const T*>(from), problem.x.rows, 1), 1, device, work,
                 first_row);
  }
  // The matrix goes last, so that both buffers are still being copied when this returns.
  if (!problem.x.gpu && !problem.x.is_sparse())
    queue_matrix(problem.x, to.rows().pitch(), to.x.data(), work, first_row);
}

template decltype(queue_upload<float>) queue_upload<float>;
template decltype(queue_upload<double>) queue_upload<double>;

}  // namespace fastlogit::gpu
