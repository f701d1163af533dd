/// @file device.cuh
/// Device memory and launch sizes.
#ifndef QUANTLIB_COMMON_DEVICE_CUH_
#define QUANTLIB_COMMON_DEVICE_CUH_

#include <cuda_runtime.h>

#include "common/utils.h"

namespace quantlib {

constexpr int kThreads = 256;
constexpr int kWarpSize = 32;
constexpr unsigned kWholeWarp = 0xffffffffu;

inline void Check(cudaError_t status) { Require(status == cudaSuccess, cudaGetErrorString(status)); }

/// Enough blocks to fill a GPU. Kernels stride over what is left.
inline int BlocksFor(int64_t count) {
  constexpr int kMostBlocks = 1024;
  const int64_t blocks = count / kThreads + 1;
  return blocks < kMostBlocks ? static_cast<int>(blocks) : kMostBlocks;
}

__device__ inline int64_t FirstIndex() { return int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline int64_t GridStride() { return int64_t{gridDim.x} * blockDim.x; }

template <typename T>
class DeviceArray {
 public:
  explicit DeviceArray(int64_t count) : count_(count) { Check(cudaMalloc(&data_, count * sizeof(T))); }
  DeviceArray(const void* host, int64_t count) : DeviceArray(count) {
    Check(cudaMemcpy(data_, host, count * sizeof(T), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  T* data() const { return data_; }

  /// Waits for the kernels launched so far, and reports their errors.
  void CopyTo(void* host) const {
    Check(cudaGetLastError());
    Check(cudaMemcpy(host, data_, count_ * sizeof(T), cudaMemcpyDeviceToHost));
  }

 private:
  T* data_ = nullptr;
  int64_t count_;
};

}  // namespace quantlib

#endif  // QUANTLIB_COMMON_DEVICE_CUH_
