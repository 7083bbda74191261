#include "columns/bit_packing.h"

#include <algorithm>
#include <array>
#include <utility>

#include "columns/raw_bytes.h"

namespace croupier {
namespace {

// Eight values fill `Width` whole bytes, so within a group every shift is a constant.
constexpr size_t kGroup = 8;
constexpr size_t kOverreadBytes = 16;

template <typename T, int Width>
void PackGroups(const T* __restrict values, size_t groups, T base, uint8_t* __restrict out) {
  for (size_t group = 0; Width > 0 && group < groups; ++group, values += kGroup, out += Width) {
    uint64_t word = 0;
#pragma GCC unroll 8
    for (int i = 0; i < static_cast<int>(kGroup); ++i) {
      const uint64_t value = static_cast<T>(values[i] - base);
      const int bit = i * Width % 64;
      word |= value << bit;
      if (bit + Width >= 64) {
        Store(out + i * Width / 64 * 8, word);
        word = value >> 1 >> (63 - bit);
      }
    }
    if constexpr (Width % 8 != 0) Store(out + Width / 8 * 8, word);
  }
}

template <typename T, int Width>
void UnpackGroups(const uint8_t* __restrict packed, size_t groups, T base, T* __restrict out) {
  constexpr uint64_t kMask = Width == 64 ? UINT64_MAX : (uint64_t{1} << Width % 64) - 1;
  for (size_t group = 0; group < groups; ++group, packed += Width, out += kGroup) {
#pragma GCC unroll 8
    for (int i = 0; i < static_cast<int>(kGroup); ++i) {
      const uint8_t* first = packed + i * Width / 8;
      const int bit = i * Width % 8;
      uint64_t value = Load<uint64_t>(first) >> bit;
      if (bit + Width > 64) value |= uint64_t{first[8]} << (64 - bit) % 64;
      out[i] = static_cast<T>(base + (value & kMask));
    }
  }
}

template <typename T, int... Widths>
constexpr auto Packers(std::integer_sequence<int, Widths...>) {
  return std::array{&PackGroups<T, Widths>...};
}

template <typename T, int... Widths>
constexpr auto Unpackers(std::integer_sequence<int, Widths...>) {
  return std::array{&UnpackGroups<T, Widths>...};
}

template <typename T>
using AllWidths = std::make_integer_sequence<int, 8 * sizeof(T) + 1>;

}  // namespace

template <typename T>
void PackBits(const T* values, size_t count, T base, int width, uint8_t* out) {
  static constexpr auto kPackers = Packers<T>(AllWidths<T>());
  const size_t groups = count / kGroup;
  kPackers[width](values, groups, base, out);
  if (count % kGroup == 0) return;
  std::array<T, kGroup> last;
  last.fill(base);
  std::copy(values + groups * kGroup, values + count, last.begin());
  kPackers[width](last.data(), 1, base, out + groups * width);
}

template <typename T>
void UnpackBits(std::span<const uint8_t> packed, size_t count, T base, int width, T* out) {
  static constexpr auto kUnpackers = Unpackers<T>(AllWidths<T>());
  const size_t groups = (count + kGroup - 1) / kGroup;
  if (width == 0) {
    std::fill_n(out, groups * kGroup, base);
    return;
  }
  size_t group = groups;
  if (groups * width + kOverreadBytes > packed.size()) [[unlikely]] {
    group = packed.size() > kOverreadBytes ? (packed.size() - kOverreadBytes) / width : 0;
  }
  kUnpackers[width](packed.data(), group, base, out);
  for (; group < groups; ++group) {
    std::array<uint8_t, 64 + kOverreadBytes> padded{};
    const auto rest = packed.subspan(std::min(group * width, packed.size()));
    std::copy_n(rest.begin(), std::min<size_t>(rest.size(), width), padded.begin());
    kUnpackers[width](padded.data(), 1, base, out + group * kGroup);
  }
}

template void PackBits(const uint8_t*, size_t, uint8_t, int, uint8_t*);
template void PackBits(const uint16_t*, size_t, uint16_t, int, uint8_t*);
template void PackBits(const uint32_t*, size_t, uint32_t, int, uint8_t*);
template void PackBits(const uint64_t*, size_t, uint64_t, int, uint8_t*);
template void UnpackBits(std::span<const uint8_t>, size_t, uint8_t, int, uint8_t*);
template void UnpackBits(std::span<const uint8_t>, size_t, uint16_t, int, uint16_t*);
template void UnpackBits(std::span<const uint8_t>, size_t, uint32_t, int, uint32_t*);
template void UnpackBits(std::span<const uint8_t>, size_t, uint64_t, int, uint64_t*);

}  // namespace croupier
