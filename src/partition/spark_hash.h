// Spark SQL's Murmur3 hash, bit for bit. A type that Spark lacks hashes as the type Spark reads it as.
#pragma once

#include <cstdint>
#include <span>

#include "base/status.h"
#include "columns/batch.h"

namespace croupier {

inline constexpr uint32_t kSparkHashSeed = 42;

// Fails, naming the column, for a type that Spark cannot hash.
Status CheckHashable(const arrow::Field& field);

// Folds the column into each row's running hash; nulls leave it alone. Start from kSparkHashSeed.
// REQUIRES: hashes.size() == column.length
void UpdateSparkHash(const arrow::ArrayData& column, std::span<uint32_t> hashes);
// The same for Spark's xxhash64. REQUIRES: the column is not encoded.
void UpdateSparkXxHash(const arrow::ArrayData& column, std::span<uint64_t> hashes);

}  // namespace croupier
