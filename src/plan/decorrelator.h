// Frees a subquery's plan of its references to an outer plan, so that the two can be joined.
//
// Predicates with such references are lifted to the top, where they become the join's conditions. Where one
// cannot pass a node, the subquery is instead computed for each distinct value of the outer columns.
#pragma once

#include <vector>

#include "plan/rewriting.h"

namespace croupier {

// For a given outer row, the subquery's rows are those of `plan` that satisfy `conditions`.
struct LiftedPlan {
  PlanPtr plan;
  std::vector<ExprPtr> conditions;
};

class Decorrelator {
 public:
  Decorrelator(PlanPtr outer, IdSet references)
      : outer_(std::move(outer)), references_(std::move(references)) {}

  Result<LiftedPlan> Lift(const PlanPtr& plan);

  // The outer plan with the columns of `plan`. REQUIRES: GivesOneRow(*plan)
  Result<PlanPtr> JoinOneRow(const PlanPtr& plan);

  // To be joined in place of the one that was given, which Lift may have come to share.
  const PlanPtr& outer() const { return outer_; }

 private:
  // The distinct values of the outer columns.
  struct Domain {
    LiftedPlan values;
    Substitutions columns;
  };

  bool IsCorrelated(const PlanPtr& plan) const;
  bool IsCorrelated(const ExprPtr& expr) const { return RefersToAny(expr, references_); }
  Result<Domain> MakeDomain();
  // Joins `input` to the domain, whose columns can then stand in for the outer ones.
  Result<Domain> Localize(LiftedPlan& input);
  // Columns such that the conditions take or leave all rows that agree in them.
  Result<std::vector<ColumnId>> GroupingColumns(LiftedPlan& input);

  Result<LiftedPlan> LiftProject(const Plan& plan);
  Result<LiftedPlan> LiftJoin(const Plan& plan);
  Result<LiftedPlan> LiftAggregate(const PlanPtr& input, AggregateNode aggregate);
  Result<LiftedPlan> LiftOneRow(const PlanPtr& plan);
  Result<LiftedPlan> LiftWindow(const PlanPtr& input, WindowNode window);
  Result<LiftedPlan> LiftLimit(const Plan& plan);
  Result<LiftedPlan> LiftUnion(const Plan& plan);

  PlanPtr outer_;
  const IdSet references_;
  PlanPtr shared_outer_;
};

// Whether it is an aggregate without keys, or projections of one.
bool GivesOneRow(const Plan& plan);

}  // namespace croupier
