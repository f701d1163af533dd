/// @file api.h
/// The C interface. Every pointer is to host memory. Each operation returns 0, or 1 with the cause in
/// @ref last_error. A `cuda_` function gives exactly the result of its `ref_` twin.
#ifndef QUANTLIB_API_H_
#define QUANTLIB_API_H_

#include "quantlib/types.h"

namespace quantlib {
extern "C" {

const char* last_error();

/// The name under which a type is saved in model files. It must never change.
const char* serialized_name(DataType type);

/// The name of the GPU that kernels run on, or null if there is none.
const char* cuda_device_name();

/// Stores `count` real numbers as integers of `type`. Halves round to even.
/// @see ref_dequantization
int ref_quantization(const float* input, int64_t count, DataType type, const QuantizationInfo* info,
                     void* output);
/// @copydoc ref_quantization
int cuda_quantization(const float* input, int64_t count, DataType type, const QuantizationInfo* info,
                      void* output);

/// The real numbers that stored integers stand for.
int ref_dequantization(const void* input, int64_t count, DataType type, const QuantizationInfo* info,
                       float* output);
/// @copydoc ref_dequantization
int cuda_dequantization(const void* input, int64_t count, DataType type, const QuantizationInfo* info,
                        float* output);

/// Quantises and dequantises at once, for training.
/// @param[out] mask 1 where the value was not clamped, so that its gradient passes.
int ref_fake_quantize(const float* input, int64_t count, DataType type, const QuantizationInfo* info,
                      float* output, uint8_t* mask);
/// @copydoc ref_fake_quantize
int cuda_fake_quantize(const float* input, int64_t count, DataType type, const QuantizationInfo* info,
                       float* output, uint8_t* mask);

/// Moves `observed` towards the input's extremes by `momentum`, then fake quantises to that range.
int ref_observe(const float* input, int64_t count, DataType type, float momentum, Observed* observed,
                float* output);
/// @copydoc ref_observe
int cuda_observe(const float* input, int64_t count, DataType type, float momentum, Observed* observed,
                 float* output);

/// The stored integers, widened.
int ref_int_repr(const void* input, int64_t count, DataType type, int32_t* output);
/// @copydoc ref_int_repr
int cuda_int_repr(const void* input, int64_t count, DataType type, int32_t* output);

/// For each bag, the sum of some rows of a table of @ref DataType::QuantisedAsymm8, with a channel for each row.
/// @param offsets Bag `b` holds `indices[offsets[b]]` up to `indices[offsets[b + 1]]`, which is left out.
int ref_embedding_bag(const uint8_t* table, const QuantizationInfo* info, const int64_t* indices,
                      const int64_t* offsets, int64_t bags, float* output);
/// @copydoc ref_embedding_bag
int cuda_embedding_bag(const uint8_t* table, const QuantizationInfo* info, const int64_t* indices,
                       const int64_t* offsets, int64_t bags, float* output);

/// The distinct keys, in order: the rows that a store of `limit` rows must fetch.
/// @param[out] output Has room for `count` keys, of which `found` are written.
int ref_unique(const int64_t* keys, int64_t count, int64_t limit, int64_t* output, int64_t* found);
/// @copydoc ref_unique
int cuda_unique(const int64_t* keys, int64_t count, int64_t limit, int64_t* output, int64_t* found);

}  // extern "C"
}  // namespace quantlib

#endif  // QUANTLIB_API_H_
