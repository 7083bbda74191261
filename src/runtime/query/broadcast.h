// A join's build side as one table that all tasks share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "operators/join/probe.h"
#include "runtime/query/query.h"

namespace croupier {

struct Broadcast {
  JoinTablePtr table;  // it holds its share of the job's memory; null in a dry run
  RowsAndBytes size;
  int stage = 0;  // that collected it
  // For each key, what the table's values have in common. Empty if there are too many to be worth finding.
  std::vector<std::shared_ptr<const ColumnPredicate>> key_bounds;
};

// Runs `build` into a table. Gives nothing, and stops early, if its rows pass `most_bytes` or shared memory.
Result<std::optional<Broadcast>> TryBroadcast(const Query& query, const Relation& build, const JoinSpec& spec,
                                              int64_t most_bytes);

// Joins each split of `probe` with the table. The build side's lone rows follow the split that ends last.
void ApplyBroadcastJoin(Relation& probe, const Attributes& output, const JoinSpecPtr& spec,
                        const Broadcast& broadcast);

}  // namespace croupier
