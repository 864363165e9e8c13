// Fits the chance of passing an examination to the hours of study.
#include <fastlogit/fastlogit.h>

#include <cstdio>

int main() try {
  using fastlogit::MatrixView;
  const std::vector<double> hours = {0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4};
  const std::vector<double> passed = {0, 0, 1, 0, 1, 0, 1, 1};

  // The matrix is borrowed. Each distinct label is a class.
  const auto data = fastlogit::Dataset::borrow(MatrixView::of(hours.data(), 8, 1),
                                               MatrixView::of(passed.data(), 8, 1));
  const fastlogit::TrainResult result = fastlogit::train(data, {.penalty = fastlogit::Penalty{10}});
  if (result.summary.status != fastlogit::Status::converged || !result.model) return 1;

  const fastlogit::Predictions predictions = fastlogit::predict(*result.model, data);
  std::printf("weight %.4f, chance after four hours %.4f\n", result.model->coefficients[0][0],
              predictions.probabilities.back());
  return 0;
} catch (const fastlogit::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
