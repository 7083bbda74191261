// Reads splits of a table as batches of the table's schema.
#pragma once

#include <memory>
#include <vector>

#include "table/read/splits.h"
#include "table/read/table_contents.h"

namespace croupier {

// A task holds one file open at a time. Errors name the file.
SourcePtr MakeScanSource(std::shared_ptr<const TableContents> table,
                         std::shared_ptr<const std::vector<Split>> splits, std::vector<int> columns);

// A column that has one row of `values` in each of its rows.
Column RepeatValue(const Column& values, int64_t row, int64_t length);

// Joins the small batches that small files give, and passes the others on as they are.
StreamPtr JoinSmallBatches(StreamPtr input, int64_t batch_bytes);

}  // namespace croupier
