#pragma once

#include "fastlogit/checkpoint.h"
#include "io/input.h"

namespace fastlogit {

Checkpoint read_checkpoint(Input& input);

}  // namespace fastlogit
