#include <algorithm>

#include "expression/calls.h"
#include "plan/builders.h"
#include "sql/analyzer/binder.h"

namespace croupier {

Result<ExprPtr> Binder::BindSubquery(const Syntax& query, Subquery::Kind kind, const Syntax* operand,
                                     bool negated) {
  std::vector<ExprPtr> operands;
  if (operand != nullptr && operand->tag == Tag::kRow) {
    ARROW_ASSIGN_OR_RAISE(operands, BindList(*operand));
  } else if (operand != nullptr) {
    ARROW_ASSIGN_OR_RAISE(operands.emplace_back(), Bind(*operand));
  }
  ARROW_ASSIGN_OR_RAISE(const ScopedPlan relation, analyzer_.Query(query, &scope_));
  const Attributes& columns = relation.plan->output;
  const bool is_scalar = kind == Subquery::Kind::kScalar;
  const size_t needed = is_scalar ? 1 : operands.size();
  if (needed > 0 && columns.size() != needed) {
    return ErrorAt(query, "the subquery must give " + FormatCount(needed, "column") + ", not " +
                              FormatCount(columns.size()));
  }
  Subquery subquery{kind,
                    relation.plan,
                    {},
                    negated,
                    Attribute::New("subquery", is_scalar ? columns[0].type : arrow::boolean())};
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i]->deterministic())
      return Unsupported(*operand, "a non-deterministic value before IN (SELECT ...)");
    ARROW_ASSIGN_OR_RAISE(subquery.matches.emplace_back(), Call("=", {operands[i], columns[i].Ref()}));
  }
  subqueries_.push_back({subquery, &query});
  return subquery.result.Ref();
}

BoundSubquery* Binder::FindSubquery(ColumnId id) {
  const auto found =
      std::ranges::find(subqueries_, id, [](const BoundSubquery& bound) { return bound.subquery.result.id; });
  return found == subqueries_.end() ? nullptr : &*found;
}

Result<PlanPtr> Binder::JoinSubqueries(PlanPtr plan, std::span<const ExprPtr> exprs) {
  for (const ColumnId id : ReferencedColumns(exprs)) {
    BoundSubquery* const bound = FindSubquery(id);
    if (bound == nullptr || PositionOf(plan->output, id) >= 0) continue;
    // An alias can bring it to both sides of an aggregation, and a plan's ids may occur only once.
    if (!bound->subquery.plan)
      return Unsupported(*bound->syntax, "a subquery both inside and outside an aggregate");
    ARROW_ASSIGN_OR_RAISE(plan, JoinSubqueries(std::move(plan), bound->subquery.matches));
    ARROW_ASSIGN_OR_RAISE(plan, At(*bound->syntax, JoinSubquery(std::move(plan), bound->subquery)));
    ARROW_RETURN_NOT_OK(CheckDepth(*plan, *bound->syntax));
    bound->subquery.plan = nullptr;
  }
  return plan;
}

Result<PlanPtr> Binder::Filter(PlanPtr plan, const ExprPtr& condition) {
  // Plain predicates go first: a subquery may need the plan's rows twice, and nothing is pushed into those.
  std::vector<ExprPtr> predicates = Conjuncts(condition);
  const IdSet columns = IdSetOf(plan->output);
  plan = MakeFilter(
      plan, TakeIf(predicates, [&](const ExprPtr& predicate) { return RefersOnlyTo(predicate, columns); }));

  std::vector<ExprPtr> last;
  for (const ExprPtr& predicate : predicates) {
    ExprPtr test = predicate;
    bool wanted = true;
    for (; test->is_call("not"); wanted = !wanted) test = test->args()[0];
    const BoundSubquery* const bound = test->is_column() ? FindSubquery(test->column()) : nullptr;
    // A semi join leaves no column for an item of the select list to show.
    const bool is_shown = std::ranges::any_of(aliases, [&](const NamedExpr& alias) {
      return bound != nullptr && RefersToAny(alias.expr, {test->column()});
    });
    if (bound == nullptr || bound->subquery.kind != Subquery::Kind::kExists || is_shown) {
      last.push_back(predicate);
      continue;
    }
    ARROW_ASSIGN_OR_RAISE(plan, JoinSubqueries(std::move(plan), bound->subquery.matches));
    ARROW_ASSIGN_OR_RAISE(plan,
                          At(*bound->syntax, FilterBySubquery(std::move(plan), bound->subquery, wanted)));
    ARROW_RETURN_NOT_OK(CheckDepth(*plan, *bound->syntax));
  }
  ARROW_ASSIGN_OR_RAISE(plan, JoinSubqueries(std::move(plan), last));
  return MakeFilter(std::move(plan), std::move(last));
}

}  // namespace croupier
