// Rewrites an expression into a cheaper one of the same type and value.
#pragma once

#include "expression/evaluator.h"
#include "expression/expression.h"

namespace croupier {

// Folds constants, current_date and current_timestamp; drops decided operands and branches of AND, OR, CASE
// and COALESCE; and pushes NOT into comparisons. A comparison with a literal gets the literal on its right,
// and loses a widening cast on its left where the literal fits the narrower type, so that a scan can use it.
// A constant that raises an error is left in place, to raise it if a row gets there.
ExprPtr Simplify(const ExprPtr& expr, const EvalContext& context);

}  // namespace croupier
