// Fits that are stopped, saved and taken up again.
#include <gmock/gmock.h>

#include "support/files.h"

namespace fastlogit {
namespace {

struct ResumeCase {
  const char* name;
  SyntheticOptions data;
  TrainOptions options;

  friend std::ostream& operator<<(std::ostream& out, const ResumeCase& test) {
    return out << test.name;
  }
};

class Resume : public testing::TestWithParam<ResumeCase> {};

TrainResult train_for_checks(const Dataset& data, TrainOptions options, int checks,
                             const std::string& path) {
  if (std::filesystem::exists(path)) options.control.resume = load_checkpoint(path);
  std::optional<Checkpoint> last;
  options.control.stop = [&] { return checks-- <= 0; };
  options.control.save = [&](const Checkpoint& checkpoint) { last = checkpoint; };
  options.control.save_seconds = 0;
  TrainResult result = train(data, options);
  if (last) save_checkpoint(*last, path);
  return result;
}

TEST_P(Resume, EndsWithTheBitsOfAnUnbrokenRun) {
  const Dataset data = generate(GetParam().data);
  const TrainResult whole = train(data, GetParam().options);
  const Scratch scratch;

  // Each run may make one more check than the last, so they stop at every kind of place.
  int stops = 0;
  TrainResult result;
  for (; stops < 200; ++stops) {
    result = train_for_checks(data, GetParam().options, stops, scratch.path("state"));
    if (result.summary.status != Status::interrupted) break;
    ASSERT_TRUE(result.model.value().interrupted);
  }
  EXPECT_GT(stops, 3);
  EXPECT_EQ(result.model, whole.model);
  EXPECT_EQ(result.summary.status, whole.summary.status);
  EXPECT_EQ(result.summary.objective, whole.summary.objective);
  EXPECT_EQ(result.summary.iterations, whole.summary.iterations);
  EXPECT_EQ(result.summary.passes, whole.summary.passes);
  EXPECT_EQ(result.summary.history, whole.summary.history);
  EXPECT_EQ(train_for_checks(data, GetParam().options, 1000, scratch.path("state")).model,
            whole.model);
  EXPECT_EQ(load_model(scratch.path("state")), whole.model);
}

INSTANTIATE_TEST_SUITE_P(
    , Resume,
    testing::Values(
        ResumeCase{"exact", {300, 5}, {.keep_history = true}},
        ResumeCase{"sampled",
                   {.rows = 60000, .features = 24, .positive_share = 0.02, .levels = 12}},
        ResumeCase{
            "unpenalised", {.rows = 30000, .features = 12, .levels = 4}, {.statistics = true}},
        ResumeCase{"sparse", {.rows = 2000, .features = 9000, .nonzeros = 20}},
        ResumeCase{"softmax", {.rows = 20000, .features = 20, .correlation = 0.9, .classes = 4}},
        ResumeCase{"lasso",
                   {.rows = 40000, .features = 30, .correlation = 0.9},
                   {.penalty = Penalty{0.01, 1}}},
        ResumeCase{"folds", {40000, 10}, {.cross_validation = {3}}},
        ResumeCase{"lasso_folds", {400, 10}, {.penalty = Penalty{1, 0.5}, .cross_validation = {3}}},
        ResumeCase{
            "steps", {500, 5}, {.solver = {.method = Solver::gradient_descent, .steps = 60}}},
        ResumeCase{"sgd", {500, 5}, {.solver = {.method = Solver::sgd, .epochs = 20}}}),
    testing::PrintToStringParamName());

TEST(Checkpoints, OfOtherDataOrOptionsAreRefused) {
  const Scratch scratch;
  const std::string path = scratch.path("state");
  const Dataset data = generate({200, 4});
  train_for_checks(data, {}, 5, path);
  const auto refused = [&](const Dataset& rows, const TrainOptions& options) {
    return refusal([&] { train_for_checks(rows, options, 5, path); });
  };
  EXPECT_THAT(refused(data, {.penalty = Penalty{2}}),
              testing::HasSubstr("it has -C 1, and this run has -C 2"));

  std::vector<float> x(static_cast<const float*>(data.x.data),
                       static_cast<const float*>(data.x.data) + 800);
  Dataset changed = data;
  changed.x.data = x.data();
  EXPECT_EQ(refused(changed, {.machine = {.threads = 1}}), "(nothing was refused)");
  x[777] = std::nextafter(x[777], 9.0F);
  EXPECT_THAT(refused(changed, {}), testing::HasSubstr("other data"));
}

TEST(Checkpoints, ThatAreDamagedAreRefused) {
  Scratch scratch;
  train_for_checks(generate({200, 4}), {}, 5, scratch.path("state"));
  std::string bytes = contents_of(scratch.path("state"));
  for (std::size_t size = 1; size < bytes.size(); size += 97) {
    EXPECT_THAT(refusal([&] { load_checkpoint(scratch.write("cut", bytes.substr(0, size))); }),
                testing::HasSubstr("not a valid checkpoint"));
  }
  bytes.back() ^= 1;
  EXPECT_THAT(refusal([&] { load_checkpoint(scratch.write("flipped", bytes)); }),
              testing::HasSubstr("damaged"));
}

TEST(Checkpoints, OfVersionOneGoOnToTheOptimumWithOrWithoutTheirState) {
  const Dataset data = read_training_data(FASTLOGIT_SOURCE_DIR "/data/watermelon.csv");
  TrainOptions options{.checks = {.expect = train(data).model}};
  options.control.resume = load_checkpoint(FASTLOGIT_SOURCE_DIR "/tests/fixtures/checkpoint-v1");
  EXPECT_TRUE(options.control.resume->model.interrupted);
  EXPECT_TRUE(train(data, options).summary.checks_passed());
  options.control.resume->state.clear();
  EXPECT_TRUE(train(data, options).summary.checks_passed());
}

TEST(Stopping, ComesWithinAPassAndKeepsTheBestModel) {
  const Dataset data = generate({.rows = 2000, .features = 9000, .nonzeros = 20});
  Progress last;
  TrainOptions options{.control = {.stop = [&] { return last.iteration == 4; }}};
  const TrainResult result =
      train(data, options, [&](const Progress& progress) { last = progress; });
  EXPECT_EQ(result.summary.status, Status::interrupted);
  EXPECT_EQ(result.summary.objective, last.objective);
  const TrainResult limited = train(data, {.solver = {.max_iterations = 4}});
  EXPECT_EQ(result.model.value().coefficients, limited.model.value().coefficients);
  EXPECT_EQ(result.summary.passes, limited.summary.passes);
}

}  // namespace
}  // namespace fastlogit
