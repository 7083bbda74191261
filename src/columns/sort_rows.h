// The in-memory sort.
#pragma once

#include <cstdint>
#include <span>

#include "base/pool_array.h"
#include "columns/batch.h"
#include "columns/sort_key.h"

namespace croupier {

// The working memory of SortRows, beyond the batch itself.
inline constexpr int64_t kSortBytesPerRow = 36;

// The batch's row numbers in key order. Equal keys keep their input order.
PoolArray<uint32_t> SortRows(const Batch& batch, std::span<const SortKey> keys);

}  // namespace croupier
