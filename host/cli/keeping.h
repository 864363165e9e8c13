// Keeps the work of a run that does not reach its end.
#pragma once

#include "cli/commands.h"

namespace fastlogit::cli {

/// Has the fit resume from the checkpoint's file, if there is one, and save to it.
void use_checkpoint(const std::string& path, bool quiet, RunControl& control);

/// Writes the model beside `output` and never over it, as model.TAG.json for model.json, and says
/// where. A stream takes an interrupted model as it is.
void save_beside(const Model& model, const std::string& output, const char* tag);

}  // namespace fastlogit::cli
