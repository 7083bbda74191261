#include "plan/rewriting.h"

#include <algorithm>

#include "expression/calls.h"
#include "plan/builders.h"

namespace croupier {
namespace {

// Counts `budget` down by the nodes of the result, and stops when it runs out.
bool FitsBudget(const Expr& expr, const Substitutions& substitutions, int64_t& budget) {
  if (expr.is_column()) {
    const auto found = substitutions.find(expr.column());
    if (found != substitutions.end()) return FitsBudget(*found->second, {}, budget);
  }
  if (--budget < 0) return false;
  return std::ranges::all_of(expr.args(),
                             [&](const ExprPtr& arg) { return FitsBudget(*arg, substitutions, budget); });
}

template <typename Node>
auto* ExpressionList(Node& node) {
  auto* const filter = std::get_if<FilterNode>(&node);
  auto* const project = std::get_if<ProjectNode>(&node);
  auto* const join = std::get_if<JoinNode>(&node);
  return filter ? &filter->predicates : project ? &project->exprs : join ? &join->conditions : nullptr;
}

using Rewritten = std::unordered_map<const Plan*, PlanPtr>;

PlanPtr RewriteOnce(const PlanPtr& plan, const std::function<PlanPtr(const PlanPtr&)>& rewrite,
                    Rewritten& done) {
  if (const auto found = done.find(plan.get()); found != done.end()) return found->second;
  std::vector<PlanPtr> inputs;
  for (const PlanPtr& input : plan->inputs) inputs.push_back(RewriteOnce(input, rewrite, done));
  PlanPtr result = rewrite(inputs == plan->inputs ? plan : WithInputs(*plan, inputs));
  done.emplace(plan.get(), result);
  return result;
}

}  // namespace

IdSet IdSetOf(const Attributes& columns) {
  IdSet ids;
  for (const Attribute& column : columns) ids.insert(column.id);
  return ids;
}

void AddReferences(std::span<const ExprPtr> exprs, IdSet& ids) {
  for (const ColumnId id : ReferencedColumns(exprs)) ids.insert(id);
}

bool RefersOnlyTo(const ExprPtr& expr, const IdSet& ids) {
  return std::ranges::all_of(ReferencedColumns(expr), [&](ColumnId id) { return ids.contains(id); });
}

bool RefersToAny(const ExprPtr& expr, const IdSet& ids) {
  return std::ranges::any_of(ReferencedColumns(expr), [&](ColumnId id) { return ids.contains(id); });
}

Attributes ColumnsAmong(const Attributes& columns, const IdSet& ids) {
  Attributes among;
  std::ranges::copy_if(columns, std::back_inserter(among),
                       [&](const Attribute& c) { return ids.contains(c.id); });
  return among;
}

Substitutions ByPosition(const Attributes& from, const Attributes& to) {
  Substitutions substitutions;
  for (size_t i = 0; i < from.size(); ++i) substitutions.emplace(from[i].id, to[i].Ref());
  return substitutions;
}

ExprPtr Substitute(const ExprPtr& expr, const Substitutions& substitutions) {
  return Rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
    const auto found = node->is_column() ? substitutions.find(node->column()) : substitutions.end();
    return found == substitutions.end() ? nullptr : found->second;
  });
}

std::vector<ExprPtr> Substitute(std::vector<ExprPtr> exprs, const Substitutions& substitutions) {
  for (ExprPtr& expr : exprs) expr = Substitute(expr, substitutions);
  return exprs;
}

bool StaysSmall(const ExprPtr& expr, const Substitutions& substitutions) {
  const auto grows = [&](ColumnId id) {
    return substitutions.contains(id) && substitutions.at(id)->is_call();
  };
  int64_t budget = kMaxExpressionDepth;
  return std::ranges::none_of(ReferencedColumns(expr), grows) || FitsBudget(*expr, substitutions, budget);
}

bool IsSmall(const Expr& expr) {
  int64_t budget = kMaxExpressionDepth;
  return FitsBudget(expr, {}, budget);
}

bool AllDeterministic(std::span<const ExprPtr> exprs) {
  return std::ranges::all_of(exprs, &Expr::deterministic);
}

std::vector<ExprPtr> TakeIf(std::vector<ExprPtr>& exprs, const std::function<bool(const ExprPtr&)>& test) {
  std::vector<ExprPtr> taken;
  for (ExprPtr& expr : std::exchange(exprs, {})) (test(expr) ? taken : exprs).push_back(std::move(expr));
  return taken;
}

void Append(std::span<const ExprPtr> more, std::vector<ExprPtr>& exprs) {
  exprs.insert(exprs.end(), more.begin(), more.end());
}

std::optional<Equality> SplitEquality(const ExprPtr& predicate, const IdSet& left_columns) {
  if (!predicate->is_call("=") && !predicate->is_call("<=>")) return std::nullopt;
  Equality equality{predicate->args()[0], predicate->args()[1], predicate->is_call("<=>")};
  if (!predicate->deterministic() || equality.left->constant() || equality.right->constant())
    return std::nullopt;
  if (RefersToAny(equality.right, left_columns)) std::swap(equality.left, equality.right);
  if (!RefersOnlyTo(equality.left, left_columns) || RefersToAny(equality.right, left_columns))
    return std::nullopt;
  return equality;
}

std::span<const ExprPtr> ExpressionsOf(const Plan& plan) {
  const auto* const exprs = ExpressionList(plan.node);
  return exprs != nullptr ? *exprs : std::span<const ExprPtr>();
}

PlanPtr WithExpressions(const Plan& plan, std::vector<ExprPtr> exprs) {
  Plan::Node node = plan.node;
  if (auto* const list = ExpressionList(node)) *list = std::move(exprs);
  return MakePlan(std::move(node), plan.inputs, plan.output);
}

PlanPtr RewriteUp(const PlanPtr& plan, const std::function<PlanPtr(const PlanPtr&)>& rewrite) {
  Rewritten done;
  return RewriteOnce(plan, rewrite, done);
}

void VisitUp(const PlanPtr& plan, const std::function<void(const PlanPtr&)>& visit) {
  RewriteUp(plan, [&](const PlanPtr& node) {
    visit(node);
    return node;
  });
}

}  // namespace croupier
