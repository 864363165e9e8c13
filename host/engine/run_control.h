#pragma once

#include "fastlogit/train.h"
#include "solver/objective.h"

namespace fastlogit {

/// Ties a fit's Watch to the caller's RunControl: stopping, saving and resuming.
class Supervisor {
 public:
  using ModelOf = std::function<Model(std::vector<double>)>;

  /// Throws InputError if the checkpoint to resume is of other data or options, or if the processes
  /// of a cluster differ in those.
  Supervisor(const Dataset& data, const TrainOptions& options, ModelOf model_of);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  /// What there is of a fit that `Watch::Stopped` ended.
  Fit stopped_fit();

  /// Saves the last checkpoint, if they are wanted.
  void finish(const Model& model);

  const std::shared_ptr<Watch> watch = std::make_shared<Watch>();
  /// The model of a checkpoint that has no state.
  std::optional<Model> start;

 private:
  void resume(const Dataset& data);

  const RunControl& control_;
  ModelOf model_of_;
  Stopwatch clock_;
  bool interrupted_ = false;
  Checkpoint checkpoint_;
  std::optional<Model> last_model_;
};

}  // namespace fastlogit
