// Where a shuffle's map output lives. Its writers and readers share it; nobody else should need it.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "base/temp_file.h"
#include "shuffle/shared_dictionaries.h"
#include "shuffle/shuffle.h"

namespace croupier {

// The rows of one group within a run.
struct Segment {
  uint32_t group = 0;
  uint32_t rows = 0;
  int64_t bytes = 0;   // decoded
  int64_t offset = 0;  // the first row of the run's batch, or the block's place in its buffer or the file
  int64_t stored_bytes = 0;  // of the block
  int32_t buffer = -1;       // which of the run's buffers holds the block; -1 for the spill file
};

// Part of a map's output, ordered by group: one batch, or blocks that are in memory or spilled.
struct Run {
  std::vector<Segment> segments;
  bool has_blocks = false;
  Batch batch;
  std::vector<PoolArray<uint8_t>> buffers;
  std::vector<Reservation> memory;

  std::span<const Segment> SegmentsOf(uint32_t first_group, uint32_t end_group) const;
};

// Sizes by group, then by place in the group. The inner vectors grow on demand.
using PartitionSizeTable = std::vector<std::vector<RowsAndBytes>>;

class ShuffleStore {
 public:
  ShuffleStore(Job& job, SchemaPtr schema, PartitionerPtr partitioner, int64_t num_maps);

  Job& job() const { return job_; }
  const SchemaPtr& schema() const { return schema_; }
  // With two levels it ends with the partition id.
  const SchemaPtr& stored_schema() const { return stored_schema_; }
  const Partitioner& partitioner() const { return *partitioner_; }
  int group_shift() const { return group_shift_; }
  bool two_levels() const { return group_shift_ > 0; }
  uint32_t num_groups() const { return static_cast<uint32_t>(sizes_.size()); }
  int64_t num_maps() const { return std::ssize(maps_); }

  // For writers.
  SharedDictionaries& growing_dictionaries() { return growing_dictionaries_; }
  Result<int64_t> AppendSpill(std::span<const uint8_t> blocks);
  void CommitMap(int64_t map, std::vector<Run> runs, const PartitionSizeTable& sizes);

  // For readers. The first call of Seal ends writing.
  void Seal();
  const std::vector<Run>& runs(int64_t map) const { return maps_[map]; }
  const PartitionSizeTable& sizes() const { return sizes_; }
  Result<Batch> ReadBlockOf(const Run& run, const Segment& segment) const;

 private:
  Job& job_;
  const SchemaPtr schema_;
  const PartitionerPtr partitioner_;
  const int group_shift_;
  const SchemaPtr stored_schema_;
  SharedDictionaries growing_dictionaries_;

  std::mutex mutex_;
  std::unique_ptr<TempFile> spill_;
  std::vector<std::vector<Run>> maps_;
  PartitionSizeTable sizes_;

  std::once_flag sealed_;
  std::vector<Column> dictionaries_;
};

SinkPtr MakeShuffleWriter(ShuffleStore& store, int64_t map, int64_t first_row, TaskContext& task);
StreamPtr MakeShuffleReader(const ShuffleStore& store, const ShuffleRange& range, bool append_partition_ids,
                            TaskContext& task);

}  // namespace croupier
