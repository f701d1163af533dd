/// @file int_repr.cu
/// The integers that a quantised tensor stores.
#include "common/device.cuh"
#include "quantlib/api.h"

namespace quantlib {
namespace {

template <typename Stored>
__global__ void IntReprKernel(const Stored* __restrict__ input, int64_t count, int32_t* __restrict__ output) {
  for (int64_t i = FirstIndex(); i < count; i += GridStride()) output[i] = input[i];
}

}  // namespace

int cuda_int_repr(const void* input, int64_t count, DataType type, int32_t* output) {
  return Guarded([&] {
    WithStorage(type, [&](auto zero) {
      const DeviceArray<decltype(zero)> stored(input, count);
      const DeviceArray<int32_t> widened(count);
      IntReprKernel<<<BlocksFor(count), kThreads>>>(stored.data(), count, widened.data());
      widened.CopyTo(output);
    });
  });
}

}  // namespace quantlib
