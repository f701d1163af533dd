/// @file affine_quantizer.cu
/// @ref cuda_quantization and @ref cuda_dequantization, per tensor and per channel.
#include "affine.cuh"
#include "quantlib/api.h"

namespace quantlib {
namespace {

template <typename Stored>
__global__ void QuantizationKernel(const float* __restrict__ input, int64_t count, QuantizationInfo info,
                                   Range range, Stored* __restrict__ output) {
  for (int64_t i = FirstIndex(); i < count; i += GridStride()) {
    output[i] = static_cast<Stored>(Clamp(AffineAt(info, i).Level(input[i]), range));
  }
}

template <typename Stored>
__global__ void DequantizationKernel(const Stored* __restrict__ input, int64_t count, QuantizationInfo info,
                                     float* __restrict__ output) {
  for (int64_t i = FirstIndex(); i < count; i += GridStride()) {
    output[i] = AffineAt(info, i).Value(input[i]);
  }
}

}  // namespace

int cuda_quantization(const float* input, int64_t count, DataType type, const QuantizationInfo* info,
                      void* output) {
  return Guarded([&] {
    CheckInfo(type, *info);
    const DeviceInfo device_info(*info);
    const DeviceArray<float> values(input, count);
    WithStorage(type, [&](auto zero) {
      const DeviceArray<decltype(zero)> stored(count);
      QuantizationKernel<<<BlocksFor(count), kThreads>>>(values.data(), count, device_info.view(),
                                                         RangeOf(type), stored.data());
      stored.CopyTo(output);
    });
  });
}

int cuda_dequantization(const void* input, int64_t count, DataType type, const QuantizationInfo* info,
                        float* output) {
  return Guarded([&] {
    CheckInfo(type, *info);
    const DeviceInfo device_info(*info);
    const DeviceArray<float> values(count);
    WithStorage(type, [&](auto zero) {
      const DeviceArray<decltype(zero)> stored(input, count);
      DequantizationKernel<<<BlocksFor(count), kThreads>>>(stored.data(), count, device_info.view(),
                                                           values.data());
      values.CopyTo(output);
    });
  });
}

}  // namespace quantlib
