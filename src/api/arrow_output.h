// The engine's rows as Arrow data for another library, with their types spelled as the input had them.
#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <vector>

#include "api/engine.h"
#include "api/operations.h"

namespace croupier {

// Reads one batch at a time, on the consumer's thread and outside Engine::Run. It keeps the engine alive.
// REQUIRES: `rows` come from Materialize, a shuffle or Session::Collect.
std::shared_ptr<arrow::RecordBatchReader> StreamRows(EnginePtr engine, SourcePtr rows);

// Runs `rows` as a stage and gives all of them, in order. They need no engine, and count against no limit.
Result<std::shared_ptr<arrow::Table>> CollectTable(Job& job, const SourcePtr& rows);

struct ArrowPartitions {
  std::vector<std::shared_ptr<arrow::Table>> tables;
  // With `partition_by`, a row for each table, with its values of those columns.
  std::shared_ptr<arrow::RecordBatch> keys;
};

// Divides rows in memory. With `partition_by` there is a table for each distinct value, in order of first
// appearance. Otherwise table i is partition i of `by`, `range_by`, `partitions` or `partitioner`, and may be
// empty. Rows keep their order, unless `sort_by` gives another. The other options must be left out.
Result<ArrowPartitions> PartitionRows(Job& job, SourcePtr rows, const WriteOptions& options);

}  // namespace croupier
