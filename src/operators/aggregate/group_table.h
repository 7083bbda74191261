// The groups of an aggregation that are in memory, with their states.
#pragma once

#include <memory>
#include <vector>

#include "columns/key_table.h"
#include "operators/aggregate/accumulator.h"
#include "operators/aggregate/aggregate.h"
#include "operators/holding.h"

namespace croupier {

class GroupTable {
 public:
  // It borrows the spec. Without `keeps_keys` it can give only output without keys.
  explicit GroupTable(const AggregateSpec& spec, bool keeps_keys = true);

  void Add(const Batch& batch);
  // Makes each row a group of its own, with no look-up. REQUIRES: Add is never called.
  void AddUngrouped(const Batch& batch);

  uint32_t size() const { return size_; }
  int64_t bytes() const;

  // Hands out the groups in the order they first appeared. The stream borrows the spec.
  static StreamPtr Drain(std::unique_ptr<GroupTable> table, AggregateOutput output, int64_t batch_bytes);

 private:
  class Drainer;

  void Accumulate(const Batch& batch, std::span<const uint32_t> groups);
  void KeepKeys(Batch keys);

  const AggregateSpec& spec_;
  const bool keeps_keys_;
  KeyTable ids_;
  std::vector<Batch> keys_;  // a row for each group
  HeldBytes key_bytes_;
  std::vector<AccumulatorPtr> accumulators_;
  uint32_t size_ = 0;
};

}  // namespace croupier
