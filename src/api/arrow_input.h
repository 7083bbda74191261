// Arrow data from another library, as a table that can be read any number of times and in parallel.
#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "api/engine.h"
#include "table/read/table.h"

namespace croupier {

struct ArrowInputOptions {
  // The caller has all the batches in memory anyway, so keeping them costs nothing and none is spilled.
  bool is_resident = false;
  // If not 0, the table has just these splits, cut where PySpark cuts a list.
  int64_t splits = 0;
  // Asked between batches.
  Engine::Watcher watcher;
};

// Reads `stream` to its end on the calling thread, outside Engine::Run. Batches are kept as they are, without
// a copy, while they fit a part of the job's memory; the rest are spilled. The table has no files.
Result<std::shared_ptr<const Table>> ReadArrowStream(Engine& engine, arrow::RecordBatchReader& stream,
                                                     const ArrowInputOptions& options = {});

// The same for batches that are all in memory. It may be called inside Engine::Run.
Result<std::shared_ptr<const Table>> WrapArrowTable(const arrow::Table& table, int64_t splits = 0);

// The same columns without rows, to check options before a stream is used up.
Result<std::shared_ptr<const Table>> EmptyArrowTable(const arrow::Schema& declared);

}  // namespace croupier
