// Batches parked on disk, for operators that run out of memory. One file can hold any number of
// interleaved runs or partitions: each is just a list of handles. Used by one thread for writing; once
// written, any thread may read.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/job.h"
#include "base/temp_file.h"
#include "columns/batch_stream.h"
#include "shuffle/block.h"

namespace croupier {

struct SpilledBatch {
  int64_t offset = 0;
  int64_t stored_bytes = 0;
};

BlockCodec SpillCodec(const Settings& settings, bool compress);
Result<Batch> ReadSpilledBatch(const TempFile& file, const SpilledBatch& handle, const arrow::Schema& schema,
                               std::span<const Column> shared_dictionaries = {});

class SpillFile {
 public:
  // Only the types of `schema` matter. The file is created by the first write.
  SpillFile(SchemaPtr schema, TaskContext& task);

  // Counts towards the task's spill bytes.
  Result<SpilledBatch> Write(const Batch& batch);
  Result<Batch> Read(const SpilledBatch& handle) const { return Read(handle, *schema_); }
  // For a file whose batches have several schemas.
  Result<Batch> Read(const SpilledBatch& handle, const arrow::Schema& schema) const;
  // The stream borrows this file.
  StreamPtr Stream(std::vector<SpilledBatch> handles) const;

 private:
  SchemaPtr schema_;
  TaskContext& task_;
  BlockWriter writer_;
  std::unique_ptr<TempFile> file_;
};

}  // namespace croupier
