#include "quantlib/api.h"
#include "utils.h"

namespace quantlib {
namespace {

thread_local const char* latest_error = "";

}  // namespace

int Fail(const char* message) {
  latest_error = message;
  return 1;
}

const char* last_error() { return latest_error; }

const char* serialized_name(DataType type) {
  switch (type) {
    case DataType::QuantisedAsymm8:
      return "QuantisedAsymm8";
    case DataType::QuantisedSymm16:
      return "QuantisedSymm16";
    default:
      return "Float32";
  }
}

Range RangeOf(DataType type) {
  Require(type != DataType::Float32, "not a quantised type");
  return type == DataType::QuantisedAsymm8 ? Range{0, 255} : Range{-32767, 32767};
}

void CheckInfo(DataType type, const QuantizationInfo& info) {
  Require(info.channels > 0 && info.inner > 0, "there must be a channel, with an element");
  const Range range = RangeOf(type);
  for (int64_t channel = 0; channel < info.channels; ++channel) {
    const int32_t zero_point = info.zero_points[channel];
    Require(info.scales[channel] > 0, "a scale must be positive");
    Require(range.lowest <= zero_point && zero_point <= range.highest, "a zero point is out of range");
    Require(type != DataType::QuantisedSymm16 || zero_point == 0, "a symmetric type has its zero at 0");
  }
}

void CheckBags(const QuantizationInfo& info, const int64_t* indices, const int64_t* offsets, int64_t bags) {
  CheckInfo(DataType::QuantisedAsymm8, info);
  Require(offsets[0] == 0, "the first bag must start at 0");
  for (int64_t bag = 0; bag < bags; ++bag) {
    Require(offsets[bag] <= offsets[bag + 1], "offsets must not decrease");
  }
  for (int64_t i = 0; i < offsets[bags]; ++i) {
    Require(0 <= indices[i] && indices[i] < info.channels, "an index is outside the table");
  }
}

}  // namespace quantlib
