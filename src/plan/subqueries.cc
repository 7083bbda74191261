#include "plan/subqueries.h"

#include "expression/calls.h"
#include "expression/literals.h"
#include "plan/builders.h"
#include "plan/decorrelator.h"

namespace croupier {
namespace {

AggregateCall CountOf(std::vector<ColumnId> args) {
  return {{AggregateKind::kCount}, std::move(args), Attribute::New("count", arrow::int64())};
}

Result<PlanPtr> JoinOneRow(PlanPtr outer, const PlanPtr& plan) {
  return Decorrelator(std::move(outer), OuterReferences(plan)).JoinOneRow(plan);
}

PlanPtr WithColumn(PlanPtr plan, ExprPtr expr, Attribute column) {
  ColumnAdder adder(std::move(plan));
  adder.AddAs(std::move(expr), std::move(column));
  return adder.Finish();
}

Result<PlanPtr> JoinScalar(PlanPtr outer, const Subquery& subquery) {
  PlanPtr plan = subquery.plan;
  ExprPtr value = plan->output[0].Ref();
  if (!GivesOneRow(*plan)) {
    const AggregateCall rows = CountOf({});
    const AggregateCall first{
        {AggregateKind::kFirst}, {value->column()}, Attribute::New("first", value->type())};
    plan = MakeAggregate(plan, {{}, {rows, first}});
    ARROW_ASSIGN_OR_RAISE(ExprPtr too_many, Call(">", {rows.result.Ref(), LongLiteral(1)}));
    ARROW_ASSIGN_OR_RAISE(
        ExprPtr error,
        Call("raise_error", {StringLiteral("a subquery used as a value gave more than one row")}));
    ARROW_ASSIGN_OR_RAISE(value, Call("case", {too_many, error, first.result.Ref()}));
  }
  return JoinOneRow(std::move(outer), MakePlan(ProjectNode{{value}}, {plan}, {subquery.result}));
}

// Only whether there are rows matters.
void SimplifyExists(Subquery& subquery) {
  if (!subquery.matches.empty()) return;
  PlanPtr& plan = subquery.plan;
  while (plan->As<ProjectNode>() || plan->As<SortNode>()) plan = plan->input();
  if (OuterReferences(plan).empty()) plan = MakeOver(plan, LimitNode{1});
}

// Leaves only true matches to be found, which a hash join can do, where the subquery allows it. Returns a
// predicate over the outer plan that is true for the rows that a null would have matched.
Result<ExprPtr> SeparateNullMatches(PlanPtr& outer, Subquery& subquery) {
  if (!subquery.nulls_match) return BoolLiteral(false);
  if (subquery.matches.size() > 1 || !subquery.matches[0]->is_call("=") ||
      !OuterReferences(subquery.plan).empty()) {
    for (ExprPtr& match : subquery.matches) {
      ARROW_ASSIGN_OR_RAISE(match, Call("coalesce", {match, BoolLiteral(true)}));
    }
    return BoolLiteral(false);
  }
  const PlanPtr counted = MakeShared(subquery.plan, "subquery", false);
  subquery.plan = MakeShared(subquery.plan, "subquery", true);
  const AggregateCall rows = CountOf({});
  const AggregateCall values = CountOf({counted->output[0].id});
  outer = MakeJoin(JoinKind::kInner, outer, MakeAggregate(counted, {{}, {rows, values}}), {});

  ARROW_ASSIGN_OR_RAISE(ExprPtr has_rows, Call(">", {rows.result.Ref(), LongLiteral(0)}));
  ARROW_ASSIGN_OR_RAISE(ExprPtr has_null, Call(">", {rows.result.Ref(), values.result.Ref()}));
  ARROW_ASSIGN_OR_RAISE(ExprPtr is_null, Call("isnull", {subquery.matches[0]->args()[0]}));
  return AnyOf(std::vector{has_null, AllOf(std::vector{has_rows, is_null})});
}

}  // namespace

IdSet OuterReferences(const PlanPtr& plan) {
  IdSet references;
  VisitUp(plan, [&](const PlanPtr& node) {
    IdSet used;
    AddReferences(ExpressionsOf(*node), used);
    for (const PlanPtr& input : node->inputs) {
      for (const Attribute& column : input->output) used.erase(column.id);
    }
    references.merge(used);
  });
  return references;
}

Result<PlanPtr> JoinSubquery(PlanPtr outer, Subquery subquery) {
  if (subquery.kind == Subquery::Kind::kScalar) return JoinScalar(std::move(outer), subquery);
  SimplifyExists(subquery);
  ARROW_ASSIGN_OR_RAISE(ExprPtr matches_null, SeparateNullMatches(outer, subquery));
  const AggregateCall rows = CountOf({});
  const PlanPtr count = MakeAggregate(MakeFilter(subquery.plan, subquery.matches), {{}, {rows}});
  ARROW_ASSIGN_OR_RAISE(outer, JoinOneRow(std::move(outer), count));
  ARROW_ASSIGN_OR_RAISE(ExprPtr found, Call(">", {rows.result.Ref(), LongLiteral(0)}));
  return WithColumn(std::move(outer), AnyOf(std::vector{found, matches_null}), subquery.result);
}

Result<PlanPtr> FilterBySubquery(PlanPtr outer, Subquery subquery, bool wanted) {
  if (wanted && subquery.nulls_match) {
    ARROW_ASSIGN_OR_RAISE(outer, JoinSubquery(std::move(outer), subquery));
    return MakeFilter(std::move(outer), {subquery.result.Ref()});
  }
  SimplifyExists(subquery);
  ARROW_ASSIGN_OR_RAISE(ExprPtr matches_null, SeparateNullMatches(outer, subquery));
  ARROW_ASSIGN_OR_RAISE(ExprPtr matches_no_null, Call("not", {matches_null}));
  Decorrelator decorrelator(MakeFilter(std::move(outer), {matches_no_null}), OuterReferences(subquery.plan));
  ARROW_ASSIGN_OR_RAISE(LiftedPlan inner, decorrelator.Lift(subquery.plan));
  Append(subquery.matches, inner.conditions);
  return MakeJoin(wanted ? JoinKind::kSemi : JoinKind::kAnti, decorrelator.outer(), inner.plan,
                  inner.conditions);
}

}  // namespace croupier
