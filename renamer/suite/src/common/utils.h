/// @file utils.h
/// Errors, argument checks and type dispatch, for both backends.
#ifndef QUANTLIB_COMMON_UTILS_H_
#define QUANTLIB_COMMON_UTILS_H_

#include "quantlib/types.h"

namespace quantlib {

/// Thrown within the library. The message is a literal, or one of CUDA's.
struct Error {
  const char* message;
};

inline void Require(bool condition, const char* message) {
  if (!condition) throw Error{message};
}

/// Remembers the cause for this thread, and returns the status of a failure.
int Fail(const char* message);

/// Runs the body of an exported function, whose callers cannot catch.
template <typename Body>
int Guarded(Body body) {
  try {
    body();
    return 0;
  } catch (const Error& error) {
    return Fail(error.message);
  } catch (...) {
    return Fail("out of memory");
  }
}

/// Calls `visit` with a value of the integer type that stores `type`.
template <typename Visit>
void WithStorage(DataType type, Visit visit) {
  switch (type) {
    case DataType::QuantisedAsymm8:
      return visit(uint8_t{});
    case DataType::QuantisedSymm16:
      return visit(int16_t{});
    default:
      throw Error{"not a quantised type"};
  }
}

void CheckInfo(DataType type, const QuantizationInfo& info);
void CheckBags(const QuantizationInfo& info, const int64_t* indices, const int64_t* offsets, int64_t bags);

}  // namespace quantlib

#endif  // QUANTLIB_COMMON_UTILS_H_
