// The charts of a run.
#pragma once

#include "report/chart.h"
#include "report/report.h"

namespace fastlogit {

Panel history_panel(const TrainSummary& summary);
Panel folds_panel(const TrainSummary& summary, bool squared);
Panel intervals_panel(const Statistics& statistics);
Panel roc_panel(const Metrics& metrics);
Panel calibration_panel(const Metrics& metrics);

}  // namespace fastlogit
