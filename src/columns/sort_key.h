// Spark's order: -0.0 equals 0.0, NaN equals NaN and is above every number, strings compare as unsigned
// bytes, and arrays and structs compare element by element with nulls first.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/pool_array.h"
#include "base/status.h"
#include "columns/batch.h"

namespace croupier {

struct SortKey {
  int column = 0;
  bool descending = false;
  bool nulls_first = !descending;

  bool operator==(const SortKey&) const = default;
};

std::vector<SortKey> AscendingKeys(std::span<const int> columns);

// Fails, naming the column, if a key has no order (it holds a map).
Status CheckOrderable(const arrow::Schema& schema, std::span<const SortKey> keys);

// One binary value per row. Values compare bytewise as the rows do, also across batches, and are equal
// exactly when the keys are, so they serve as grouping keys for any type.
Column EncodeKeys(const Batch& batch, std::span<const SortKey> keys);
// The first byte of such a value, unless the first key is null.
inline constexpr char kKeyValueMarker = 2;

// Whether OrderWords accepts columns of this type: booleans and numbers of at most 64 bits.
bool HasOrderWords(const arrow::DataType& type);
// One unsigned word per row that compares as the values do, also across batches. Null rows get any word.
PoolArray<uint64_t> OrderWords(const arrow::ArrayData& column, bool descending);

}  // namespace croupier
