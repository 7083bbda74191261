// Finds the columns that a scan wants in one Parquet file, by Spark's rules for names and types.
#pragma once

#include <vector>

#include "fragment/column_map.h"
#include "fragment/step.h"
#include "parquet/parquet_input.h"

namespace croupier {

struct WantedColumns {
  arrow::FieldVector fields;  // one that is not nullable has to be in the file
  bool case_sensitive = false;
  // Whether a file that Spark did not write counts days in today's calendar.
  bool assume_new_calendar = true;
};

// Files that share a ParquetFooter's schema can share these.
struct FoundColumns {
  // What to read, for ParquetFooter::Narrowed.
  SchemaPtr stored;
  std::vector<std::vector<int>> leaves;
  // How to make each wanted column of those.
  std::vector<ChildMap> wanted;
  // Whether dates and instants change on the way, so that the file's statistics do not describe them.
  bool rebased = false;
};

// Fails unless the outcome is sure to be Spark's. `service` moves old dates to today's calendar.
Result<FoundColumns> FindColumns(const ParquetFooter& footer, const WantedColumns& wanted, Service& service);

}  // namespace croupier
