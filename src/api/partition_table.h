// Divides an Arrow table in memory.
#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <vector>

#include "api/write_options.h"

namespace croupier {

struct ArrowPartitions {
  // With the input's types. They are slices of common buffers, and need no engine.
  std::vector<std::shared_ptr<arrow::Table>> tables;
  // With `partition_by`, a row for each table, with its values of those columns in engine types.
  SchemaPtr key_schema;
  Batch keys;
};

// With `partition_by` there is a table for each distinct value, in order of first appearance. Otherwise
// table i is partition i of `by`, `range_by`, `partitions` or `partitioner`, and may be empty. Rows keep
// their order. The other options must be left out. The result counts against no memory limit.
Result<ArrowPartitions> PartitionTable(Job& job, const arrow::Table& table, const WriteOptions& options);

}  // namespace croupier
