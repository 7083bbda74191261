// Reasoning about the predicates of filters and joins.
#pragma once

#include <vector>

#include "expression/evaluator.h"
#include "plan/rewriting.h"

namespace croupier {

// Simplified conjuncts, each once and none that is always true. What all branches of an OR share is taken
// out of it, so that (k = j AND a) OR (k = j AND b) can be a join on k = j.
std::vector<ExprPtr> NormalizePredicates(const std::vector<ExprPtr>& predicates, const EvalContext& context);

// What `predicate` implies about these columns alone, or null if nothing is known. It cannot raise an error.
ExprPtr ImpliedPredicate(const ExprPtr& predicate, const IdSet& columns);

// Whether `predicate` is surely not true for a row in which all these columns are null.
bool RejectsNulls(const Expr& predicate, const IdSet& columns);

}  // namespace croupier
