#include "backend/paths.h"

#include <algorithm>
#include <string>

namespace fastlogit::gpu {
namespace {

template <class T>
class SinglePassPath final : public Path<T> {
 public:
  SinglePassPath(const DeviceRows<T>& shape, const Workspace& work)
      : stream_(work.stream), width_(PassSums::per_model(shape.features)) {
    const CudaTuning& tuning = work.options.tuning;
    const int wanted =
        std::max<int>(tuning.vectors_per_lane.value_or(vectors_per_lane(shape.vectors())),
                      divide_up(shape.vectors(), kBlockThreads));
    registers_ = kRegisterShapes.back();
    for (const RegisterShape& candidate : kRegisterShapes) {
      if (candidate.vectors_per_lane < wanted) continue;
      registers_ = candidate;
      break;
    }
    grid_ = RowGrid::over(shape.rows, team_size(shape.vectors(), registers_.vectors_per_lane),
                          work.gpu.multiprocessors, registers_.rows,
                          tuning.rows_per_team.value_or(kMostRowsPerTeam));
  }

  [[nodiscard]] Index scratch_bytes() const override {
    return grid_.blocks * width_ * Index{sizeof(double)};
  }

  [[nodiscard]] bool serves(Index /*models*/, const PassRule& rule) const override {
    return rule.classes == 1;
  }

  void queue(const DeviceRows<T>& data, const DeviceModels<T>& models, const PassRule& rule,
             double* sums) override {
    const Index width = models.count * width_;
    double* partials = partials_.ensure(grid_.blocks * width);
    single_pass(data, models, rule, registers_.vectors_per_lane, grid_, partials, stream_);
    combine_rows(Combine::sum, partials, grid_.blocks, width, width, sums, stream_);
  }

 private:
  const Stream& stream_;
  Index width_;
  RegisterShape registers_{};
  RowGrid grid_;
  DeviceArray<double> partials_;
};

/// A tile at a time, so that cuBLAS finds its rows in L2 and adds few of them in float32.
template <class T>
class CublasPath final : public Path<T> {
 public:
  CublasPath(const DeviceRows<T>& shape, Workspace& work)
      : stream_(work.stream),
        blas_(work.blas()),
        pitch_(shape.pitch()),
        tile_rows_(std::min(shape.rows, work.options.tuning.tile_rows.value_or(tile_rows(
                                            pitch_ * Index{sizeof(T)}, work.gpu.l2_bytes)))),
        tiles_(divide_up(shape.rows, tile_rows_)),
        grid_(work.grid_over(tile_rows_, shape.vectors())) {}

  [[nodiscard]] Index scratch_bytes() const override {
    return (tile_rows_ * (pitch_ + 1) + tiles_ * pitch_) * Index{sizeof(T)} +
           2 * tiles_ * grid_.blocks * Index{sizeof(double)};
  }

  [[nodiscard]] bool serves(Index models, const PassRule& rule) const override {
    return models == 1 && rule.folds == FoldRows::all;
  }

  void queue(const DeviceRows<T>& data, const DeviceModels<T>& model, const PassRule& rule,
             double* sums) override {
    const Index blocks = tiles_ * grid_.blocks;
    T* errors = errors_.ensure(tile_rows_);
    T* centred = model.shift == nullptr ? nullptr : centred_.ensure(tile_rows_ * pitch_);
    T* gradients = gradients_.ensure(tiles_ * pitch_);
    double* partials = partials_.ensure(blocks * 2);
    for (Index t = 0; t < tiles_; ++t) {
      const Index first = t * tile_rows_;
      const DeviceRows<T> tile = data.slice(first, std::min(tile_rows_, data.rows - first));
      row_errors(tile, model, rule.loss, grid_, errors, centred, partials + 2 * t * grid_.blocks,
                 stream_);
      // gradient = (X - shift)ᵀ·error
      blas_.transposed_product(centred ? centred : tile.x, tile.rows, data.features, pitch_, errors,
                               gradients + t * pitch_);
    }
    combine_rows(Combine::sum, gradients, tiles_, data.features, pitch_, sums, stream_);
    combine_rows(Combine::sum, partials, blocks, 2, 2, sums + data.features, stream_);
  }

 private:
  const Stream& stream_;
  const Blas& blas_;
  Index pitch_;
  Index tile_rows_;
  Index tiles_;
  RowGrid grid_;
  DeviceArray<T> errors_;
  DeviceArray<T> centred_;
  DeviceArray<T> gradients_;
  DeviceArray<double> partials_;
};

template <class T>
void queue_gemm_pass(const DeviceRows<T>& data, const DeviceModels<T>& models, const PassRule& rule,
                     Workspace& work, double* sums) {
  const CudaTuning& tuning = work.options.tuning;
  const Index pitch = data.pitch();
  const Index chunk_rows = tuning.chunk_rows.value_or(kGemmChunkRows);
  const Index gradient_size = models.count * pitch;
  const Index line_count = models.count + models.count / rule.classes;
  const Index centred_pitch = models.shift == nullptr ? 0 : pitch;
  const Index chunk_bytes =
      (chunk_rows * (line_count + centred_pitch) + gradient_size) * Index{sizeof(T)};
  const Index max_rows = std::min(
      data.rows,
      tuning.tile_rows.value_or(std::max<Index>(kGemmTileBytes / chunk_bytes, 1) * chunk_rows));
  const Index line_pitch =
      round_up(max_rows, kVectorSize<T>);  // cuBLAS is faster on whole vectors.
  const Index chunk_gradients_size = divide_up(max_rows, chunk_rows) * gradient_size;
  const Index size = max_rows * centred_pitch + chunk_gradients_size + line_count * line_pitch;

  const Index partials_size = 2 * kMostStripes * models.count;
  double* partials = work.scratch.ensure(partials_size + gradient_size +
                                         divide_up(size * Index{sizeof(T)}, sizeof(double)));
  double* gradients = partials + partials_size;
  T* centred = reinterpret_cast<T*>(gradients + gradient_size);
  T* chunk_gradients = centred + max_rows * centred_pitch;
  T* values = chunk_gradients + chunk_gradients_size;
  const ModelLines<T> lines{values, values + models.count * line_pitch, line_pitch, models.count};

  for (Index first = 0; first < data.rows; first += max_rows) {
    const DeviceRows<T> tile = data.slice(first, std::min(max_rows, data.rows - first));
    if (models.shift != nullptr) centre_rows(tile, models.shift, centred, work.stream);
    // cuBLAS is column-major, so to it the tile is Xᵀ. margins = X·W, and gradients = Xᵀ·residuals.
    const T* x = models.shift == nullptr ? tile.x : centred;
    work.blas().multiply(CUBLAS_OP_T, CUBLAS_OP_N, tile.rows, models.count, data.features, x, pitch,
                         models.weights, pitch, values, line_pitch);
    link_rows(tile, rule, models.intercepts, lines, work.stream);
    const auto multiply_chunks = [&](Index first_chunk, Index chunk_count, Index row_count) {
      if (chunk_count * row_count == 0) return;
      const Index row = first_chunk * chunk_rows;
      work.blas().multiply_chunks(pitch, models.count, row_count, chunk_count, x + row * pitch,
                                  pitch, values + row, line_pitch,
                                  chunk_gradients + first_chunk * gradient_size);
    };
    multiply_chunks(0, tile.rows / chunk_rows, chunk_rows);
    multiply_chunks(tile.rows / chunk_rows, 1, tile.rows % chunk_rows);
    combine_rows(Combine::sum, chunk_gradients, divide_up(tile.rows, chunk_rows), gradient_size,
                 gradient_size, gradients, work.stream);
    add_tile_sums(lines, tile.rows, rule.classes,
                  {gradients, pitch, data.features, partials, first == 0}, sums, work.stream);
  }
}

}  // namespace

template <class T>
std::unique_ptr<Path<T>> choose_path(const DataShape& shape, Workspace& work) {
  const CudaOptions& options = work.options;
  const DeviceRows<T> rows{.rows = shape.rows, .features = shape.features};
  const bool fits = rows.vectors() <= kWidestSinglePass;
  if (options.path == CudaPath::single_pass && !fits) {
    throw InputError("--cuda-path single-pass holds a row in registers, so it takes at most " +
                     std::to_string(kWidestSinglePass * kVectorSize<T>) +
                     " features in this precision, not " + std::to_string(shape.features) +
                     "; cublas takes any number");
  }
  if (options.path == CudaPath::cublas || !fits) {
    return std::make_unique<CublasPath<T>>(rows, work);
  }
  return std::make_unique<SinglePassPath<T>>(rows, work);
}

template <class T>
void queue_pass(Path<T>& path, const DeviceRows<T>& data, const DeviceModels<T>& models,
                const PassRule& rule, Workspace& work, double* sums) {
  if (path.serves(models.count, rule)) {
    path.queue(data, models, rule, sums);
  } else {
    queue_gemm_pass(data, models, rule, work, sums);
  }
}

template decltype(queue_pass<float>) queue_pass<float>;
template decltype(queue_pass<double>) queue_pass<double>;
template decltype(choose_path<float>) choose_path<float>;
template decltype(choose_path<double>) choose_path<double>;

}  // namespace fastlogit::gpu
