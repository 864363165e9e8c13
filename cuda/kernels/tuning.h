// Every launch shape. A team is the threads that share one row: a power of two, from a single
// thread (a warp then takes 32 rows) up to the whole block.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "core/arithmetic.h"

namespace fastlogit::gpu {

inline constexpr int kBlockThreads = 256;
inline constexpr int kWarpThreads = 32;
/// The widest load that one thread can make.
inline constexpr int kVectorBytes = 16;

/// What one thread of the single-pass kernel holds in registers at a time.
struct RegisterShape {
  int vectors_per_lane;
  int rows;
};

/// All but the narrowest keep 128 bytes a thread in flight, which is what hides memory latency. The
/// last is the most that fits in registers beside its weights and gradient.
inline constexpr std::array<RegisterShape, 4> kRegisterShapes = {{{1, 4}, {2, 4}, {4, 2}, {8, 1}}};
inline constexpr Index kWidestSinglePass = Index{kBlockThreads} * 8;  // In vectors.

/// A team adds this many rows at most in the data's precision, which bounds float32 rounding.
inline constexpr Index kMostRowsPerTeam = 128;

/// Blocks that a multiprocessor is given at least, while there are rows to go round.
inline constexpr int kBlocksPerMultiprocessor = 4;

/// Bytes in each of the two pinned buffers of an upload: enough to make a copy's latency small.
inline constexpr Index kStagingBytes = Index{16} << 20;

/// Rows that cuBLAS adds into a Gram matrix before the sum moves to float64.
inline constexpr Index kGramTileRows = 1 << 14;

/// Scratch memory for one tile of a many-model pass. It fits in what placement leaves free.
inline constexpr Index kGemmTileBytes = Index{96} << 20;

/// Rows that cuBLAS adds into a many-model gradient before the sum moves to float64. The chunks
/// also give it parallel work where features × models is small.
inline constexpr Index kGemmChunkRows = 1024;

/// The most blocks that share the sum of one model's errors.
inline constexpr Index kMostStripes = 128;

/// The most elements of a sparse column that one team adds.
inline constexpr Index kLongestPiece = 512;

/// The smallest team that covers a row of `vectors` vectors with `per_lane` to a thread.
inline int team_size(Index vectors, int per_lane = 4) {
  const Index lanes = std::min<Index>(divide_up(vectors, per_lane), kBlockThreads);
  return static_cast<int>(std::bit_ceil(static_cast<std::uint64_t>(lanes)));
}

/// Every lane of a team works out the row's sigmoid, so more vectors a lane mean less arithmetic a
/// byte. But a team of one would use only half of each 32-byte sector that a load fetches.
inline int vectors_per_lane(Index vectors) {
  if (vectors <= 2) return 1;
  if (vectors <= 4) return 2;
  return vectors <= Index{kBlockThreads} * 4 ? 4 : 8;
}

/// Rows in a tile of the cuBLAS path. The tile and its centred copy stay in L2 between the two
/// reads; the floor keeps the tiles' gradients far smaller than the matrix.
inline Index tile_rows(Index row_bytes, Index l2_bytes) {
  return std::max<Index>(l2_bytes / 4 / row_bytes, 256);
}

/// How a kernel deals rows out to blocks.
struct RowGrid {
  int lanes = 1;  ///< The size of a team.
  Index rows_per_block = 0;
  Index blocks = 0;

  /// A team takes `rows_at_once` rows a turn. Blocks come in whole waves, if there are enough rows.
  static RowGrid over(Index rows, int lanes, int multiprocessors, int rows_at_once = 1,
                      Index most_rows_per_team = kMostRowsPerTeam) {
    const Index teams = kBlockThreads / lanes;
    const Index wanted = round_up(divide_up(rows, teams * most_rows_per_team),
                                  Index{multiprocessors} * kBlocksPerMultiprocessor);
    const Index rows_per_block = round_up(divide_up(rows, wanted), teams * rows_at_once);
    return {lanes, rows_per_block, divide_up(rows, rows_per_block)};
  }
};

}  // namespace fastlogit::gpu
