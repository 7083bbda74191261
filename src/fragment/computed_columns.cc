#include "fragment/computed_columns.h"

#include <nlohmann/json.hpp>

#include "columns/positions.h"

namespace croupier {

Result<std::vector<ExprPtr>> DecodeExpressions(const Json& expressions, const arrow::Schema& input) {
  std::vector<ExprPtr> exprs;
  for (const Json& expression : expressions) {
    ARROW_ASSIGN_OR_RAISE(exprs.emplace_back(), DecodeExpression(expression, input));
  }
  return exprs;
}

Result<std::vector<ExprPtr>> DecodePredicates(const Json& predicates, const arrow::Schema& input) {
  ARROW_ASSIGN_OR_RAISE(const std::vector<ExprPtr> whole, DecodeExpressions(predicates, input));
  std::vector<ExprPtr> parts;
  for (const ExprPtr& predicate : whole) {
    if (predicate->type()->id() != arrow::Type::BOOL) return Status::Invalid("a condition is not a BOOLEAN");
    std::ranges::copy(Conjuncts(predicate), std::back_inserter(parts));
  }
  return parts;
}

SchemaPtr SchemaOf(const std::vector<ExprPtr>& exprs) {
  std::vector<TypePtr> types(exprs.size());
  std::ranges::transform(exprs, types.begin(), &Expr::type);
  return SchemaOfTypes(types);
}

Result<Rows> Project(Rows input, std::vector<ExprPtr> exprs, const StepContext& context) {
  SchemaPtr schema = SchemaOf(exprs);
  ARROW_ASSIGN_OR_RAISE(auto evaluator, Evaluator::Make(std::move(exprs), context.eval));
  return Rows{std::move(schema), ProjectStream(std::move(input.stream), std::move(evaluator), context.task)};
}

Rows Select(Rows input, std::vector<int> columns) {
  return {SelectFields(*input.schema, columns),
          MapStream(std::move(input.stream),
                    [columns = std::move(columns)](const Batch& batch) { return batch.Select(columns); })};
}

Result<std::vector<int>> AppendKeys(Rows& rows, const Json& keys, const StepContext& context) {
  ARROW_ASSIGN_OR_RAISE(const std::vector<ExprPtr> decoded, DecodeExpressions(keys, *rows.schema));
  std::vector<ExprPtr> exprs;
  for (const int column : FirstColumns(rows.schema->num_fields()))
    exprs.push_back(Expr::ColumnRef(*rows.schema, column));
  std::vector<int> positions;
  for (const ExprPtr& key : decoded) {
    positions.push_back(key->is_column() ? key->column() : static_cast<int>(exprs.size()));
    if (!key->is_column()) exprs.push_back(key);
  }
  if (std::ssize(exprs) > rows.schema->num_fields()) {
    ARROW_ASSIGN_OR_RAISE(rows, Project(std::move(rows), std::move(exprs), context));
  }
  return positions;
}

}  // namespace croupier
