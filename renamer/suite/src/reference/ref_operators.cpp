#include <math.h>

#include "common/utils.h"
#include "quantlib/api.h"
#include "reference/ref_quantization.h"

namespace quantlib {
namespace {

constexpr float kSmallestScale = 1e-12f;

Observed Updated(Observed earlier, const float* input, int64_t count, float momentum) {
  Observed now{INFINITY, -INFINITY};
  for (int64_t i = 0; i < count; ++i) now = {fminf(now.low, input[i]), fmaxf(now.high, input[i])};
  if (earlier.low > earlier.high) return now;
  return {fmaf(momentum, now.low - earlier.low, earlier.low),
          fmaf(momentum, now.high - earlier.high, earlier.high)};
}

}  // namespace

int ref_fake_quantize(const float* input, int64_t count, DataType type, const QuantizationInfo* info,
                      float* output, uint8_t* mask) {
  return Guarded([&] {
    CheckInfo(type, *info);
    for (int64_t i = 0; i < count; ++i) {
      const float level = NearestLevel(input[i], *info, i);
      output[i] = RealValue(Saturate(level, type), *info, i);
      mask[i] = level == Saturate(level, type);
    }
  });
}

int ref_observe(const float* input, int64_t count, DataType type, float momentum, Observed* observed,
                float* output) {
  return Guarded([&] {
    Require(count > 0, "there is nothing to observe");
    const Range range = RangeOf(type);
    *observed = Updated(*observed, input, count, momentum);
    const float low = fminf(observed->low, 0), high = fmaxf(observed->high, 0);
    const bool symmetric = type == DataType::QuantisedSymm16;
    const float scale = fmaxf((symmetric ? fmaxf(-low, high) : high - low) / range.highest, kSmallestScale);
    const int32_t zero_point = symmetric ? 0 : Saturate(nearbyintf(-low / scale), type);
    const QuantizationInfo info{&scale, &zero_point, 1, 1};
    for (int64_t i = 0; i < count; ++i) {
      output[i] = RealValue(Saturate(NearestLevel(input[i], info, i), type), info, i);
    }
  });
}

int ref_int_repr(const void* input, int64_t count, DataType type, int32_t* output) {
  return Guarded([&] {
    WithStorage(type, [&](auto zero) {
      const auto* stored = static_cast<const decltype(zero)*>(input);
      for (int64_t i = 0; i < count; ++i) output[i] = stored[i];
    });
  });
}

int ref_embedding_bag(const uint8_t* table, const QuantizationInfo* info, const int64_t* indices,
                      const int64_t* offsets, int64_t bags, float* output) {
  return Guarded([&] {
    CheckBags(*info, indices, offsets, bags);
    for (int64_t bag = 0; bag < bags; ++bag) {
      float* sums = output + bag * info->inner;
      for (int64_t column = 0; column < info->inner; ++column) sums[column] = 0;
      for (int64_t member = offsets[bag]; member < offsets[bag + 1]; ++member) {
        const int64_t row = indices[member];
        for (int64_t column = 0; column < info->inner; ++column) {
          const float steps = table[row * info->inner + column] - info->zero_points[row];
          sums[column] = fmaf(steps, info->scales[row], sums[column]);
        }
      }
    }
  });
}

}  // namespace quantlib
