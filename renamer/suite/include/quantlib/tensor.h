/// @file tensor.h
/// Named tensors that own their values, on the reference backend.
#ifndef QUANTLIB_TENSOR_H_
#define QUANTLIB_TENSOR_H_

#include <stdexcept>
#include <string>
#include <vector>

#include "quantlib/api.h"

namespace quantlib {

template <typename T>
struct Tensor {
  std::string label;
  std::vector<T> values;
};

inline Tensor<uint8_t> pack(const Tensor<float>& input, const QuantizationInfo& info,
                            const std::string& name = "tensor") {
  Tensor<uint8_t> output{name, std::vector<uint8_t>(input.values.size())};
  if (ref_quantization(input.values.data(), input.values.size(), DataType::QuantisedAsymm8, &info,
                       output.values.data()) != 0) {
    throw std::invalid_argument(last_error());
  }
  return output;
}

inline Tensor<float> unpack(const Tensor<uint8_t>& input, const QuantizationInfo& info,
                            const std::string& name = "tensor") {
  Tensor<float> output{name, std::vector<float>(input.values.size())};
  if (ref_dequantization(input.values.data(), input.values.size(), DataType::QuantisedAsymm8, &info,
                         output.values.data()) != 0) {
    throw std::invalid_argument(last_error());
  }
  return output;
}

}  // namespace quantlib

#endif  // QUANTLIB_TENSOR_H_
