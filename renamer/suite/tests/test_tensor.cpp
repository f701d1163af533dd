#include <cstdio>

#include "quantlib/tensor.h"

int main() {
  const float scale = 0.25f;
  const int32_t zero_point = 10;
  const quantlib::QuantizationInfo info{&scale, &zero_point, 1, 1};

  const auto packed = quantlib::pack({"weights", {-100.0f, 0.0f, 0.6f}}, info);
  const auto unpacked = quantlib::unpack(packed, info, "restored");

  const bool passed = packed.values == std::vector<uint8_t>{0, 10, 12} && unpacked.label == "restored" &&
                      unpacked.values == std::vector<float>{-2.5f, 0.0f, 0.5f};
  if (!passed) std::fputs("packing and unpacking gave the wrong values\n", stderr);
  return passed ? 0 : 1;
}
