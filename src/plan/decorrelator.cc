#include "plan/decorrelator.h"

#include <algorithm>

#include "expression/calls.h"
#include "expression/literals.h"
#include "plan/builders.h"
#include "plan/subqueries.h"

namespace croupier {
namespace {

Status Refusal(std::string_view where) {
  return Status::NotImplemented("a reference to the outer query ", where, " is not supported");
}

// What an aggregate gives for no rows, or null where that is NULL.
Result<ExprPtr> ResultOfNoRows(const AggregateCall& call) {
  const AggregateKind kind = call.function.kind;
  if (kind == AggregateKind::kCount) return LongLiteral(0);
  if (kind != AggregateKind::kCollectList && kind != AggregateKind::kCollectSet) return ExprPtr();
  ARROW_ASSIGN_OR_RAISE(ExprPtr empty, Call("array", {}));
  return Cast(std::move(empty), call.result.type);
}

}  // namespace

bool GivesOneRow(const Plan& plan) {
  if (plan.As<ProjectNode>()) return GivesOneRow(*plan.input());
  return plan.As<AggregateNode>() != nullptr && plan.As<AggregateNode>()->keys.empty();
}

bool Decorrelator::IsCorrelated(const PlanPtr& plan) const { return !OuterReferences(plan).empty(); }

Result<Decorrelator::Domain> Decorrelator::MakeDomain() {
  const Attributes columns = ColumnsAmong(outer_->output, references_);
  if (columns.size() < references_.size() || IsCorrelated(outer_))
    return Refusal("across two levels of subqueries");
  if (!shared_outer_) {
    shared_outer_ = outer_;
    outer_ = MakeShared(shared_outer_, "outer", true);
  }
  const PlanPtr use = MakeShared(shared_outer_, "outer", false);
  AggregateNode distinct;
  for (const Attribute& column : columns)
    distinct.keys.push_back(use->output[PositionOf(outer_->output, column.id)].id);
  Domain domain{{MakeAggregate(use, std::move(distinct))}};
  domain.columns = ByPosition(columns, domain.values.plan->output);
  for (const Attribute& column : columns) {
    ARROW_ASSIGN_OR_RAISE(ExprPtr same, Call("<=>", {domain.columns.at(column.id), column.Ref()}));
    domain.values.conditions.push_back(std::move(same));
  }
  return domain;
}

Result<Decorrelator::Domain> Decorrelator::Localize(LiftedPlan& input) {
  ARROW_ASSIGN_OR_RAISE(Domain domain, MakeDomain());
  input = {MakeJoin(JoinKind::kInner, input.plan, domain.values.plan,
                    Substitute(input.conditions, domain.columns)),
           domain.values.conditions};
  return domain;
}

Result<std::vector<ColumnId>> Decorrelator::GroupingColumns(LiftedPlan& input) {
  const IdSet inner = IdSetOf(input.plan->output);
  const bool only_equalities = std::ranges::all_of(input.conditions, [&](const ExprPtr& condition) {
    return !RefersToAny(condition, inner) || SplitEquality(condition, inner);
  });
  if (!only_equalities) {
    ARROW_RETURN_NOT_OK(Localize(input));
    return GroupingColumns(input);
  }
  ColumnAdder adder(input.plan);
  std::vector<ColumnId> columns;
  for (ExprPtr& condition : input.conditions) {
    if (!RefersToAny(condition, inner)) continue;
    const Equality equality = *SplitEquality(condition, inner);
    const Attribute column = adder.Add(equality.left);
    condition = condition->WithArgs({column.Ref(), equality.right});
    columns.push_back(column.id);
  }
  input.plan = adder.Finish();
  return columns;
}

Result<LiftedPlan> Decorrelator::Lift(const PlanPtr& plan) {
  if (!IsCorrelated(plan)) return LiftedPlan{plan};
  if (plan->As<ProjectNode>()) return LiftProject(*plan);
  if (plan->As<JoinNode>()) return LiftJoin(*plan);
  if (plan->As<LimitNode>()) return LiftLimit(*plan);
  if (plan->As<UnionNode>()) return LiftUnion(*plan);
  if (plan->As<SharedNode>()) return Refusal("across two levels of subqueries");
  if (const auto* window = plan->As<WindowNode>()) return LiftWindow(plan->input(), *window);
  if (const auto* aggregate = plan->As<AggregateNode>()) {
    return aggregate->keys.empty() ? LiftOneRow(plan) : LiftAggregate(plan->input(), *aggregate);
  }

  // A sort or a repartition means nothing to the outer query, and is dropped.
  ARROW_ASSIGN_OR_RAISE(LiftedPlan lifted, Lift(plan->input()));
  if (const auto* explode = plan->As<ExplodeNode>()) lifted.plan = MakeExplode(lifted.plan, *explode);
  if (const auto* filter = plan->As<FilterNode>()) {
    std::vector<ExprPtr> own = Conjuncts(AllOf(filter->predicates));
    Append(TakeIf(own, [&](const ExprPtr& predicate) { return IsCorrelated(predicate); }), lifted.conditions);
    if (!AllDeterministic(lifted.conditions)) return Refusal("in a non-deterministic condition");
    lifted.plan = MakeFilter(lifted.plan, std::move(own));
  }
  return lifted;
}

Result<LiftedPlan> Decorrelator::LiftProject(const Plan& plan) {
  ARROW_ASSIGN_OR_RAISE(LiftedPlan lifted, Lift(plan.input()));
  std::vector<ExprPtr> exprs = plan.As<ProjectNode>()->exprs;
  if (std::ranges::any_of(exprs, [&](const ExprPtr& expr) { return IsCorrelated(expr); })) {
    ARROW_ASSIGN_OR_RAISE(const Domain domain, Localize(lifted));
    exprs = Substitute(std::move(exprs), domain.columns);
  }
  IdSet missing;
  AddReferences(lifted.conditions, missing);
  for (const Attribute& column : plan.output) missing.erase(column.id);
  const Attributes passed_on = ColumnsAmong(lifted.plan->output, missing);
  for (const Attribute& column : passed_on) exprs.push_back(column.Ref());
  lifted.plan = MakePlan(ProjectNode{std::move(exprs)}, {lifted.plan}, Concatenated(plan.output, passed_on));
  return lifted;
}

Result<LiftedPlan> Decorrelator::LiftJoin(const Plan& plan) {
  JoinNode join = *plan.As<JoinNode>();
  ARROW_ASSIGN_OR_RAISE(LiftedPlan left, Lift(plan.inputs[0]));
  ARROW_ASSIGN_OR_RAISE(LiftedPlan right, Lift(plan.inputs[1]));
  join.conditions = Conjuncts(AllOf(join.conditions));
  const std::vector<ExprPtr> correlated =
      TakeIf(join.conditions, [&](const ExprPtr& condition) { return IsCorrelated(condition); });

  if (join.kind == JoinKind::kInner) {
    Append(correlated, left.conditions);
  } else if (join.kind == JoinKind::kFull) {
    return Refusal("in a full outer join");
  } else {
    LiftedPlan& kept = join.kind == JoinKind::kRight ? right : left;
    LiftedPlan& matched = join.kind == JoinKind::kRight ? left : right;
    Append(correlated, matched.conditions);
    if (!matched.conditions.empty()) {
      ARROW_ASSIGN_OR_RAISE(const Domain domain, Localize(kept));
      Append(Substitute(std::exchange(matched.conditions, {}), domain.columns), join.conditions);
    }
  }
  Append(right.conditions, left.conditions);
  return LiftedPlan{MakeJoin(std::move(join), left.plan, right.plan), left.conditions};
}

Result<LiftedPlan> Decorrelator::LiftAggregate(const PlanPtr& input, AggregateNode aggregate) {
  ARROW_ASSIGN_OR_RAISE(LiftedPlan lifted, Lift(input));
  ARROW_ASSIGN_OR_RAISE(const std::vector<ColumnId> columns, GroupingColumns(lifted));
  for (const ColumnId column : columns) {
    if (std::ranges::count(aggregate.keys, column) == 0) aggregate.keys.push_back(column);
  }
  lifted.plan = MakeAggregate(lifted.plan, std::move(aggregate));
  return lifted;
}

// It has a row even for outer values that match nothing, and only the domain knows those.
Result<LiftedPlan> Decorrelator::LiftOneRow(const PlanPtr& plan) {
  ARROW_ASSIGN_OR_RAISE(Domain domain, MakeDomain());
  const PlanPtr over_domain = RewriteUp(plan, [&](const PlanPtr& node) {
    // A common table that the outer query also uses has the same ids inside, for its own columns.
    if (!IsCorrelated(node)) return node;
    const std::span<const ExprPtr> exprs = ExpressionsOf(*node);
    return WithExpressions(*node, Substitute({exprs.begin(), exprs.end()}, domain.columns));
  });
  ARROW_ASSIGN_OR_RAISE(
      domain.values.plan,
      Decorrelator(domain.values.plan, OuterReferences(over_domain)).JoinOneRow(over_domain));
  return domain.values;
}

Result<LiftedPlan> Decorrelator::LiftWindow(const PlanPtr& input, WindowNode window) {
  ARROW_ASSIGN_OR_RAISE(LiftedPlan lifted, Lift(input));
  ARROW_ASSIGN_OR_RAISE(const std::vector<ColumnId> columns, GroupingColumns(lifted));
  window.partition_by.insert(window.partition_by.end(), columns.begin(), columns.end());
  lifted.plan = MakeWindow(lifted.plan, std::move(window));
  return lifted;
}

Result<LiftedPlan> Decorrelator::LiftLimit(const Plan& plan) {
  const LimitNode& limit = *plan.As<LimitNode>();
  const Attribute row = Attribute::New("row_number()", arrow::int32());
  WindowNode window{.calls = {{{WindowKind::kRowNumber}, {}, row}}};
  if (const auto* sort = plan.input()->As<SortNode>()) window.order_by = sort->keys;
  ARROW_ASSIGN_OR_RAISE(LiftedPlan lifted, LiftWindow(plan.input(), std::move(window)));
  ARROW_ASSIGN_OR_RAISE(ExprPtr within,
                        Call("between", {row.Ref(), LongLiteral(limit.offset + 1),
                                         LongLiteral(limit.offset + limit.limit.value_or(INT32_MAX))}));
  lifted.plan = MakeFilter(lifted.plan, {std::move(within)});
  return lifted;
}

Result<LiftedPlan> Decorrelator::LiftUnion(const Plan& plan) {
  std::vector<PlanPtr> inputs;
  LiftedPlan result;
  Attributes domain_columns;
  for (const PlanPtr& input : plan.inputs) {
    ARROW_ASSIGN_OR_RAISE(result, Lift(input));
    ARROW_ASSIGN_OR_RAISE(const Domain domain, Localize(result));
    domain_columns = domain.values.plan->output;
    inputs.push_back(SelectColumns(result.plan, Concatenated(input->output, domain_columns)));
  }
  const Attributes united = WithNewIds(domain_columns);
  return LiftedPlan{MakePlan(UnionNode{}, std::move(inputs), Concatenated(plan.output, united)),
                    Substitute(result.conditions, ByPosition(domain_columns, united))};
}

Result<PlanPtr> Decorrelator::JoinOneRow(const PlanPtr& plan) {
  if (!IsCorrelated(plan)) return MakeJoin(JoinKind::kInner, outer_, plan, {});
  if (const auto* project = plan->As<ProjectNode>()) {
    ARROW_ASSIGN_OR_RAISE(const PlanPtr joined, JoinOneRow(plan->input()));
    ColumnAdder adder(joined);
    for (size_t i = 0; i < plan->output.size(); ++i) {
      if (PositionOf(joined->output, plan->output[i].id) < 0) adder.AddAs(project->exprs[i], plan->output[i]);
    }
    return adder.Finish();
  }

  // An outer row that matches no group gets nulls from the join, but its count is 0.
  AggregateNode aggregate = *plan->As<AggregateNode>();
  std::vector<std::pair<ExprPtr, Attribute>> repairs;
  for (AggregateCall& call : aggregate.calls) {
    ARROW_ASSIGN_OR_RAISE(ExprPtr of_no_rows, ResultOfNoRows(call));
    if (!of_no_rows) continue;
    const Attribute result = std::exchange(call.result, Attribute::New(call.result.name, call.result.type));
    ARROW_ASSIGN_OR_RAISE(ExprPtr repaired, Call("coalesce", {call.result.Ref(), std::move(of_no_rows)}));
    repairs.emplace_back(std::move(repaired), result);
  }
  ARROW_ASSIGN_OR_RAISE(const LiftedPlan groups, LiftAggregate(plan->input(), std::move(aggregate)));
  ColumnAdder adder(MakeJoin(JoinKind::kLeft, outer_, groups.plan, groups.conditions));
  for (const auto& [expr, result] : repairs) adder.AddAs(expr, result);
  return adder.Finish();
}

}  // namespace croupier
