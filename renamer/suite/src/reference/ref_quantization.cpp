#include "ref_quantization.h"

#include <math.h>

#include "common/utils.h"
#include "quantlib/api.h"

namespace quantlib {
namespace {

int64_t ChannelOf(const QuantizationInfo& info, int64_t index) { return index / info.inner % info.channels; }

}  // namespace

float NearestLevel(float value, const QuantizationInfo& info, int64_t index) {
  const int64_t channel = ChannelOf(info, index);
  return nearbyintf(value / info.scales[channel]) + info.zero_points[channel];
}

float Saturate(float level, DataType type) {
  const Range range = RangeOf(type);
  return level > range.highest ? range.highest : level >= range.lowest ? level : range.lowest;
}

float RealValue(float level, const QuantizationInfo& info, int64_t index) {
  const int64_t channel = ChannelOf(info, index);
  return (level - info.zero_points[channel]) * info.scales[channel];
}

int ref_quantization(const float* input, int64_t count, DataType type, const QuantizationInfo* info,
                     void* output) {
  return Guarded([&] {
    CheckInfo(type, *info);
    WithStorage(type, [&](auto zero) {
      auto* stored = static_cast<decltype(zero)*>(output);
      for (int64_t i = 0; i < count; ++i) stored[i] = Saturate(NearestLevel(input[i], *info, i), type);
    });
  });
}

int ref_dequantization(const void* input, int64_t count, DataType type, const QuantizationInfo* info,
                       float* output) {
  return Guarded([&] {
    CheckInfo(type, *info);
    WithStorage(type, [&](auto zero) {
      const auto* stored = static_cast<const decltype(zero)*>(input);
      for (int64_t i = 0; i < count; ++i) output[i] = RealValue(stored[i], *info, i);
    });
  });
}

}  // namespace quantlib
