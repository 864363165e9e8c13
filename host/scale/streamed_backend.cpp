#include "scale/streamed_backend.h"

#include <array>
#include <numeric>

#include "core/matrix_builder.h"
#include "core/row_sample.h"
#include "cpu/cpu_backend.h"
#include "scale/pager.h"
#include "scale/parts.h"

namespace fastlogit {
namespace {

/// Gathers the rows that parts give to a sample.
struct GrowingProblem {
  explicit GrowingProblem(Precision precision)
      : x(precision), labels(precision), weights(precision) {}

  void append(const Problem& rows) {
    x.append(rows.x);
    labels.append(as_column(rows, rows.labels));
    weights.append(as_column(rows, rows.row_weights));
  }

  MatrixBuilder x;
  MatrixBuilder labels;
  MatrixBuilder weights;
};

class StreamedBackend final : public PartedBackend {
 public:
  StreamedBackend(const Problem& problem, StreamPlan plan)
      : PartedBackend(problem.x), problem_(problem), plan_(std::move(plan)) {
    const Index row_bytes = divide_up(bytes_in(problem), rows());
    part_rows_ = std::clamp<Index>(plan_.part_bytes / row_bytes, 1, rows());
    kept_rows_ = plan_.kept_bytes / row_bytes;
    // The resident rows take the remainder, so that every part after them has one shape.
    const Index parts = std::min(
        divide_up(std::max<Index>(rows() - plan_.resident_bytes / row_bytes, 0), part_rows_),
        rows() / part_rows_);
    const Index resident_rows = rows() - parts * part_rows_;
    if (resident_rows > 0) resident_ = plan_.open_part(problem.slice(0, resident_rows));
    for (Index first = 0; first < resident_rows; first += part_rows_)
      runs_.push_back({first, std::min(part_rows_, resident_rows - first)});
    for (Index k = 0; k < parts; ++k) runs_.push_back({resident_rows + k * part_rows_, part_rows_});
    streamed_ = std::span(runs_).last(parts);
  }

  void for_each_part(const std::function<void(Backend&)>& visit) override {
    // A back end that copies its rows takes the next ones before the last are used.
    Backend* waiting = resident_.get();
    page_through(problem_, streamed_, kept_rows_, [&](Index k, const Problem& part) {
      std::unique_ptr<Backend>& slot = slots_[k % slots_.size()];
      const bool copied = slot && slot->reload(part, streamed_[k].first);
      if (!copied) open_in(slot, part, streamed_[k].first);
      if (waiting != nullptr) visit(*waiting);
      waiting = copied ? slot.get() : nullptr;
      if (!copied) visit(*slot);
    });
    if (waiting != nullptr) visit(*waiting);
  }

  // The order is random, and storage is quick only in sequence. So each run of the order is
  // gathered in one sweep over the file.
  void epoch(const EpochRule& rule, std::span<const Index> order,
             std::span<double> coefficients) override {
    const Index most = round_up(2 * part_rows_, rule.batch_size);
    for (Index first = 0; first < std::ssize(order); first += most) {
      const auto wanted = order.subspan(first, std::min(most, std::ssize(order) - first));
      std::vector<Index> sorted(wanted.begin(), wanted.end());
      std::ranges::sort(sorted);
      std::vector<KeptRow> kept(sorted.size());
      std::vector<Index> places(sorted.size());
      for (std::size_t k = 0; k < sorted.size(); ++k) {
        kept[k] = {sorted[k], 1};
        places[k] = std::ranges::lower_bound(sorted, wanted[k]) - sorted.begin();
      }
      // A step's length depends on the sum of its epoch and its batch.
      EpochRule later = rule;
      later.epoch += first / rule.batch_size;
      const OwnedProblem copy = copy_rows(problem_, kept, plan_.threads);
      plan_.open_part(copy.problem)->epoch(later, places, coefficients);
    }
  }

  LabelSummary summarise_labels(Index classes) override {
    return label_summary_of(problem_, classes, plan_.threads);
  }

  std::vector<double> row_values(RowValues which) override {
    return row_values_of(problem_, which);
  }

  // On the host, where all the rows are. The scores are worked out twice, to take no memory.
  std::unique_ptr<Backend> sample(const CurvatureRequest& request,
                                  const SampleDraw& draw) override {
    const auto draw_for = [&](Index k) {
      SampleDraw own = draw;
      own.key += runs_[k].first;
      return own;
    };
    double total = 0;
    const auto add_scores = [&](Index k, const Problem& part) {
      total += sum_of(score_rows(part, request, draw_for(k), plan_.threads).span(), plan_.threads);
    };
    if (request.scores_need_rows()) {
      page_through(problem_, runs_, kept_rows_, add_scores);
    } else {
      for (Index k = 0; k < std::ssize(runs_); ++k)
        add_scores(k, problem_.slice(runs_[k].first, runs_[k].count));
    }
    const double rate = draw.rate(total);

    const auto all = std::make_shared<GrowingProblem>(precision());
    page_through(problem_, runs_, kept_rows_, [&](Index k, const Problem& part) {
      const Buffer<float> scores = score_rows(part, request, draw_for(k), plan_.threads);
      const std::vector<KeptRow> kept =
          choose_rows(draw_for(k), scores.span(), rate, plan_.threads);
      if (!kept.empty()) all->append(copy_rows(part, kept, plan_.threads).problem);
    });
    if (all->x.view().rows == 0) return nullptr;
    auto drawn =
        plan_.open_sample({all->x.view(), all->labels.view().data, all->weights.view().data});
    drawn->own(all);
    return drawn;
  }

 private:
  void open_in(std::unique_ptr<Backend>& slot, const Problem& part, Index first_row) const {
    slot.reset();
    try {
      slot = plan_.open_part(part);
    } catch (const NonFiniteValue& bad) {
      throw NonFiniteValue(first_row + bad.row, bad.column);
    }
  }

  Problem problem_;
  StreamPlan plan_;
  Index part_rows_;
  Index kept_rows_;
  std::vector<RowRun> runs_;
  std::span<const RowRun> streamed_;
  std::unique_ptr<Backend> resident_;
  std::array<std::unique_ptr<Backend>, 2> slots_;
};

}  // namespace

std::unique_ptr<Backend> open_streamed(const Problem& problem, StreamPlan plan) {
  return std::make_unique<StreamedBackend>(problem, std::move(plan));
}

}  // namespace fastlogit
