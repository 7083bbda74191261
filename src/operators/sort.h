// Sorts a stream of any size.
#pragma once

#include <vector>

#include "base/job.h"
#include "columns/batch_stream.h"
#include "columns/sort_key.h"

namespace croupier {

// Holds at most about `memory` bytes, spilling sorted runs and merging them beyond that. Equal keys keep
// their input order.
StreamPtr SortStream(StreamPtr input, SchemaPtr schema, std::vector<SortKey> keys, int64_t memory,
                     TaskContext& task);

}  // namespace croupier
