// Turns cells into a column of a type that is not nested.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/pool_array.h"
#include "columns/batch.h"
#include "table/text/evidence.h"

namespace croupier {

// Grows a bitmap, such as a column's validity.
class BitsBuilder {
 public:
  int64_t size() const { return static_cast<int64_t>(flags_.size()); }
  // Adds `count` bits that are set, as a byte each.
  uint8_t* Extend(int64_t count) {
    return static_cast<uint8_t*>(std::memset(flags_.Extend(count), 1, count));
  }
  void Append(bool bit) { flags_.push_back(bit ? 1 : 0); }
  void Truncate(int64_t size) { flags_.resize(size); }
  BufferPtr Finish();
  // Null if all are set.
  BufferPtr FinishValidity();

 private:
  PoolArray<uint8_t> flags_{0};
};

// It accepts more than inference does, since the type may be the user's: leading zeros, thousands marks, and
// NULL, NA, N/A or \N for a missing number or date. It never rounds an integer or a decimal. Binary is
// base64.
class CellParser {
 public:
  // Timestamps without an offset are in `time_zone`.
  static Result<std::unique_ptr<CellParser>> Make(const TypePtr& type, Spelling spelling,
                                                  const std::string& time_zone);
  virtual ~CellParser() = default;

  // Returns the first row that is no value of the type, after which the parser is of no more use.
  virtual std::optional<int64_t> Append(const CellColumn& cells) = 0;
  // Hands over the rows so far; the next Append begins another column.
  virtual Column Finish() = 0;
};

// The error for a cell that Append refused.
Status CellDoesNotFit(const Cell& cell, const arrow::Field& field);

}  // namespace croupier
