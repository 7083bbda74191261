// Small moves over raw memory that the kernels share.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string_view>

namespace croupier {

static_assert(std::endian::native == std::endian::little);

template <typename T>
T Load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <typename T>
void Store(void* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

// Copies short values with whole-vector moves. It may read up to `readable_end` and write up to
// kSlackBytes past the copy.
inline void CopyWithSlack(void* to, const char* from, size_t size, const char* readable_end) {
  if (readable_end - from >= 64 && size <= 64) [[likely]] {
    std::memcpy(to, from, 32);
    if (size > 32) std::memcpy(static_cast<char*>(to) + 32, from + 32, 32);
  } else if (size > 0) {
    std::memcpy(to, from, size);
  }
}

// The first eight bytes as a number that compares as they do, padded with zeros.
inline uint64_t LeadingWord(std::string_view bytes) {
  if (bytes.size() >= 8) return __builtin_bswap64(Load<uint64_t>(bytes.data()));
  uint64_t word = 0;
  for (size_t i = 0; i < bytes.size(); ++i) word |= uint64_t{static_cast<uint8_t>(bytes[i])} << (56 - 8 * i);
  return word;
}

inline size_t CommonPrefix(std::string_view a, std::string_view b) {
  const size_t most = std::min(a.size(), b.size());
  size_t same = 0;
  for (; same + 8 <= most; same += 8) {
    const uint64_t difference = Load<uint64_t>(a.data() + same) ^ Load<uint64_t>(b.data() + same);
    if (difference != 0) return same + std::countr_zero(difference) / 8;
  }
  while (same < most && a[same] == b[same]) ++same;
  return same;
}

// Arrow's offsets are 32 bits wide. Batches are cut by bytes, so only a caller's mistake gets here.
inline void CheckFitsOffsets(int64_t total) {
  if (total > INT32_MAX) throw std::length_error("a single batch of a column would pass 2 GiB");
}

// Calls `function` with a value of the unsigned type that is `width` bytes wide: 1, 2, 4 or 8.
template <typename Function>
auto WithUnsigned(int width, Function function) {
  if (width == 1) return function(uint8_t{});
  if (width == 2) return function(uint16_t{});
  if (width == 4) return function(uint32_t{});
  return function(uint64_t{});
}

inline bool IsWordWidth(int width) { return width == 1 || width == 2 || width == 4 || width == 8; }

}  // namespace croupier
