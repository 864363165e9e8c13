// The whole public API.
#pragma once

#include "fastlogit/bench.h"
#include "fastlogit/dataset.h"
#include "fastlogit/devices.h"
#include "fastlogit/error.h"
#include "fastlogit/evaluate.h"
#include "fastlogit/memory_limit.h"
#include "fastlogit/model.h"
#include "fastlogit/predict.h"
#include "fastlogit/read.h"
#include "fastlogit/synthetic.h"
#include "fastlogit/train.h"
#include "fastlogit/verify.h"
