// Stores each string as the length that it shares with the one before, and the rest. For paths, URLs, ids
// and sorted text this removes most bytes at a fraction of a codec's cost.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/pool_array.h"
#include "columns/batch.h"

namespace croupier {

struct FrontCoded {
  PoolArray<uint32_t> prefix_lengths;
  PoolArray<uint32_t> suffix_lengths;
  PoolArray<char> suffixes;
};

// The share of bytes that front coding removes from a sample of the rows.
double FrontCodingSavings(const ByteValues& values, int64_t count);

// Replaces the contents of `out`.
void FrontEncode(const ByteValues& values, int64_t count, FrontCoded& out);

// Appends `count` strings to `chars` and their end offsets to `offsets`, and advances `suffixes`.
// `previous` is the string before the first. Throws DamagedData if the lengths do not fit.
void FrontDecode(const uint32_t* prefix_lengths, const uint32_t* suffix_lengths, size_t count,
                 std::span<const uint8_t>& suffixes, std::string_view previous, PoolArray<int32_t>& offsets,
                 PoolArray<char>& chars);

}  // namespace croupier
