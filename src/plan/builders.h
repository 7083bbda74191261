// Makes plan nodes, each with all the columns that it has. Nothing is checked here.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "plan/logical_plan.h"

namespace croupier {

// Deeper plans are refused, because everything that walks one recurses.
inline constexpr int kMaxPlanDepth = 1000;

PlanPtr MakePlan(Plan::Node node, std::vector<PlanPtr> inputs, Attributes output);
// For a node that passes its input's columns on: Sort, Limit or Repartition.
PlanPtr MakeOver(PlanPtr input, Plan::Node node);
PlanPtr WithInputs(const Plan& plan, std::vector<PlanPtr> inputs);

// These fill in `columns`.
PlanPtr MakeScan(ScanNode scan);
PlanPtr MakeSource(SourcePtr source, std::string name);

// Without predicates it returns the input.
PlanPtr MakeFilter(PlanPtr input, std::vector<ExprPtr> predicates);
PlanPtr MakeJoin(JoinKind kind, PlanPtr left, PlanPtr right, std::vector<ExprPtr> conditions);
PlanPtr MakeJoin(JoinNode join, PlanPtr left, PlanPtr right);
PlanPtr MakeAggregate(PlanPtr input, AggregateNode aggregate);
PlanPtr MakeDistinct(const PlanPtr& input);
PlanPtr MakeWindow(PlanPtr input, WindowNode window);
PlanPtr MakeExplode(PlanPtr input, ExplodeNode explode);

// One use of a plan that may have several. At most one use in a tree may keep the plan's own ids.
PlanPtr MakeShared(PlanPtr input, std::string name, bool keep_ids);

// Exactly these columns of the input, under these names.
PlanPtr SelectColumns(PlanPtr input, const Attributes& columns);
// The input's columns, in their order, under the ids and names of `output`.
PlanPtr RenameColumns(PlanPtr input, Attributes output);
Attributes WithNewIds(Attributes columns);

// Adds computed columns to a plan, for nodes that take only columns.
class ColumnAdder {
 public:
  explicit ColumnAdder(PlanPtr input);

  // The column that holds `expr`: the input's own, one added before, or a new one.
  Attribute Add(const ExprPtr& expr);
  // `column` must be new.
  void AddAs(ExprPtr expr, Attribute column);
  // The input itself if nothing was added.
  PlanPtr Finish() const;

 private:
  PlanPtr input_;
  std::vector<ExprPtr> exprs_;
  Attributes output_;
  std::unordered_map<ExprPtr, Attribute, ExprHash, ExprEqual> known_;
};

}  // namespace croupier
