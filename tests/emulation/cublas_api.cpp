// The cuBLAS calls that the module makes. They check their extents and go to a real BLAS, so the
// column-major conventions are the library's, not our reading of them.
#include <cblas.h>
#include <cublas_v2.h>

#include "emulation/fault.h"
#include "emulation/memory.h"
#include "emulation/queue.h"

using namespace fastlogit::emulation;  // NOLINT(google-build-using-namespace)

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
struct cublasContext {
  cudaStream_t stream = nullptr;
};

namespace {

CBLAS_TRANSPOSE for_blas(cublasOperation_t operation) {
  return operation == CUBLAS_OP_N ? CblasNoTrans : CblasTrans;
}

template <class T>
void require_matrix(const T* start, std::int64_t rows, std::int64_t columns, std::int64_t leading) {
  if (find_on_device(start, ((columns - 1) * leading + rows) * sizeof(T)) == nullptr) {
    fault("a cuBLAS operand is not inside one device allocation");
  }
}

template <class T, class Gemv>
cublasStatus_t gemv(Gemv blas, cublasHandle_t handle, cublasOperation_t operation, std::int64_t m,
                    std::int64_t n, T alpha, const T* a, std::int64_t lda, const T* x,
                    std::int64_t incx, T beta, T* y, std::int64_t incy) {
  if (m < 1 || n < 1 || lda < m || incx < 1 || incy < 1) return CUBLAS_STATUS_INVALID_VALUE;
  const bool plain = operation == CUBLAS_OP_N;
  require_matrix(a, m, n, lda);
  require_matrix(x, 1, plain ? n : m, incx);
  require_matrix(y, 1, plain ? m : n, incy);
  queue_work(handle->stream, [=] {
    blas(CblasColMajor, for_blas(operation), m, n, alpha, a, lda, x, incx, beta, y, incy);
  });
  return CUBLAS_STATUS_SUCCESS;
}

template <class T, class Gemm>
cublasStatus_t gemm(Gemm blas, cublasHandle_t handle, cublasOperation_t on_a,
                    cublasOperation_t on_b, std::int64_t m, std::int64_t n, std::int64_t k, T alpha,
                    const T* a, std::int64_t lda, const T* b, std::int64_t ldb, T beta, T* c,
                    std::int64_t ldc) {
  const auto [a_rows, a_columns] = on_a == CUBLAS_OP_N ? std::pair(m, k) : std::pair(k, m);
  const auto [b_rows, b_columns] = on_b == CUBLAS_OP_N ? std::pair(k, n) : std::pair(n, k);
  if (m < 1 || n < 1 || k < 1 || lda < a_rows || ldb < b_rows || ldc < m)
    return CUBLAS_STATUS_INVALID_VALUE;
  require_matrix(a, a_rows, a_columns, lda);
  require_matrix(b, b_rows, b_columns, ldb);
  require_matrix(c, m, n, ldc);
  queue_work(handle->stream, [=] {
    blas(CblasColMajor, for_blas(on_a), for_blas(on_b), m, n, k, alpha, a, lda, b, ldb, beta, c,
         ldc);
  });
  return CUBLAS_STATUS_SUCCESS;
}

template <class T, class Gemm>
cublasStatus_t gemm_strided_batched(Gemm blas, cublasHandle_t handle, cublasOperation_t on_a,
                                    cublasOperation_t on_b, std::int64_t m, std::int64_t n,
                                    std::int64_t k, T alpha, const T* a, std::int64_t lda,
                                    long long stride_a, const T* b, std::int64_t ldb,
                                    long long stride_b, T beta, T* c, std::int64_t ldc,
                                    long long stride_c, std::int64_t batch_count) {
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
  for (std::int64_t i = 0; i < batch_count && status == CUBLAS_STATUS_SUCCESS; ++i) {
    status = gemm(blas, handle, on_a, on_b, m, n, k, alpha, a + i * stride_a, lda, b + i * stride_b,
                  ldb, beta, c + i * stride_c, ldc);
  }
  return status;
}

}  // namespace

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  openblas_set_num_threads(1);
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  run_all_queues();
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusString(cublasStatus_t /*status*/) {
  return "CUBLAS_STATUS_INVALID_VALUE";
}

cublasStatus_t cublasSgemv_64(cublasHandle_t handle, cublasOperation_t operation, std::int64_t m,
                              std::int64_t n, const float* alpha, const float* a, std::int64_t lda,
                              const float* x, std::int64_t incx, const float* beta, float* y,
                              std::int64_t incy) {
  return gemv(cblas_sgemv, handle, operation, m, n, *alpha, a, lda, x, incx, *beta, y, incy);
}

cublasStatus_t cublasDgemv_64(cublasHandle_t handle, cublasOperation_t operation, std::int64_t m,
                              std::int64_t n, const double* alpha, const double* a,
                              std::int64_t lda, const double* x, std::int64_t incx,
                              const double* beta, double* y, std::int64_t incy) {
  return gemv(cblas_dgemv, handle, operation, m, n, *alpha, a, lda, x, incx, *beta, y, incy);
}

cublasStatus_t cublasSgemm_64(cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b,
                              std::int64_t m, std::int64_t n, std::int64_t k, const float* alpha,
                              const float* a, std::int64_t lda, const float* b, std::int64_t ldb,
                              const float* beta, float* c, std::int64_t ldc) {
  return gemm(cblas_sgemm, handle, on_a, on_b, m, n, k, *alpha, a, lda, b, ldb, *beta, c, ldc);
}

cublasStatus_t cublasDgemm_64(cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b,
                              std::int64_t m, std::int64_t n, std::int64_t k, const double* alpha,
                              const double* a, std::int64_t lda, const double* b, std::int64_t ldb,
                              const double* beta, double* c, std::int64_t ldc) {
  return gemm(cblas_dgemm, handle, on_a, on_b, m, n, k, *alpha, a, lda, b, ldb, *beta, c, ldc);
}

cublasStatus_t cublasSgemmStridedBatched_64(cublasHandle_t handle, cublasOperation_t on_a,
                                            cublasOperation_t on_b, std::int64_t m, std::int64_t n,
                                            std::int64_t k, const float* alpha, const float* a,
                                            std::int64_t lda, long long stride_a, const float* b,
                                            std::int64_t ldb, long long stride_b, const float* beta,
                                            float* c, std::int64_t ldc, long long stride_c,
                                            std::int64_t batch_count) {
  return gemm_strided_batched(cblas_sgemm, handle, on_a, on_b, m, n, k, *alpha, a, lda, stride_a, b,
                              ldb, stride_b, *beta, c, ldc, stride_c, batch_count);
}

cublasStatus_t cublasDgemmStridedBatched_64(cublasHandle_t handle, cublasOperation_t on_a,
                                            cublasOperation_t on_b, std::int64_t m, std::int64_t n,
                                            std::int64_t k, const double* alpha, const double* a,
                                            std::int64_t lda, long long stride_a, const double* b,
                                            std::int64_t ldb, long long stride_b,
                                            const double* beta, double* c, std::int64_t ldc,
                                            long long stride_c, std::int64_t batch_count) {
  return gemm_strided_batched(cblas_dgemm, handle, on_a, on_b, m, n, k, *alpha, a, lda, stride_a, b,
                              ldb, stride_b, *beta, c, ldc, stride_c, batch_count);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
