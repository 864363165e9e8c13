#include "core/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <atomic>

#include "core/threads.h"

namespace fastlogit {
namespace {

template <class T>
std::uint64_t digest_of_values(const T* values, Index count, std::uint64_t seed) {
  // A seed would cost a long row as much as a short one's whole digest.
  const std::array<std::uint64_t, 2> both = {XXH3_64bits(values, count * sizeof(T)), seed};
  return XXH3_64bits(both.data(), sizeof both);
}

template <class T>
std::uint64_t digest_of_run(const Problem& run, Index first_row) {
  const MatrixView& x = run.x;
  const T* values = static_cast<const T*>(x.data);
  std::vector<T> copy(x.layout == Layout::column_major ? x.columns : 0);
  std::uint64_t sum = 0;
  for (Index i = 0; i < x.rows; ++i) {
    const std::array<T, 2> own = {static_cast<const T*>(run.labels)[i], run.weight_of<T>(i)};
    const std::uint64_t seed = digest_of_values(own.data(), 2, first_row + i);
    if (x.is_sparse()) {
      const Index start = x.row_starts[i];
      const Index count = x.row_starts[i + 1] - start;
      sum +=
          digest_of_values(values + start, count, digest_of_values(x.indices + start, count, seed));
      continue;
    }
    for (Index j = 0; j < std::ssize(copy); ++j) copy[j] = values[j * x.stride + i];
    sum += digest_of_values(copy.empty() ? values + i * x.stride : copy.data(), x.columns, seed);
  }
  return sum;
}

}  // namespace

std::uint64_t digest_of(std::string_view bytes, std::uint64_t seed) {
  return digest_of_values(bytes.data(), std::ssize(bytes), seed);
}

std::uint64_t digest_of(const Problem& problem, Index first_row, int threads) {
  std::atomic<std::uint64_t> sum = 0;
  parallel_for_rows(problem.x.rows, 4096, threads, [&](Index first, Index count) {
    sum += with_type(problem.x.precision, [&](auto zero) {
      return digest_of_run<decltype(zero)>(problem.slice(first, count), first_row + first);
    });
  });
  return sum;
}

}  // namespace fastlogit
