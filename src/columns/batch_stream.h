// The three shapes that a task is made of. Operators are streams that pull from other streams.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/job.h"
#include "columns/batch.h"

namespace croupier {

// Used by one thread.
class BatchStream {
 public:
  virtual ~BatchStream() = default;
  // Empty at the end, and on every call after that. A batch has at least one row.
  virtual Result<std::optional<Batch>> Next() = 0;
};
using StreamPtr = std::unique_ptr<BatchStream>;

// Used by one thread. A sink destroyed before Finish abandons its work.
class BatchSink {
 public:
  virtual ~BatchSink() = default;
  virtual Status Add(Batch batch) = 0;
  virtual Status Finish() = 0;
};
using SinkPtr = std::unique_ptr<BatchSink>;

struct RowsAndBytes {
  int64_t rows = 0;
  int64_t bytes = 0;  // decoded

  RowsAndBytes& operator+=(const RowsAndBytes& other) {
    rows += other.rows;
    bytes += other.bytes;
    return *this;
  }
  bool operator==(const RowsAndBytes&) const = default;
};

// Rows divided into splits, each of which one task reads: a table scan, a shuffle's output, or operators
// over either. The rows' order is that of the splits. Thread-safe.
class SplitSource {
 public:
  virtual ~SplitSource() = default;

  virtual const SchemaPtr& schema() const = 0;
  virtual int64_t num_splits() const = 0;
  // An estimate, unless has_exact_rows(), in which case only the bytes may be one.
  virtual RowsAndBytes size(int64_t split) const = 0;
  virtual bool has_exact_rows() const { return false; }

  virtual Result<StreamPtr> Open(int64_t split, TaskContext& task) const = 0;

  // The same rows with only these columns, if reading them a second time is cheap; otherwise null.
  virtual std::shared_ptr<const SplitSource> Reread(std::span<const int> /*columns*/) const {
    return nullptr;
  }

  RowsAndBytes total_size() const;
};
using SourcePtr = std::shared_ptr<const SplitSource>;

StreamPtr StreamOf(std::vector<Batch> batches);

// Applies `function` to each batch, and drops results that have no rows.
StreamPtr MapStream(StreamPtr input, std::function<Result<Batch>(Batch)> function);

// Reads open(0) ... open(count - 1) one after another, with one of them open at a time.
StreamPtr ChainStreams(int64_t count, std::function<Result<StreamPtr>(int64_t)> open);

// Calls `visit` with each remaining batch.
Status ForEachBatch(BatchStream& stream, const std::function<Status(Batch)>& visit);

// Collects small batches until they are worth processing as one.
class BatchCoalescer {
 public:
  BatchCoalescer(int64_t rows, int64_t bytes) : enough_{rows, bytes} {}

  // Returns a batch once there are enough rows or bytes.
  std::optional<Batch> Add(Batch batch);
  // Returns what is left.
  std::optional<Batch> Flush();

 private:
  RowsAndBytes enough_;
  RowsAndBytes held_;
  std::vector<Batch> batches_;
};

// How many of `rows`, counted from their start, fit in `bytes`. At least one.
int64_t RowsWithin(const BatchRange& rows, int64_t bytes);

}  // namespace croupier
