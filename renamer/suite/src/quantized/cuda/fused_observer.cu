/// @file fused_observer.cu
/// A min/max observer and the fake quantisation that it steers, with no trip to the host between them.
#include "affine.cuh"
#include "quantlib/api.h"

namespace quantlib {
namespace {

__device__ Observed Nothing() { return {INFINITY, -INFINITY}; }
__device__ Observed Hull(Observed a, Observed b) { return {fminf(a.low, b.low), fmaxf(a.high, b.high)}; }

__device__ Observed WarpHull(Observed own) {
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    own = Hull(own, {__shfl_xor_sync(kWholeWarp, own.low, distance),
                     __shfl_xor_sync(kWholeWarp, own.high, distance)});
  }
  return own;
}

/// Gives every thread the extremes of its whole block.
__device__ Observed BlockHull(Observed own) {
  __shared__ Observed of_warp[kThreads / kWarpSize];
  const int lane = threadIdx.x % kWarpSize;
  own = WarpHull(own);
  if (lane == 0) of_warp[threadIdx.x / kWarpSize] = own;
  __syncthreads();
  return WarpHull(lane < kThreads / kWarpSize ? of_warp[lane] : Nothing());
}

/// The mapping that covers what was observed, and holds 0 exactly.
__device__ Affine Covering(Observed observed, Range range) {
  constexpr float kSmallestScale = 1e-12f;
  const float low = fminf(observed.low, 0), high = fmaxf(observed.high, 0);
  if (range.lowest < 0) return {fmaxf(fmaxf(-low, high) / range.highest, kSmallestScale), 0};
  const float scale = fmaxf((high - low) / range.highest, kSmallestScale);
  return {scale, static_cast<int32_t>(Clamp(rintf(-low / scale), range))};
}

__global__ void ExtremesKernel(const float* __restrict__ input, int64_t count, Observed* of_block) {
  Observed own = Nothing();
  for (int64_t i = FirstIndex(); i < count; i += GridStride()) own = Hull(own, {input[i], input[i]});
  own = BlockHull(own);
  if (threadIdx.x == 0) of_block[blockIdx.x] = own;
}

/// Each block finishes the reduction for itself, which is cheaper than a launch in between.
__global__ void ObserveKernel(const float* __restrict__ input, int64_t count, const Observed* of_block,
                              Observed earlier, float momentum, Range range, Observed* updated,
                              float* __restrict__ output) {
  Observed now = Nothing();
  for (int block = threadIdx.x; block < gridDim.x; block += blockDim.x) now = Hull(now, of_block[block]);
  now = BlockHull(now);
  if (earlier.low <= earlier.high) {
    now = {fmaf(momentum, now.low - earlier.low, earlier.low),
           fmaf(momentum, now.high - earlier.high, earlier.high)};
  }
  if (FirstIndex() == 0) *updated = now;
  const Affine affine = Covering(now, range);
  for (int64_t i = FirstIndex(); i < count; i += GridStride()) {
    output[i] = affine.Value(Clamp(affine.Level(input[i]), range));
  }
}

}  // namespace

int cuda_observe(const float* input, int64_t count, DataType type, float momentum, Observed* observed,
                 float* output) {
  return Guarded([&] {
    Require(count > 0, "there is nothing to observe");
    const int blocks = BlocksFor(count);
    const DeviceArray<float> values(input, count), rounded(count);
    const DeviceArray<Observed> of_block(blocks), updated(1);
    ExtremesKernel<<<blocks, kThreads>>>(values.data(), count, of_block.data());
    ObserveKernel<<<blocks, kThreads>>>(values.data(), count, of_block.data(), *observed, momentum,
                                        RangeOf(type), updated.data(), rounded.data());
    updated.CopyTo(observed);
    rounded.CopyTo(output);
  });
}

}  // namespace quantlib
