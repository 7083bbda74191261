// The groups of options that commands which read or write tables share.
#pragma once

#include <vector>

#include "api/operations.h"
#include "cli/command.h"

namespace croupier {

// --input-format, --delimiter, --header, --schema, --encoding and --date-order.
void AddReadOptions(ReadOptions& read, std::vector<Option>& options);

// -o and the layout options.
void AddWriteOptions(WriteOptions& write, std::vector<Option>& options, bool output_required);

// Prints the summary or the plan and, for buckets, the statement that registers them with Spark.
void Report(Invocation& invocation, const WriteOutcome& outcome);

}  // namespace croupier
