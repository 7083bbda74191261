// A Partitioner decides where each row goes. It never moves data. Implement this interface to add your own.
// Threads may share one.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/status.h"
#include "columns/batch.h"
#include "columns/sort_key.h"

namespace croupier {

inline constexpr uint32_t kMaxPartitions = 100'000;

class Partitioner {
 public:
  virtual ~Partitioner() = default;

  virtual uint32_t num_partitions() const = 0;

  // Stores the partition of row i in ids[i]. `first_row` numbers the batch's first row within the input.
  // The answer should depend only on the arguments, so that a retried task routes rows as before.
  // REQUIRES: ids.size() == batch.num_rows
  virtual Status Assign(const Batch& batch, int64_t first_row, std::span<uint32_t> ids) const = 0;
};
using PartitionerPtr = std::shared_ptr<const Partitioner>;

// Calls Assign, and fails if an id is out of range: the partitioner may be the user's.
Status AssignChecked(const Partitioner& partitioner, const Batch& batch, int64_t first_row,
                     std::span<uint32_t> ids);

// Agrees with Spark's repartition(n, keys) and with its buckets. Fails if a key type cannot be hashed.
Result<PartitionerPtr> MakeHashPartitioner(const arrow::Schema& schema, std::vector<int> keys,
                                           uint32_t num_partitions);

// Deals rows in turn.
PartitionerPtr MakeRoundRobinPartitioner(uint32_t num_partitions);

class RangePartitioner : public Partitioner {
 public:
  // Whether all rows of the partition are certain to have the same key.
  virtual bool HoldsOneKey(uint32_t partition) const = 0;
};
using RangePartitionerPtr = std::shared_ptr<const RangePartitioner>;

// Ordered, disjoint ranges that are balanced on `sample`, a column of EncodeKeys values for `keys`. There
// are fewer than `most_partitions` if the sample has too few distinct keys. A key that would fill a range
// shares it with no other sampled key, and with no key at all if another range precedes it.
RangePartitionerPtr MakeRangePartitioner(std::vector<SortKey> keys, const Column& sample,
                                         uint32_t most_partitions);

}  // namespace croupier
