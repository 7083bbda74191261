// The parts of an inspection that look at values.
#pragma once

#include <vector>

#include "report/inspect/inspection.h"

namespace croupier {

// From footers where all of them tell, and from the rows otherwise.
Result<std::vector<ColumnHealth>> InspectColumns(Job& job, const Table& table);

Result<KeyHealth> InspectKey(Job& job, const Table& table, const std::vector<int>& columns,
                             uint32_t partitions);

// Row `row` of the column as Spark prints it; unset for null.
Result<std::optional<std::string>> ValueText(const Column& column, int64_t row, const Job& job);

}  // namespace croupier
