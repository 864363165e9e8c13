// Sums over rows other than a pass. Each waits for the device once.
#pragma once

#include "backend/workspace.h"

namespace fastlogit::gpu {

template <class T>
std::vector<ColumnSummary> column_summaries(const DeviceRows<T>& data, Workspace& work);

template <class T>
ColumnSummary label_summary(const DeviceRows<T>& data, Workspace& work);

/// With products in type C.
template <class T, class C>
std::vector<double> hessian_of(const DeviceRows<T>& data, const DeviceLines<T>& lines,
                               const CurvatureRequest& request, Workspace& work);

}  // namespace fastlogit::gpu
