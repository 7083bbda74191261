#include "runtime/query/column_predicate.h"

#include "columns/concatenate.h"
#include "expression/literals.h"

namespace croupier {

std::optional<ColumnPredicate> ToPredicate(const Expr& filter) {
  if (!filter.is_call() || filter.args().empty() || !filter.args()[0]->is_column()) return std::nullopt;
  ColumnPredicate predicate{.column = filter.args()[0]->column()};
  if (filter.is_call("isnotnull")) return predicate;
  if (filter.is_call("isnull")) return ColumnPredicate{predicate.column, true, false};

  std::vector<Batch> values;
  for (const ExprPtr& argument : std::span(filter.args()).subspan(1)) {
    if (!argument->is_literal() || IsNullLiteral(*argument) ||
        !argument->type()->Equals(filter.args()[0]->type()))
      return std::nullopt;
    values.push_back({1, {argument->value()}});
  }
  if (values.empty()) return std::nullopt;
  const std::string& name = filter.name();
  if (name == "in") predicate.one_of = Concatenate(values).columns[0];
  if (name == "=" || name == "<=>" || name == ">" || name == ">=") predicate.min = values[0].columns[0];
  if (name == "=" || name == "<=>" || name == "<" || name == "<=") predicate.max = values[0].columns[0];
  predicate.min_inclusive = name != ">";
  predicate.max_inclusive = name != "<";
  if (predicate.one_of == nullptr && predicate.min == nullptr && predicate.max == nullptr)
    return std::nullopt;
  return predicate;
}

}  // namespace croupier
