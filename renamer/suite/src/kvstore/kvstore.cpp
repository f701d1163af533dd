#include <algorithm>

#include "./utils.h"
#include "quantlib/api.h"

namespace quantlib {

int ref_unique(const int64_t* keys, int64_t count, int64_t limit, int64_t* output, int64_t* found) {
  return Guarded([&] {
    CheckKeys(keys, count, limit);
    int64_t* end = std::copy_n(keys, count, output);
    std::sort(output, end);
    *found = std::unique(output, end) - output;
  });
}

}  // namespace quantlib
