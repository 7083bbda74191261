// Shows a query's rows on standard output.
#pragma once

#include <optional>

#include "columns/batch_stream.h"
#include "table/formats/format.h"

namespace croupier {

// As CSV, TSV or JSON Lines, or without a format as a table. It holds one batch at a time.
Status PrintRows(Job& job, const SplitSource& rows, std::optional<Format> format);

}  // namespace croupier
