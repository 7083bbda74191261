// The operators that hold no more than a batch.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "columns/batch_stream.h"
#include "expression/evaluator.h"

namespace croupier {

// Gives the `output` columns of the rows that pass every predicate.
Result<StreamPtr> FilterStream(StreamPtr input, std::vector<ExprPtr> predicates, std::vector<int> output,
                               const EvalContext& context);

// Drops rows that a later operator would drop anyway, so it stops looking while nearly all pass. `passing`
// lists the rows that may be of use.
StreamPtr EarlyFilterStream(StreamPtr input, std::function<PoolArray<uint32_t>(const Batch&)> passing);

// Skips `offset` rows and stops reading after `limit` more.
StreamPtr LimitStream(StreamPtr input, int64_t offset, int64_t limit);

// Gives a row for each element of an array column or entry of a map column: the `kept` columns, the position,
// and then the element or the key and the value. With `outer`, a null or empty collection gives nulls.
StreamPtr ExplodeStream(StreamPtr input, int collection, std::vector<int> kept, bool outer,
                        const TaskContext& task);

}  // namespace croupier
