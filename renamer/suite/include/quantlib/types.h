/// @file types.h
/// Data types, and how real numbers map onto them.
#ifndef QUANTLIB_TYPES_H_
#define QUANTLIB_TYPES_H_

#include <cstdint>

namespace quantlib {

enum class DataType : int32_t {
  Float32,
  QuantisedAsymm8,  ///< Unsigned, with any zero point.
  QuantisedSymm16,  ///< Signed, with zero at 0; twice the size of @ref DataType::QuantisedAsymm8.
};

/// One scale and zero point for each channel; a single channel quantises per tensor.
/// Element `i` is in channel `i / inner % channels`.
struct QuantizationInfo {
  const float* scales;
  const int32_t* zero_points;
  int64_t channels;
  int64_t inner;  ///< How many neighbouring elements share a channel.
};

/// The integers that a data type may hold, both ends included.
struct Range {
  int32_t lowest;
  int32_t highest;
};

/// A moving average of each batch's extremes. It starts empty, with `low` above `high`.
struct Observed {
  float low;
  float high;
};

Range RangeOf(DataType type);

}  // namespace quantlib

#endif  // QUANTLIB_TYPES_H_
