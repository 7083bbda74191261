// What rewrites of plans and their expressions have in common.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "plan/logical_plan.h"

namespace croupier {

using IdSet = std::unordered_set<ColumnId>;
using Substitutions = std::unordered_map<ColumnId, ExprPtr>;

IdSet IdSetOf(const Attributes& columns);
void AddReferences(std::span<const ExprPtr> exprs, IdSet& ids);
bool RefersOnlyTo(const ExprPtr& expr, const IdSet& ids);
bool RefersToAny(const ExprPtr& expr, const IdSet& ids);
// Those among `ids`, in their order.
Attributes ColumnsAmong(const Attributes& columns, const IdSet& ids);

// Replaces each of `from` with the column at the same position of `to`.
Substitutions ByPosition(const Attributes& from, const Attributes& to);
ExprPtr Substitute(const ExprPtr& expr, const Substitutions& substitutions);
std::vector<ExprPtr> Substitute(std::vector<ExprPtr> exprs, const Substitutions& substitutions);
// Substituting an expression that is used twice doubles it, and doing so over and over never ends. Whoever
// could do that asks one of these first.
bool StaysSmall(const ExprPtr& expr, const Substitutions& substitutions);
bool IsSmall(const Expr& expr);

bool AllDeterministic(std::span<const ExprPtr> exprs);
// Removes the expressions that pass `test`, and returns them. Both lists keep their order.
std::vector<ExprPtr> TakeIf(std::vector<ExprPtr>& exprs, const std::function<bool(const ExprPtr&)>& test);
void Append(std::span<const ExprPtr> more, std::vector<ExprPtr>& exprs);

// An equality whose `left` refers only to some columns and whose `right` refers only to others.
struct Equality {
  ExprPtr left;
  ExprPtr right;
  bool null_safe = false;
};
std::optional<Equality> SplitEquality(const ExprPtr& predicate, const IdSet& left_columns);

// Those of a Filter, a Project or a Join; other nodes refer to columns only by id.
std::span<const ExprPtr> ExpressionsOf(const Plan& plan);
PlanPtr WithExpressions(const Plan& plan, std::vector<ExprPtr> exprs);

// Replaces each node, inputs first, with what `rewrite` makes of it. A shared plan is rewritten once.
PlanPtr RewriteUp(const PlanPtr& plan, const std::function<PlanPtr(const PlanPtr&)>& rewrite);
// Inputs first; a shared plan is visited once.
void VisitUp(const PlanPtr& plan, const std::function<void(const PlanPtr&)>& visit);

}  // namespace croupier
