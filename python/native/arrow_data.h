// Arrow data to and from other libraries. It crosses only as capsules of the C Data Interface.
#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "native/module.h"
#include "table/read/table.h"

namespace croupier::python {

// Another library's rows, ready to be read.
struct InputTable {
  EnginePtr engine;  // null if the table borrows no job
  std::shared_ptr<const Table> table;
};

// Rows in memory that belong to no engine.
struct ArrowData {
  std::shared_ptr<arrow::Table> table;
};

nb::capsule ExportStream(std::shared_ptr<arrow::RecordBatchReader> stream);
nb::capsule ExportSchema(const arrow::Schema& schema);

}  // namespace croupier::python
