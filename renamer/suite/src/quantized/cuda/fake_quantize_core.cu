/// @file fake_quantize_core.cu
/// The rounding of affine_quantizer.cu without its storage, and the mask for the backward pass.
#include "affine.cuh"
#include "quantlib/api.h"

namespace quantlib {
namespace {

__global__ void FakeQuantizeKernel(const float* __restrict__ input, int64_t count, QuantizationInfo info,
                                   Range range, float* __restrict__ output, uint8_t* __restrict__ mask) {
  for (int64_t i = FirstIndex(); i < count; i += GridStride()) {
    const Affine affine = AffineAt(info, i);
    const float level = affine.Level(input[i]);
    const float clamped = Clamp(level, range);
    output[i] = affine.Value(clamped);
    mask[i] = level == clamped;
  }
}

}  // namespace

int cuda_fake_quantize(const float* input, int64_t count, DataType type, const QuantizationInfo* info,
                       float* output, uint8_t* mask) {
  return Guarded([&] {
    CheckInfo(type, *info);
    const DeviceInfo device_info(*info);
    const DeviceArray<float> values(input, count), rounded(count);
    const DeviceArray<uint8_t> passed(count);
    FakeQuantizeKernel<<<BlocksFor(count), kThreads>>>(values.data(), count, device_info.view(),
                                                       RangeOf(type), rounded.data(), passed.data());
    rounded.CopyTo(output);
    passed.CopyTo(mask);
  });
}

}  // namespace quantlib
