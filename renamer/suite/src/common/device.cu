#include "common/device.cuh"
#include "quantlib/api.h"

namespace quantlib {

const char* cuda_device_name() {
  thread_local cudaDeviceProp properties;
  return cudaGetDeviceProperties(&properties, 0) == cudaSuccess ? properties.name : nullptr;
}

}  // namespace quantlib
