// Values of any type that accumulators refer to by number.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "columns/gather.h"
#include "operators/holding.h"

namespace croupier {

class ValueStore {
 public:
  explicit ValueStore(TypePtr type) : type_(std::move(type)) {}

  const TypePtr& type() const { return type_; }
  // The number that the next value gets.
  uint32_t size() const { return size_; }
  int64_t bytes() const { return bytes_; }

  // Copies these rows, and returns the copy.
  Column Append(const Column& column, std::span<const uint32_t> rows) {
    parts_.push_back(Decode(Gather(Batch{column->length, {column}}, rows)));
    size_ += static_cast<uint32_t>(rows.size());
    bytes_ += RetainedBytes(parts_.back());
    return parts_.back().columns[0];
  }

  // kNullRow gives a null. The columns that Append returned are no longer kept.
  Column Read(std::span<const uint32_t> numbers) {
    if (parts_.size() != 1)
      parts_ = {JoinBatches(std::move(parts_), arrow::Schema({arrow::field("", type_)}))};
    return GatherOrNull(parts_[0].columns[0], numbers);
  }

 private:
  TypePtr type_;
  std::vector<Batch> parts_;
  uint32_t size_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace croupier
