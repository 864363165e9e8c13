// The two tutorials' runs and the weights that they end with. docs/tutorials.md has their sources.
#pragma once

#include <array>
#include <string>

#include "fastlogit/train.h"

namespace fastlogit {

struct TutorialRun {
  const char* name;
  Loss loss;
  Solver solver;
  Index steps;
  std::array<double, 3> expected;  ///< Two weights, then the intercept.
};

inline constexpr double kTutorialStep = 0.001;

inline constexpr TutorialRun kWatermelonDescent = {
    "watermelon descent",
    Loss::logistic,
    Solver::gradient_descent,
    10000,
    {1.444590397628347, 4.111257080384581, -1.7387561152058584}};
inline constexpr TutorialRun kWatermelonLeastSquares = {
    "watermelon least squares",
    Loss::squared,
    Solver::gradient_descent,
    10000,
    {0.46820939791453076, 2.017077781291031, -0.20671828308592774}};
inline constexpr TutorialRun kTestSetAscent = {
    "testSet ascent",
    Loss::logistic,
    Solver::gradient_ascent,
    500,
    {0.480073292884245, -0.616848197034402, 4.124143489627892}};

/// Stochastic ascent on testSet.txt: the median summed loss over the seeds is below the bound.
inline constexpr Index kTestSetEpochs = 500;
inline constexpr int kTestSetSeeds = 11;
inline constexpr double kTestSetMedianBound = 9.8;

/// Zhou Zhihua's 17 watermelons: density and sugar_rate, and whether each is good.
Dataset watermelons();

/// A copy of two-class data in `precision`, with its labels ready for `loss`.
Dataset recast(const Dataset& data, Precision precision, Loss loss);

}  // namespace fastlogit
