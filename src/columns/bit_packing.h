// Packs unsigned integers into `width` bits each, lowest bit first, as Parquet and our blocks store them.
// T is uint8_t, uint16_t, uint32_t or uint64_t. REQUIRES: 0 <= width <= bits of T
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace croupier {

constexpr size_t PackedBytes(size_t count, int width) { return (count * width + 7) / 8; }

// Packs values[i] - base. Writes whole groups of eight values, padded with zeros, and up to 16 bytes more.
// REQUIRES: each difference fits in `width` bits
template <typename T>
void PackBits(const T* values, size_t count, T base, int width, uint8_t* out);

// Stores base + the packed values. It reads only within `packed`, and missing bytes count as zeros; it is
// fastest if `packed` runs on past the values. Writes whole groups of eight values.
template <typename T>
void UnpackBits(std::span<const uint8_t> packed, size_t count, T base, int width, T* out);

}  // namespace croupier
