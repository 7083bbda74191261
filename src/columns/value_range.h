// The least and greatest of some numbers, with vector instructions chosen at run time.
#pragma once

#include <cstddef>
#include <cstdint>

namespace croupier {

template <typename T>
struct ValueRange {
  T least;
  T most;
};

// T is a signed or unsigned integer of 8 to 64 bits. REQUIRES: count > 0
template <typename T>
ValueRange<T> RangeOf(const T* values, size_t count);

}  // namespace croupier
