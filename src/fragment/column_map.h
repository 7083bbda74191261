// Changes a column's type at any depth: between what a Parquet file stores and what Spark means by it.
#pragma once

#include <functional>
#include <vector>

#include "base/pool_array.h"
#include "base/status.h"
#include "columns/batch.h"

namespace croupier {

using ColumnMap = std::function<Result<Column>(const Column&)>;

// The same bytes as `type`, which has the same layout. The column may be encoded.
Column Reinterpret(const Column& column, const TypePtr& type);

// Gives `map` a column's values, or the dictionary of an encoded column.
ColumnMap MapValues(ColumnMap map);

struct ChildMap {
  int source = -1;  // among the children of the input; -1 gives nulls
  ColumnMap map;
};
// Makes a struct, list or map of `type` from one of the same kind.
ColumnMap MapChildren(TypePtr type, std::vector<ChildMap> children);

// A copy of the values of a column that is not encoded, with 0 for each null.
template <typename T>
PoolArray<T> ValuesOrZero(const arrow::ArrayData& column) {
  PoolArray<T> values(column.length);
  const Validity valid(column);
  const T* from = column.GetValues<T>(1);
  for (int64_t row = 0; row < column.length; ++row) values[row] = valid[row] ? from[row] : 0;
  return values;
}

}  // namespace croupier
