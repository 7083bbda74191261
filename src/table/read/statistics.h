// What footers and directory names say about values: for skipping rows, and for estimates.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "table/read/splits.h"
#include "table/read/table_contents.h"

namespace croupier {

// The segments that may hold rows which the options let through. Sets `pruned` as TableScan has it.
Result<std::vector<FileShare>> SelectSegments(Job& job, const TableContents& table,
                                              const ScanOptions& options, std::string& pruned);

Result<std::vector<ColumnStatistics>> GatherStatistics(Job& job, const TableContents& table,
                                                       std::span<const int> columns);

}  // namespace croupier
