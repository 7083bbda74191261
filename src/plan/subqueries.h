// Turns subqueries into joins.
#pragma once

#include <vector>

#include "plan/rewriting.h"

namespace croupier {

// Expressions in its plan may refer to columns of the outer plan.
struct Subquery {
  enum class Kind { kScalar, kExists };

  Kind kind = Kind::kScalar;
  PlanPtr plan;
  // IN is EXISTS with these equalities, each of an outer expression and a column of the plan, in that order.
  std::vector<ExprPtr> matches;
  // For NOT IN, which is true only if no row can match: an equality that is null counts as a match.
  bool nulls_match = false;
  Attribute result;
};

// The columns that the plan refers to and does not make.
IdSet OuterReferences(const PlanPtr& plan);

// These keep the outer plan's columns, and may add others.
// Adds the column `subquery.result`.
Result<PlanPtr> JoinSubquery(PlanPtr outer, Subquery subquery);
// Keeps the rows for which an EXISTS subquery's result is `wanted`.
Result<PlanPtr> FilterBySubquery(PlanPtr outer, Subquery subquery, bool wanted);

}  // namespace croupier
