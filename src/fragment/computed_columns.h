// Expressions of a step, and keys that are expressions rather than columns.
#pragma once

#include <vector>

#include "fragment/step.h"

namespace croupier {

Result<std::vector<ExprPtr>> DecodeExpressions(const Json& expressions, const arrow::Schema& input);
// Fails unless each is a BOOLEAN. A conjunction becomes its parts.
Result<std::vector<ExprPtr>> DecodePredicates(const Json& predicates, const arrow::Schema& input);

SchemaPtr SchemaOf(const std::vector<ExprPtr>& exprs);
Result<Rows> Project(Rows input, std::vector<ExprPtr> exprs, const StepContext& context);
Rows Select(Rows input, std::vector<int> columns);

// Appends the keys that are not columns already, and returns where each key is.
Result<std::vector<int>> AppendKeys(Rows& rows, const Json& keys, const StepContext& context);

}  // namespace croupier
