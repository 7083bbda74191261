// A join, told in terms of the side that is held in a table and the side that streams past it. Every kind of
// join can be told with either side as the table.
#pragma once

#include <memory>
#include <vector>

#include "columns/batch.h"
#include "expression/evaluator.h"

namespace croupier {

// The rows of a side that are output once and on their own, with nulls for the other side's columns.
enum class LoneRows { kNone, kUnmatched, kMatched };

struct JoinSide {
  SchemaPtr schema;
  std::vector<int> keys;
  LoneRows lone = LoneRows::kNone;
};

// Conditions and output number the probe side's columns first, and then the build side's.
struct JoinSpec {
  JoinSide probe;
  JoinSide build;
  std::vector<bool> null_safe;  // for each key, whether null matches null
  std::vector<ExprPtr> conditions;
  bool outputs_pairs = true;  // false for semi and anti joins
  std::vector<int> output;
  EvalContext context;

  int probe_width() const { return probe.schema->num_fields(); }
  // The same join with the sides' roles exchanged.
  JoinSpec Swapped() const;
};
using JoinSpecPtr = std::shared_ptr<const JoinSpec>;

}  // namespace croupier
