#include "scale/shared_backend.h"

#include "fastlogit/error.h"
#include "scale/parts.h"

namespace fastlogit {
namespace {

class SharedBackend final : public PartedBackend {
 public:
  SharedBackend(std::unique_ptr<Backend> own, const MatrixShape& all, Cluster cluster)
      : PartedBackend(all, std::move(cluster)), own_(std::move(own)) {}

  void for_each_part(const std::function<void(Backend&)>& visit) override {
    if (own_) own_->for_each_part(visit);
  }

  void epoch(const EpochRule& /*rule*/, std::span<const Index> /*order*/,
             std::span<double> /*coefficients*/) override {
    throw Error("processes cannot share an epoch");
  }

  LabelSummary summarise_labels(Index classes) override {
    LabelSummary all;
    for (const LabelSummary& part : gather(cluster(), own_ ? own_->summarise_labels(classes) : all))
      all.merge(part);
    return all;
  }

  std::vector<double> row_values(RowValues which) override {
    return own_ ? own_->row_values(which) : std::vector<double>();
  }

  std::unique_ptr<Backend> sample(const CurvatureRequest& request,
                                  const SampleDraw& draw) override {
    SampleDraw shared = draw;
    shared.cluster = &cluster();
    shared.key = cluster().rank().index << 40;
    if (!own_) static_cast<void>(shared.rate(0));
    return share_backend(own_ ? own_->sample(request, shared) : nullptr, shape(), cluster());
  }

 private:
  std::unique_ptr<Backend> own_;
};

}  // namespace

std::unique_ptr<Backend> share_backend(std::unique_ptr<Backend> own, const MatrixShape& x,
                                       const Cluster& cluster) {
  if (cluster.alone()) return own;
  MatrixShape all = x;
  all.rows = cluster.sum(own ? own->rows() : 0);
  all.elements = cluster.sum(own ? own->elements() : 0);
  return all.rows == 0 ? nullptr : std::make_unique<SharedBackend>(std::move(own), all, cluster);
}

}  // namespace fastlogit
