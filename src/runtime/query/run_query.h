// Runs an optimized logical plan. Stages run one after another, and each is planned from the exact sizes of
// those before it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/job.h"
#include "columns/batch_stream.h"
#include "expression/evaluator.h"
#include "plan/logical_plan.h"

namespace croupier {

struct QueryResult {
  // The last stage, which has not run yet. It must not outlive the job.
  SourcePtr source;
  // Whether the query chose the splits or their order (a partitioning hint, DISTRIBUTE BY, SORT BY), so that
  // a write should keep them.
  bool fixed_splits = false;
  // If not empty, split i holds Spark's hash partition i of these columns.
  std::vector<int> hashed_by;
  // The final plan with its metrics, and each decision with its reason. Call it once `source` has been read.
  std::function<std::string()> describe;
};

// Runs every stage but the last. `context.partition_id` is ignored.
Result<QueryResult> RunQuery(Job& job, const PlanPtr& plan, const EvalContext& context);

// Runs the last stage and returns its rows in order.
Result<std::vector<Batch>> CollectRows(Job& job, const SourcePtr& source);

// The physical plan as estimates would have it, with its Exchange nodes. Nothing is run.
Result<std::string> ExplainQuery(Job& job, const PlanPtr& plan, const EvalContext& context);

// Runs the whole query, drops its rows and describes the run.
Result<std::string> ExplainAnalyzeQuery(Job& job, const PlanPtr& plan, const EvalContext& context);

}  // namespace croupier
