// Spark's variant of 32-bit Murmur3, one value at a time, and over arrays with vector instructions.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "columns/raw_bytes.h"

namespace croupier::murmur3 {

inline constexpr uint32_t kWordFactor1 = 0xcc9e2d51;
inline constexpr uint32_t kWordFactor2 = 0x1b873593;
inline constexpr uint32_t kStateOffset = 0xe6546b64;
inline constexpr uint32_t kFinishFactor1 = 0x85ebca6b;
inline constexpr uint32_t kFinishFactor2 = 0xc2b2ae35;

inline uint32_t Mix(uint32_t state, uint32_t word) {
  return std::rotl(state ^ std::rotl(word * kWordFactor1, 15) * kWordFactor2, 13) * 5 + kStateOffset;
}

inline uint32_t Finish(uint32_t state, uint32_t length) {
  state ^= length;
  state = (state ^ state >> 16) * kFinishFactor1;
  state = (state ^ state >> 13) * kFinishFactor2;
  return state ^ state >> 16;
}

inline uint32_t HashInt(int32_t value, uint32_t seed) { return Finish(Mix(seed, value), 4); }

inline uint32_t HashLong(int64_t value, uint32_t seed) {
  return Finish(Mix(Mix(seed, static_cast<uint32_t>(value)), static_cast<uint32_t>(value >> 32)), 8);
}

// Unlike standard Murmur3, each byte of the tail is sign-extended and mixed as a word of its own.
inline uint32_t HashBytes(std::string_view bytes, uint32_t seed) {
  size_t at = 0;
  for (; at + 4 <= bytes.size(); at += 4) seed = Mix(seed, Load<uint32_t>(bytes.data() + at));
  for (; at < bytes.size(); ++at)
    seed = Mix(seed, static_cast<uint32_t>(int32_t{static_cast<int8_t>(bytes[at])}));
  return Finish(seed, static_cast<uint32_t>(bytes.size()));
}

// Each hash is the seed of its row, and is replaced by the result.
void HashInts(const int32_t* values, std::span<uint32_t> hashes);
void HashLongs(const int64_t* values, std::span<uint32_t> hashes);

}  // namespace croupier::murmur3
