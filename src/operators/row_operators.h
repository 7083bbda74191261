// The operators that hold no more than a batch.
#pragma once

#include <cstdint>
#include <vector>

#include "columns/batch_stream.h"
#include "expression/evaluator.h"

namespace croupier {

// Gives the `output` columns of the rows that pass every predicate.
Result<StreamPtr> FilterStream(StreamPtr input, std::vector<ExprPtr> predicates, std::vector<int> output,
                               const EvalContext& context);

// Skips `offset` rows and stops reading after `limit` more.
StreamPtr LimitStream(StreamPtr input, int64_t offset, int64_t limit);

// Gives a row for each element of an array column or entry of a map column: the `kept` columns, the position,
// and then the element or the key and the value. With `outer`, a null or empty collection gives nulls.
StreamPtr ExplodeStream(StreamPtr input, int collection, std::vector<int> kept, bool outer,
                        const TaskContext& task);

}  // namespace croupier
