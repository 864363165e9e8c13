#pragma once

#include <algorithm>

#include "kernels/kernels.h"
#include "runtime/arrays.h"

namespace fastlogit::gpu {

/// Takes coefficients to the device, as type C, in one copy.
template <class C>
class ModelBuffer {
 public:
  /// The caller must wait on `stream` before the next call, which reuses the pinned memory.
  template <class T>
  DeviceModels<C> send(const DeviceRows<T>& data, const Stream& stream,
                       std::span<const double> coefficients, std::span<const double> shift = {},
                       std::span<const double> scale = {}) {
    const Index count = std::ssize(coefficients) / (data.features + 1);
    const Index shift_at = count * data.pitch();
    const Index scale_at = shift_at + (shift.empty() ? 0 : data.pitch());
    const Index intercepts_at = scale_at + (scale.empty() ? 0 : data.pitch());
    const Index size = intercepts_at + count;
    C* host = host_.ensure(size);
    std::fill_n(host, size, C{0});
    for (Index k = 0; k < count; ++k) {
      const double* model = &coefficients[k * (data.features + 1)];
      std::copy_n(model, data.features, host + k * data.pitch());
      host[intercepts_at + k] = static_cast<C>(model[data.features]);
    }
    std::copy(shift.begin(), shift.end(), host + shift_at);
    std::copy(scale.begin(), scale.end(), host + scale_at);
    C* device = device_.ensure(size);
    stream.upload(device, host, size);
    return {count, device, device + intercepts_at, shift.empty() ? nullptr : device + shift_at,
            scale.empty() ? nullptr : device + scale_at};
  }

  void release_if_over(Index max_bytes) {
    host_.release_if_over(max_bytes);
    device_.release_if_over(max_bytes);
  }

 private:
  PinnedArray<C> host_;
  DeviceArray<C> device_;
};

}  // namespace fastlogit::gpu
