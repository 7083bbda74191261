// The adaptive rules. Each is a pure function from sizes to a decision, with the reason in words.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/settings.h"
#include "columns/batch_stream.h"

namespace croupier {

// What the rules know of the job.
struct Capacity {
  const Settings& settings;
  int64_t threads = 1;
  int64_t operator_memory = 0;  // of one task
  int64_t free_shared_memory = 0;

  int64_t parallelism() const { return settings.default_parallelism.value_or(threads); }
  bool coalesces() const { return settings.adaptive && settings.coalesce_partitions; }
  bool isolates_hot_keys() const { return settings.adaptive && settings.hot_keys; }
};

RowsAndBytes Sum(std::span<const RowsAndBytes> sizes);
// The work that rows make, in bytes. Narrow rows cost more than their size.
int64_t WeightOf(const RowsAndBytes& size);
// "1,000 rows, 1.5 MiB"
std::string DescribeSize(const RowsAndBytes& size);

// The partitions of an exchange that the user asked for without a count.
uint32_t UserPartitions(const Settings& settings);
// The partitions of an exchange that the engine adds. They are many, so that each fits a processor's cache.
uint32_t InternalPartitions(const Capacity& capacity, const RowsAndBytes& estimate);
// The same on a cluster, where each block costs a fetch. A task still takes several.
uint32_t ClusterPartitions(const Capacity& capacity, const RowsAndBytes& estimate);
// Whether one task handles these rows sooner than an exchange could spread them.
bool FitsOneTask(const Capacity& capacity, const RowsAndBytes& size);

struct SkewedPartition {
  uint32_t partition = 0;
  int64_t pieces = 0;
  std::string why;
};

// The weight from which a partition or a key of these rows is worth splitting.
int64_t SkewThreshold(const Capacity& capacity, const RowsAndBytes& total);
// The partitions, in order, that are above that threshold and several times the median in bytes or in rows.
std::vector<SkewedPartition> FindSkew(const Capacity& capacity, std::span<const RowsAndBytes> sizes);
// Whether a skewed partition delays its stage enough to pay for a second pass over it.
bool WorthSecondPass(const Capacity& capacity, const RowsAndBytes& partition, const RowsAndBytes& total);
// For REBALANCE: the partitions above the advisory size.
std::vector<SkewedPartition> FindOversized(const Capacity& capacity, std::span<const RowsAndBytes> sizes);

// How the partitions of an exchange are read. Operators take one split at a time, and a task takes several.
struct ReadPlan {
  std::vector<uint32_t> split_ends;  // split i has the partitions from the previous end up to this one
  std::vector<int64_t> task_ends;    // likewise, in splits
  std::string why;                   // empty if each partition is a task
};

ReadPlan TaskPerPartition(size_t partitions);
// Merges small neighbours. Each partition of `alone` is a split and a task of its own.
ReadPlan PlanReads(const Capacity& capacity, std::span<const RowsAndBytes> sizes,
                   std::span<const SkewedPartition> alone = {});
// As Spark does where the user sees the tasks: each is one split, and they are as few as parallelism allows.
ReadPlan PlanVisibleReads(const Capacity& capacity, std::span<const RowsAndBytes> sizes,
                          std::span<const SkewedPartition> alone = {});

// Some rows of one partition: `rows` of them, after the first `skip` of what these maps wrote.
struct PartitionPiece {
  int64_t first_map = 0;
  int64_t end_map = 0;
  int64_t skip = 0;
  int64_t rows = 0;
};
// Equal pieces, in order, even if all rows came from one map. There is at least one.
std::vector<PartitionPiece> CutPartition(std::span<const int64_t> rows_by_map, int64_t pieces);

struct BroadcastChoice {
  bool broadcasts = false;
  int64_t most_bytes = 0;  // the attempt is given up beyond this
  std::string why;
};
enum class SizeKind { kEstimated, kExact };
BroadcastChoice ChooseBroadcast(const Capacity& capacity, const RowsAndBytes& build,
                                const RowsAndBytes& probe, SizeKind kind, bool hinted);

}  // namespace croupier
