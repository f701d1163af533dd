/// @file embedding_bag.cu
/// Sums of table rows that are dequantised as they are read.
#include "affine.cuh"
#include "quantlib/api.h"

namespace quantlib {
namespace {

/// One thread for each column of each bag, so that a warp reads a row in one piece and needs no atomics.
__global__ void EmbeddingBagKernel(const uint8_t* __restrict__ table, QuantizationInfo info,
                                   const int64_t* __restrict__ indices, const int64_t* __restrict__ offsets,
                                   int64_t count, float* __restrict__ output) {
  for (int64_t i = FirstIndex(); i < count; i += GridStride()) {
    const int64_t bag = i / info.inner, column = i % info.inner;
    float sum = 0;
    for (int64_t member = offsets[bag]; member < offsets[bag + 1]; ++member) {
      const int64_t row = indices[member];
      const float steps = table[row * info.inner + column] - info.zero_points[row];
      sum = fmaf(steps, info.scales[row], sum);
    }
    output[i] = sum;
  }
}

}  // namespace

int cuda_embedding_bag(const uint8_t* table, const QuantizationInfo* info, const int64_t* indices,
                       const int64_t* offsets, int64_t bags, float* output) {
  return Guarded([&] {
    CheckBags(*info, indices, offsets, bags);
    const int64_t count = bags * info->inner;
    const DeviceInfo device_info(*info);
    const DeviceArray<uint8_t> rows(table, info->channels * info->inner);
    const DeviceArray<int64_t> members(indices, offsets[bags]), starts(offsets, bags + 1);
    const DeviceArray<float> sums(count);
    EmbeddingBagKernel<<<BlocksFor(count), kThreads>>>(rows.data(), device_info.view(), members.data(),
                                                       starts.data(), count, sums.data());
    sums.CopyTo(output);
  });
}

}  // namespace quantlib
