// Numbers distinct keys from 0, in the order they first appear. Keys are equal as Spark groups them: null
// equals null, NaN equals NaN and -0.0 equals 0.0.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "columns/batch.h"
#include "columns/row_numbers.h"

namespace croupier {

// Every batch given to one table has the same types, and all its columns are keys; it may have none. Threads
// may share a table for Find.
class KeyTable {
 public:
  KeyTable();
  KeyTable(KeyTable&&) noexcept;
  KeyTable& operator=(KeyTable&&) noexcept;
  ~KeyTable();

  // The id of each row's key.
  RowNumbers Insert(const Batch& keys);
  // Gives kNullRow for a key that was never inserted.
  RowNumbers Find(const Batch& keys) const;

  uint32_t size() const;
  int64_t bytes() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// The rows that brought in the ids from `first_id` on, in the order of those ids.
RowNumbers FirstRows(std::span<const uint32_t> ids, uint32_t first_id);

}  // namespace croupier
