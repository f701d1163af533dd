/// @file utils.cu
/// Distinct keys without a sort: mark each in a bitmap, then read the bitmap out in order.
#include "common/device.cuh"
#include "kvstore/utils.h"
#include "quantlib/api.h"

namespace quantlib {
namespace {

constexpr int kBits = 32;

__global__ void MarkKernel(const int64_t* __restrict__ keys, int64_t count, unsigned* bitmap) {
  for (int64_t i = FirstIndex(); i < count; i += GridStride()) {
    atomicOr(&bitmap[keys[i] / kBits], 1u << keys[i] % kBits);
  }
}

/// One block. A prefix sum of the words' bit counts tells each thread where its keys go.
__global__ void CollectKernel(const unsigned* __restrict__ bitmap, int64_t words, int64_t* output,
                              int64_t* found) {
  __shared__ int up_to[kThreads];
  int64_t written = 0;
  for (int64_t first = 0; first < words; first += kThreads) {
    const int64_t word = first + threadIdx.x;
    unsigned bits = word < words ? bitmap[word] : 0;
    up_to[threadIdx.x] = __popc(bits);
    for (int distance = 1; distance < kThreads; distance *= 2) {
      __syncthreads();
      const int earlier = threadIdx.x >= distance ? up_to[threadIdx.x - distance] : 0;
      __syncthreads();
      up_to[threadIdx.x] += earlier;
    }
    __syncthreads();
    int64_t* next = output + written + up_to[threadIdx.x] - __popc(bits);
    for (; bits != 0; bits &= bits - 1) *next++ = word * kBits + __ffs(bits) - 1;
    written += up_to[kThreads - 1];
    __syncthreads();
  }
  if (threadIdx.x == 0) *found = written;
}

}  // namespace

int cuda_unique(const int64_t* keys, int64_t count, int64_t limit, int64_t* output, int64_t* found) {
  return Guarded([&] {
    CheckKeys(keys, count, limit);
    const int64_t words = (limit + kBits - 1) / kBits;
    const DeviceArray<int64_t> device_keys(keys, count), total(1);
    const DeviceArray<unsigned> bitmap(words);
    Check(cudaMemset(bitmap.data(), 0, words * sizeof(unsigned)));
    MarkKernel<<<BlocksFor(count), kThreads>>>(device_keys.data(), count, bitmap.data());
    CollectKernel<<<1, kThreads>>>(bitmap.data(), words, device_keys.data(), total.data());
    total.CopyTo(found);
    device_keys.CopyTo(output);
  });
}

}  // namespace quantlib
