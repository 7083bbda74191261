// Reads JSON rows as columns of known types.
#pragma once

#include "table/text/evidence.h"
#include "table/text/text_runs.h"

namespace croupier {

// Keys match the fields exactly, or else ignoring case. Those that the schema lacks are passed over.
Result<std::unique_ptr<RowConverter>> MakeJsonConverter(const arrow::Schema& schema,
                                                        const std::vector<int>& columns, DateOrder date_order,
                                                        const std::string& time_zone);

}  // namespace croupier
