#pragma once

#include "runtime/stream.h"

namespace fastlogit::gpu {

/// cuBLAS on one stream. Its default math mode keeps full float32 precision (no TF32), and its
/// default atomics mode gives the same bits on every run.
class Blas {
 public:
  explicit Blas(const Stream& stream) {
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle), "start");
    handle_.reset(handle);
    check(cublasSetStream(handle, stream.get()), "take a stream");
  }

  /// out = Xᵀ·vector, for a row-major X. cuBLAS is column-major, so to it X is already transposed.
  template <Real T>
  void transposed_product(const T* x, Index rows, Index columns, Index pitch, const T* vector,
                          T* out) const {
    const T one = 1;
    const T zero = 0;
    check(pick<T>(cublasSgemv_64, cublasDgemv_64)(handle_.get(), CUBLAS_OP_N, columns, rows, &one,
                                                  x, pitch, vector, 1, &zero, out, 1),
          "multiply a matrix by a vector");
  }

  /// out = XᵀX, for a row-major X. gemm does twice the arithmetic of syrk, but it is the routine
  /// that cuBLAS tunes for a long inner dimension.
  template <Real T>
  void gram(const T* x, Index rows, Index columns, Index pitch, T* out) const {
    multiply(CUBLAS_OP_N, CUBLAS_OP_T, columns, columns, rows, x, pitch, x, pitch, out, columns);
  }

  /// Splits the inner side of a (m × inner) · b (inner × n), all column-major, into `chunk_count`
  /// chunks of `chunk_size`. Writes each chunk's product, one after another.
  template <Real T>
  void multiply_chunks(Index m, Index n, Index chunk_size, Index chunk_count, const T* a,
                       Index a_pitch, const T* b, Index b_pitch, T* out) const {
    const T one = 1;
    const T zero = 0;
    check(pick<T>(cublasSgemmStridedBatched_64, cublasDgemmStridedBatched_64)(
              handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, m, n, chunk_size, &one, a, a_pitch,
              chunk_size * a_pitch, b, b_pitch, chunk_size, &zero, out, m, m * n, chunk_count),
          "multiply a batch of matrices");
  }

  /// out (m × n) = op(a) · op(b), all column-major, where the inner side is `inner`.
  template <Real T>
  void multiply(cublasOperation_t on_a, cublasOperation_t on_b, Index m, Index n, Index inner,
                const T* a, Index a_pitch, const T* b, Index b_pitch, T* out,
                Index out_pitch) const {
    const T one = 1;
    const T zero = 0;
    check(pick<T>(cublasSgemm_64, cublasDgemm_64)(handle_.get(), on_a, on_b, m, n, inner, &one, a,
                                                  a_pitch, b, b_pitch, &zero, out, out_pitch),
          "multiply two matrices");
  }

 private:
  template <Real T, class ForFloat, class ForDouble>
  static auto pick(ForFloat for_float, ForDouble for_double) {
    if constexpr (std::is_same_v<T, float>) {
      return for_float;
    } else {
      return for_double;
    }
  }

  Owned<cublasHandle_t, cublasDestroy> handle_;
};

}  // namespace fastlogit::gpu
