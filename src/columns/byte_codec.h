// Writes and reads the small parts of binary formats: bytes, words and variable-length integers.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>

#include "base/pool_array.h"
#include "columns/raw_bytes.h"

namespace croupier {

// Thrown by decoders, and turned into a Status where they are called.
class DamagedData : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void Require(bool condition, const char* otherwise) {
  if (!condition) [[unlikely]] {
    throw DamagedData(otherwise);
  }
}

inline void WriteVarint(uint64_t value, PoolArray<uint8_t>& out) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<uint8_t>(value | 0x80));
  out.push_back(static_cast<uint8_t>(value));
}

inline uint64_t ZigZag(int64_t value) {
  return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
}
inline uint64_t UnZigZag(uint64_t value) { return (value >> 1) ^ (0 - (value & 1)); }

// Every read is checked, and throws DamagedData past the end.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(std::span<const uint8_t> bytes) : rest_(bytes) {}

  std::span<const uint8_t> rest() const { return rest_; }

  std::span<const uint8_t> Take(uint64_t count) {
    Require(count <= rest_.size(), "the data ends too early");
    const auto taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  template <typename T>
  T Read() {
    return Load<T>(Take(sizeof(T)).data());
  }

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      Require(shift < 64, "a number is too long");
      const auto byte = Read<uint8_t>();
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
  }

 private:
  std::span<const uint8_t> rest_;
};

}  // namespace croupier
