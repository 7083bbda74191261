// Writes rows as a table with a given layout: the stages behind `repartition` and every other write.
#pragma once

#include <string>
#include <vector>

#include "base/job.h"
#include "base/storage.h"
#include "columns/batch_stream.h"
#include "table/commit/table_commit.h"
#include "table/formats/csv_dialect.h"
#include "table/write/layout.h"
#include "table/write/written_file.h"

namespace croupier {

struct WriteRequest {
  std::string output;  // a path or URI
  WriteMode mode = WriteMode::kError;
  Layout layout;
  // Without partitioning options, makes split i the partition i instead of cutting all rows by size.
  bool keep_splits = false;
  std::optional<CsvDialect> csv;  // only for CSV
};

// Locks the target. Calling it before the input is listed keeps a rewrite in place from missing rows that
// another job adds in between.
Result<std::unique_ptr<TableCommit>> BeginWrite(Job& job, const WriteRequest& request);

// Stages, then publishes. Any failure leaves the target as it was. `commit` comes from BeginWrite, or is
// null.
Result<std::vector<WrittenFile>> WriteTable(Job& job, const SourcePtr& source, const WriteRequest& request,
                                            std::unique_ptr<TableCommit> commit = nullptr);

// Checks the request and describes the stages it would run, a line each. Nothing is changed.
Result<std::vector<std::string>> ExplainWrite(Job& job, const SourcePtr& source, const WriteRequest& request);

}  // namespace croupier
