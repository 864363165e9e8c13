#pragma once

#include "table/staging.h"

namespace fastlogit {

/// Called once, after the last block. Each process's tallies and dictionaries become those that one
/// process would have had from all the rows, and its cells take the new codes.
void unite(Staging& staging, const Cluster& cluster);

}  // namespace fastlogit
