// How enumerations are spelt in options, summaries and model files.
#pragma once

#include <map>
#include <string>

#include "fastlogit/devices.h"
#include "fastlogit/loss.h"
#include "fastlogit/read.h"
#include "fastlogit/solver.h"

namespace fastlogit {

template <class Enum>
using Names = std::map<std::string, Enum>;

inline Names<Loss> names_of(Loss /*any*/) {
  return {{"logistic", Loss::logistic}, {"squared", Loss::squared}};
}
inline Names<Precision> names_of(Precision /*any*/) {
  return {{"float32", Precision::float32}, {"float64", Precision::float64}};
}
inline Names<Missing> names_of(Missing /*any*/) {
  return {{"mean", Missing::mean}, {"drop", Missing::drop}, {"error", Missing::error}};
}
inline Names<LetterCase> names_of(LetterCase /*any*/) {
  return {{"error", LetterCase::error}, {"keep", LetterCase::keep}, {"fold", LetterCase::fold}};
}
inline Names<FileFormat> names_of(FileFormat /*any*/) {
  return {{"table", FileFormat::table}, {"libsvm", FileFormat::libsvm}, {"npy", FileFormat::npy}};
}
inline Names<DecimalMark> names_of(DecimalMark /*any*/) {
  return {{"point", DecimalMark::point}, {"comma", DecimalMark::comma}};
}
inline Names<CudaPath> names_of(CudaPath /*any*/) {
  return {{"auto", CudaPath::automatic},
          {"single-pass", CudaPath::single_pass},
          {"cublas", CudaPath::cublas}};
}
inline Names<Solver> names_of(Solver /*any*/) {
  return {{"auto", Solver::automatic},
          {"gradient-ascent", Solver::gradient_ascent},
          {"gradient-descent", Solver::gradient_descent},
          {"sgd", Solver::sgd}};
}
inline Names<Status> names_of(Status /*any*/) {
  return {{"converged", Status::converged}, {"not_converged", Status::not_converged},
          {"separable", Status::separable}, {"steps_done", Status::steps_done},
          {"diverged", Status::diverged},   {"interrupted", Status::interrupted}};
}

template <class Enum>
std::string name_of(Enum value) {
  for (const auto& [name, named] : names_of(value)) {
    if (named == value) return name;
  }
  return {};
}

}  // namespace fastlogit
