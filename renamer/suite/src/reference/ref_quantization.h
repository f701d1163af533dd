/// @file ref_quantization.h
/// The affine mapping of one element, written for clarity.
#ifndef QUANTLIB_REFERENCE_REF_QUANTIZATION_H_
#define QUANTLIB_REFERENCE_REF_QUANTIZATION_H_

#include "quantlib/types.h"

namespace quantlib {

/// The level nearest to element `index`, which may lie outside the type's range.
float NearestLevel(float value, const QuantizationInfo& info, int64_t index);
float Saturate(float level, DataType type);
float RealValue(float level, const QuantizationInfo& info, int64_t index);

}  // namespace quantlib

#endif  // QUANTLIB_REFERENCE_REF_QUANTIZATION_H_
