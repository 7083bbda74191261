// Numbers the distinct keys of a join's build side, and finds the probe side's keys among them.
#pragma once

#include <cstdint>
#include <memory>

#include "columns/batch.h"
#include "columns/row_numbers.h"

namespace croupier {

// Immutable, so threads may share one.
class JoinIndex {
 public:
  virtual ~JoinIndex() = default;

  virtual uint32_t num_keys() const = 0;
  virtual int64_t bytes() const = 0;
  // kNullRow for a key that is not there. Unless the index is null-safe, a null key may get any answer.
  virtual RowNumbers Find(const Batch& keys) const = 0;
};

struct IndexedKeys {
  std::unique_ptr<JoinIndex> index;
  RowNumbers ids;  // of each build row; kNullRow if it can match nothing
};

// A bitmap where the keys are integers that lie close together, and otherwise a hash table.
IndexedKeys IndexKeys(const Batch& keys, bool null_safe);

// Finds keys by merging. REQUIRES: both `keys` and each probing batch are in ascending order.
IndexedKeys IndexSortedKeys(const Batch& keys);

}  // namespace croupier
