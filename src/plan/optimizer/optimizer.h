// Rewrites a logical plan into one that gives the same rows sooner, ready for the runtime.
#pragma once

#include "base/job.h"
#include "expression/evaluator.h"
#include "plan/logical_plan.h"

namespace croupier {

// Reads footers, but no rows. The result has the same output, join keys, build sides and estimates.
Result<PlanPtr> Optimize(Job& job, const PlanPtr& plan, const EvalContext& context);

}  // namespace croupier
