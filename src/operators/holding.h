// What the operators share for holding rows: counting their memory, cutting them to size, and parking them.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/job.h"
#include "base/pool_array.h"
#include "columns/batch_stream.h"
#include "shuffle/spill_file.h"

namespace croupier {

// Adds up the memory of batches that are kept, with each run of one dictionary counted once.
class HeldBytes {
 public:
  // Returns what this batch adds.
  int64_t Add(const Batch& batch);
  int64_t total() const { return total_; }

 private:
  std::vector<Column> dictionaries_;
  int64_t total_ = 0;
};

// The decoded size of each row, for operators that repeat rows and must still cut their output by bytes.
class RowWidths {
 public:
  explicit RowWidths(const Batch& batch);

  // Whether the rows are so alike that most() will do for each.
  bool even() const { return widths_.empty(); }
  int64_t most() const { return most_; }
  int64_t operator[](uint32_t row) const { return even() ? most_ : widths_[row]; }

 private:
  PoolArray<uint32_t> widths_;
  int64_t most_ = 1;
};

// Joins the batches one column at a time, dropping each column's parts, so that the rows are never held
// twice. No batches give no rows of `schema`.
Batch JoinBatches(std::vector<Batch> batches, const arrow::Schema& schema);

// Joins small batches and cuts large ones, to the task's usual size.
StreamPtr Rebatch(StreamPtr input, const TaskContext& task);

// Rows on disk, divided by the hash of their keys. Each part keeps its rows in the order they came.
class SpilledParts {
 public:
  static constexpr uint32_t kCount = 16;

  // Rows that shared a part in one `round` are spread out in another. Round 0 is the exchanges'.
  SpilledParts(SchemaPtr schema, std::vector<int> keys, int round, TaskContext& task);

  Status Add(const Batch& batch);
  const RowsAndBytes& size(uint32_t part) const { return sizes_[part]; }
  // The stream borrows this object.
  StreamPtr Read(uint32_t part) const;

 private:
  std::vector<int> keys_;
  int round_;
  TaskContext& task_;
  SpillFile file_;
  std::vector<std::vector<SpilledBatch>> parts_;
  std::vector<RowsAndBytes> sizes_;
};

}  // namespace croupier
