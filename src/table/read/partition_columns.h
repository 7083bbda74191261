// The columns that Hive-style name=value directories add to a table.
#pragma once

#include <span>
#include <string>

#include "table/read/table.h"

namespace croupier {

struct PartitionColumns {
  arrow::FieldVector fields;
  Batch values;  // a row for each distinct directory
};

// Also sets each file's `partition`. The directories that count are those past a file's root length, and
// those in which the files differ; without root lengths, none. A column has the type that `declared` (which
// may be null) gives it, or else the one Spark infers if writing that type would give the same directory
// names again, or else string. Fails, naming both, if two files have different levels.
Result<PartitionColumns> FindPartitionColumns(std::span<TableFile> files,
                                              std::span<const size_t> root_lengths,
                                              const arrow::Schema* declared, const std::string& time_zone);

}  // namespace croupier
