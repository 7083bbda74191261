// One exchange: map tasks write rows into partitions, and later tasks read any range of partitions and maps.
//
// Output stays in memory while the job's shared budget lasts, and is spilled in partition order after that.
// Partitions are stored in groups. Up to the bypass-merge threshold each partition is its own group. Beyond
// it neighbours share a group and rows carry their partition id, so that runs stay long; reading part of a
// group then costs as much as reading all of it.
//
// Writers may run concurrently. Everything else is thread-safe once all writers have finished.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "base/job.h"
#include "columns/batch_stream.h"
#include "partition/partitioner.h"

namespace croupier {

// Half-open ranges.
struct ShuffleRange {
  uint32_t first_partition = 0;
  uint32_t end_partition = 0;
  int64_t first_map = 0;
  int64_t end_map = std::numeric_limits<int64_t>::max();
};

struct PartitionSize {
  uint32_t partition = 0;
  RowsAndBytes size;
};

// How many neighbouring partitions share a group. A power of two.
uint32_t PartitionsPerGroup(uint32_t num_partitions, const Settings& settings);

class ShuffleStore;

class Shuffle {
 public:
  Shuffle(Job& job, SchemaPtr schema, PartitionerPtr partitioner, int64_t num_maps);
  ~Shuffle();

  const SchemaPtr& schema() const;
  uint32_t num_partitions() const;
  int64_t num_maps() const;
  // Partition p is in group p / partitions_per_group().
  uint32_t partitions_per_group() const;

  // The sink of map task `map`. The partitioner sees its rows numbered from `first_row`.
  SinkPtr OpenWriter(int64_t map, int64_t first_row, TaskContext& task);

  // The exact size of each partition that has rows, in order.
  std::vector<PartitionSize> PartitionSizes() const;
  // Exact. It reads data only if the range leaves out both some maps and a part of a group.
  Result<RowsAndBytes> Measure(const ShuffleRange& range) const;

  // Rows come group by group, and within a group in the order of maps and of their input. No batch spans
  // two groups. With `append_partition_ids` a last uint32 column gives each row's partition.
  // The stream borrows the shuffle.
  StreamPtr Read(const ShuffleRange& range, TaskContext& task, bool append_partition_ids = false) const;

 private:
  std::unique_ptr<ShuffleStore> store_;
  const int map_stage_;
};

// One split for each range. It keeps the shuffle alive.
Result<SourcePtr> MakeShuffleSource(std::shared_ptr<const Shuffle> shuffle, std::vector<ShuffleRange> ranges);

}  // namespace croupier
