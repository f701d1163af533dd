cmake_minimum_required(VERSION 3.18)

# Machine code for this machine's GPU; without one, for the oldest that CUDA 13 supports.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capability ERROR_QUIET)
  if(capability MATCHES "^([0-9]+)\\.([0-9])")
    set(CMAKE_CUDA_ARCHITECTURES "${CMAKE_MATCH_1}${CMAKE_MATCH_2}")
  else()
    set(CMAKE_CUDA_ARCHITECTURES 75)
  endif()
endif()

project(quantlib LANGUAGES CXX CUDA)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)

add_library(quantlib SHARED
  src/common/device.cu
  src/common/types.cpp
  src/kvstore/kvstore.cpp
  src/kvstore/utils.cu
  src/quantized/cuda/affine_quantizer.cu
  src/quantized/cuda/embedding_bag.cu
  src/quantized/cuda/fake_quantize_core.cu
  src/quantized/cuda/fused_observer.cu
  src/quantized/cuda/int_repr.cu
  src/reference/ref_operators.cpp
  src/reference/ref_quantization.cpp)
target_include_directories(quantlib PUBLIC include PRIVATE src)

add_executable(test_tensor tests/test_tensor.cpp)
target_link_libraries(test_tensor PRIVATE quantlib)

add_custom_target(check
  COMMAND test_tensor
  COMMAND ${CMAKE_COMMAND} -E env
          "PYTHONPATH=${PROJECT_SOURCE_DIR}/python" "QUANTLIB_LIBRARY=$<TARGET_FILE:quantlib>"
          ${Python3_EXECUTABLE} -B "${PROJECT_SOURCE_DIR}/tests/test_operators.py"
  VERBATIM)
