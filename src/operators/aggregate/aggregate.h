// Hash aggregation. Its output is the keys and then, for each call, the result or the columns of its state.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "columns/batch_stream.h"
#include "operators/functions.h"

namespace croupier {

struct AggregateSpec {
  struct Call {
    AggregateFunction function;  // `distinct` is the planner's business
    std::vector<TypePtr> argument_types;
    std::vector<int> columns;  // of the input: the arguments, or the states of an earlier step
    bool merges = false;       // whether they are states
  };

  std::vector<int> keys;
  std::vector<TypePtr> key_types;
  std::vector<Call> calls;

  // The types of a call's state columns.
  static std::vector<TypePtr> StateTypes(const Call& call);
  // The keys and the states.
  SchemaPtr StateSchema() const;
  // The same aggregation over its own states.
  AggregateSpec Merging() const;
};
using AggregateSpecPtr = std::shared_ptr<const AggregateSpec>;

enum class AggregateOutput { kStates, kResults, kStatesWithoutKeys, kResultsWithoutKeys };
inline bool HasKeys(AggregateOutput output) { return output <= AggregateOutput::kResults; }

// One row for each group, and exactly one if there are no keys. Beyond `memory` it spills, so only the state
// of a single group must fit.
StreamPtr AggregateStream(StreamPtr input, AggregateSpecPtr spec, AggregateOutput output, int64_t memory,
                          TaskContext& task);

// What the tasks of one partial aggregation learn together.
struct StandDown {
  std::atomic<int64_t> rows_to_pass = 0;  // before grouping is tried again
  std::atomic<int64_t> rows_passed = 0;
};

// Gives states, and may give a group more than once: it hands on what it has instead of spilling. Where
// grouping does not reduce the rows it stands down for a while, and makes a state of each row.
StreamPtr PartialAggregateStream(StreamPtr input, AggregateSpecPtr spec,
                                 std::shared_ptr<StandDown> stand_down, int64_t memory, TaskContext& task);

}  // namespace croupier
