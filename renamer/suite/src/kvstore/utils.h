/// @file utils.h
/// What the two backends of the key-value store share.
#ifndef QUANTLIB_KVSTORE_UTILS_H_
#define QUANTLIB_KVSTORE_UTILS_H_

#include "common/utils.h"

namespace quantlib {

inline void CheckKeys(const int64_t* keys, int64_t count, int64_t limit) {
  Require(limit > 0, "the store has no rows");
  for (int64_t i = 0; i < count; ++i) {
    Require(0 <= keys[i] && keys[i] < limit, "a key is outside the store");
  }
}

}  // namespace quantlib

#endif  // QUANTLIB_KVSTORE_UTILS_H_
