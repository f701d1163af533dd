/// @file affine.cuh
/// The affine mapping, on the device.
#ifndef QUANTLIB_QUANTIZED_CUDA_AFFINE_CUH_
#define QUANTLIB_QUANTIZED_CUDA_AFFINE_CUH_

#include "common/device.cuh"

namespace quantlib {

/// Levels are held as floats, which are exact for every storage type, until they are clamped.
struct Affine {
  float scale;
  int32_t zero_point;

  __device__ float Level(float value) const { return rintf(value / scale) + zero_point; }
  __device__ float Value(float level) const { return (level - zero_point) * scale; }
};

__device__ inline float Clamp(float level, Range range) {
  return fminf(fmaxf(level, range.lowest), range.highest);
}

__device__ inline Affine AffineAt(const QuantizationInfo& info, int64_t index) {
  // A 64-bit division is slow, and per tensor no thread needs it.
  const int64_t channel = info.channels == 1 ? 0 : index / info.inner % info.channels;
  return {info.scales[channel], info.zero_points[channel]};
}

/// A copy of a @ref QuantizationInfo that kernels can read.
class DeviceInfo {
 public:
  explicit DeviceInfo(const QuantizationInfo& host)
      : scales_(host.scales, host.channels),
        zero_points_(host.zero_points, host.channels),
        view_{scales_.data(), zero_points_.data(), host.channels, host.inner} {}

  QuantizationInfo view() const { return view_; }

 private:
  DeviceArray<float> scales_;
  DeviceArray<int32_t> zero_points_;
  QuantizationInfo view_;
};

}  // namespace quantlib

#endif  // QUANTLIB_QUANTIZED_CUDA_AFFINE_CUH_
