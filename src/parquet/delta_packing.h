// Parquet's DELTA_BINARY_PACKED. T is uint32_t or uint64_t; differences wrap around.
#pragma once

#include <cstdint>
#include <span>

#include "base/pool_array.h"
#include "columns/byte_codec.h"

namespace croupier {

template <typename T>
void WriteDeltas(std::span<const T> values, PoolArray<uint8_t>& out);

// Replaces the contents of `values`. Throws DamagedData, also for more than `most_values`.
template <typename T>
void ReadDeltas(ByteReader& in, size_t most_values, PoolArray<T>& values);

}  // namespace croupier
