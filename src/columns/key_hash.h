// The engine's own hash of keys, for exchanges and tables that no user can observe. It is much cheaper than
// Spark's and unrelated to it. Keys that Spark groups together hash alike, encoded or not.
#pragma once

#include <cstdint>
#include <span>

#include "base/pool_array.h"
#include "columns/batch.h"

namespace croupier {

inline uint64_t MixWord(uint64_t word) {
  const __uint128_t product = static_cast<__uint128_t>(word ^ 0x2d358dccaa6c78a5U) * 0x9e3779b97f4a7c15U;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// Spreads hashes evenly over [0, count). Different `round`s spread them independently.
inline uint32_t BucketOf(uint64_t hash, uint32_t count, uint64_t round = 0) {
  return static_cast<uint32_t>((MixWord(hash + round * 0x8bb84b93962eacc9U) >> 32) * count >> 32);
}

// Stores the hash of value first + i in hashes[i].
void HashBytes(const ByteValues& values, int64_t first, std::span<uint64_t> hashes);

// One hash for each row of all the columns of `keys`.
PoolArray<uint64_t> HashKeys(const Batch& keys);

// The values in a form that is equal exactly when Spark groups them together: a string column decoded, and
// any other as EncodeKeys gives it. Only the first form has nulls.
Column KeyBytes(const Column& column);

}  // namespace croupier
