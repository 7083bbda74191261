// The rows that window functions are evaluated for, and their view of the rows around them. A position counts
// from the first of these rows, so those of earlier chunks are negative.
#pragma once

#include <cstdint>
#include <deque>
#include <utility>

#include "operators/window/chunked_partition.h"

namespace croupier {

// Loads the chunks of a partition, which it borrows, and keeps the last few.
class ChunkReader {
 public:
  ChunkReader(const ChunkedPartition& partition, TaskContext& task) : partition_(partition), task_(task) {}

  const ChunkedPartition& partition() const { return partition_; }
  Result<Batch> Load(size_t chunk);

 private:
  const ChunkedPartition& partition_;
  TaskContext& task_;
  std::deque<std::pair<size_t, Batch>> recent_;
};

// For each row, the positions [begin, end) of some run of rows. Neither ever decreases from row to row.
struct RowSpans {
  PoolArray<int64_t> begin;
  PoolArray<int64_t> end;
};

class WindowRows {
 public:
  // Whole partitions in window order. `partition_starts` flags the first row of each but the first.
  WindowRows(const WindowSpec& spec, Batch rows, std::span<const bool> partition_starts);
  // One chunk of a long partition.
  WindowRows(const WindowSpec& spec, Batch rows, ChunkReader& reader, size_t chunk);

  const Batch& batch() const { return rows_; }
  int64_t size() const { return rows_.num_rows; }
  const ChunkedPartition::Surroundings& surroundings() const { return around_; }

  const RowSpans& partitions();
  const RowSpans& peers();

  // A run of rows that is at hand or in another chunk.
  struct Stretch {
    int64_t begin;
    int64_t end;
    size_t chunk;
  };
  // The chunks that overlap these positions, whole and in order.
  std::vector<Stretch> StretchesOver(int64_t begin, int64_t end) const;
  Result<Batch> Load(const Stretch& stretch) const;
  // A row of the call's states for each chunk, or null if there are none.
  const Batch* ChunkStates(size_t call) const;

 private:
  const WindowSpec& spec_;
  Batch rows_;
  PoolArray<bool> partition_starts_;
  ChunkReader* reader_ = nullptr;
  size_t chunk_ = 0;
  ChunkedPartition::Surroundings around_;
  RowSpans partitions_;
  RowSpans peers_;
};

// The output of the window operator for these rows.
Result<Batch> EvaluateWindow(const WindowSpec& spec, WindowRows& rows);

// The result of spec.calls[call], which is an aggregate.
Result<Column> AggregateOverFrames(const WindowSpec& spec, size_t call, WindowRows& rows);

}  // namespace croupier
