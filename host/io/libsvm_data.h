// LIBSVM files as data sets and as batches.
#pragma once

#include "io/file_share.h"
#include "io/table_file.h"
#include "table/label_matcher.h"
#include "table/labels.h"

namespace fastlogit {

void read_libsvm_training(FileShare& files, const LabelRules& rules, const FileOptions& options,
                          const Cluster& cluster, Dataset& data);

/// Labels are read if there is a matcher. Returns the number of values whose index is none of the
/// model's features.
Index read_libsvm_batches(DataFile& file, const Model& model, const FileOptions& options,
                          const LabelMatcher* matcher,
                          const std::function<Step(const std::shared_ptr<Batch>&)>& work);

}  // namespace fastlogit
