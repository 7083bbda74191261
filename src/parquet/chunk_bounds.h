// The least and greatest value of a column chunk. A wrong bound makes readers drop rows silently, so where
// readers disagree (NaN, INT96) or a bound is very long, none is written.
#pragma once

#include <parquet/statistics.h>

#include <cstddef>
#include <string>

#include "columns/batch.h"

namespace croupier {

class ChunkBounds {
 public:
  explicit ChunkBounds(const parquet::ColumnDescriptor& column) : column_(&column) {}

  // `values` is in the stored form, without nulls. Its strings all begin with the same `shared` bytes.
  void Update(const arrow::ArrayData& values, size_t shared = 0);
  void WriteTo(parquet::EncodedStatistics& statistics) const;

 private:
  template <typename T>
  void UpdateNumbers(const arrow::ArrayData& values);
  template <typename Values>
  void UpdateBytes(const Values& values, int64_t count, size_t shared, uint64_t flip);

  const parquet::ColumnDescriptor* column_;
  bool has_values_ = false;
  bool has_nan_ = false;
  std::string least_;
  std::string most_;
};

}  // namespace croupier
