// A query's shuffles, and the ways of reading them.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "columns/sketches.h"
#include "partition/partitioner.h"
#include "runtime/query/query.h"
#include "shuffle/shuffle.h"

namespace croupier {

// Routes rows by the engine's own hash of their keys.
class KeyPartitioner final : public Partitioner {
 public:
  // Rows with a null in one of `unmatchable` can join nothing, so they are dealt out evenly.
  KeyPartitioner(std::vector<int> keys, uint32_t num_partitions, std::vector<int> unmatchable = {});

  uint32_t num_partitions() const override { return num_partitions_; }
  Status Assign(const Batch& batch, int64_t first_row, std::span<uint32_t> ids) const override;

  int64_t rows_dealt() const { return rows_dealt_; }

 private:
  const std::vector<int> keys_;
  const uint32_t num_partitions_;
  const std::vector<int> unmatchable_;
  mutable std::atomic<int64_t> rows_dealt_ = 0;
};

// A shuffle that has been written.
struct Exchanged {
  std::shared_ptr<const Shuffle> shuffle;  // null in a dry run
  Attributes columns;
  std::vector<RowsAndBytes> sizes;  // of each partition
  StepPtr step;
  std::shared_ptr<const KeyPartitioner> by_key;  // if that routed the rows
  std::vector<HotKey> hot_keys;

  RowsAndBytes size() const { return Sum(sizes); }

  Relation Read(const ReadPlan& plan) const;
  // One partition, in order, as this many equal splits.
  Result<Relation> ReadPieces(uint32_t partition, int64_t pieces) const;
  // The reason for splitting a partition, with its hot key if there is one.
  std::string WhySkewed(const SkewedPartition& skewed, const Query& query) const;
};

// `partitioning` describes it as Spark's plans do: "hashpartitioning(id, 200)". The hot values of the
// columns `keys` are found on the way.
Result<Exchanged> Exchange(const Query& query, Relation input, PartitionerPtr partitioner,
                           const std::string& partitioning, std::vector<int> keys = {});

Result<Exchanged> ExchangeByKeys(const Query& query, Relation input, std::span<const ColumnId> keys,
                                 Clustering::Hash hash, uint32_t partitions,
                                 std::span<const ColumnId> unmatchable = {});

// Reads by the plan, and records the decision to merge partitions.
Relation ReadMerged(const Query& query, const Exchanged& exchanged, const ReadPlan& plan);
// The split of a plan that holds this partition.
int64_t SplitOf(const ReadPlan& plan, uint32_t partition);

// All rows as one split, in order.
Result<Relation> GatherToOneSplit(const Query& query, Relation input);

// Whether operators can take each split on its own for these keys. If that spares a shuffle, it says so.
bool IsClusteredBy(const Query& query, const Relation& relation, std::span<const ColumnId> keys);

}  // namespace croupier
