// The limits on input, which docs/files.md states.
#pragma once

#include "fastlogit/matrix.h"

namespace fastlogit {

inline constexpr Index kLongestField = Index{8} << 20;
inline constexpr Index kLongestRecord = Index{64} << 20;
inline constexpr Index kMostTextColumns = Index{1} << 20;
inline constexpr Index kMostNpyColumns = Index{1} << 24;
/// Of one column. Float32 holds every level's number exactly.
inline constexpr Index kMostLevels = Index{1} << 22;
inline constexpr Index kMostClasses = 10000;
/// Sparse matrices keep their columns' numbers in 32 bits.
inline constexpr Index kLargestIndex = (Index{1} << 31) - 2;
inline constexpr int kDeepestJson = 16;
/// A compressed file may give this many bytes, and `kMostExpansion` more for each of its own.
inline constexpr Index kFreeExpansion = Index{128} << 20;
inline constexpr Index kMostExpansion = 500;

}  // namespace fastlogit
