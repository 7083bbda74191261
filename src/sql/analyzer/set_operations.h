// UNION, INTERSECT and EXCEPT.
#pragma once

#include <vector>

#include "plan/logical_plan.h"
#include "sql/parser/syntax.h"

namespace croupier {

// `name` is in upper case. Only a union takes more than two plans.
Result<PlanPtr> ApplySetOperator(const std::string& name, bool all, std::vector<PlanPtr> plans);

// Applies the operators of a kSetChain, from the left, to the plans of its operands.
Result<PlanPtr> ApplySetOperators(const Syntax& chain, const std::vector<PlanPtr>& operands);

}  // namespace croupier
