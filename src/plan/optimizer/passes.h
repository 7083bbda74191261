// The optimizer's larger steps. Each returns a plan with the output of the one it was given.
#pragma once

#include "expression/evaluator.h"
#include "plan/logical_plan.h"
#include "plan/optimizer/estimator.h"

namespace croupier {

// Leaves a plan shared only if it has several uses and does more than filter and project one table.
PlanPtr InlineSharedPlans(const PlanPtr& plan);

// Simplifies expressions, merges projections, and moves each predicate as near to the scans as it can go.
// REQUIRES: no columns have been pruned.
PlanPtr PushFilters(const PlanPtr& plan, const EvalContext& context);

// Makes each node compute and output only what is used above it.
PlanPtr PruneColumns(const PlanPtr& plan);

// Orders inner joins by estimated cost, and runs semi and anti joins where they see the fewest rows.
PlanPtr ReorderJoins(const PlanPtr& plan, Estimator& estimator);

}  // namespace croupier
