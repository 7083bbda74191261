// Keeps the first rows of an order, overall or in each group, without sorting the rest.
#pragma once

#include <cstdint>
#include <vector>

#include "columns/batch_stream.h"
#include "columns/sort_key.h"

namespace croupier {

// The first `limit` rows in key order. Equal keys keep their input order. It spills if they pass `memory`.
StreamPtr TopRowsStream(StreamPtr input, SchemaPtr schema, std::vector<SortKey> keys, int64_t limit,
                        int64_t memory, TaskContext& task);

struct GroupLimit {
  std::vector<int> groups;
  std::vector<SortKey> order;  // at least one
  int64_t limit = 1;
  bool dense = false;  // count distinct order keys, as dense_rank does, instead of rows
};

// Beyond this a limit cuts too little to repay its bookkeeping.
inline constexpr int64_t kMostGroupLimit = 1000;

// Drops rows that already have `limit` rows of their group strictly before them in the order. It holds no
// rows and may let others through, so the window's own ranking must still follow.
StreamPtr GroupLimitStream(StreamPtr input, GroupLimit limit, int64_t memory);

}  // namespace croupier
