#include <unordered_map>

#include "plan/builders.h"
#include "plan/optimizer/passes.h"
#include "plan/rewriting.h"

namespace croupier {
namespace {

// Reading such a plan again, with each use's own filters and columns, beats keeping its rows.
bool IsCheapToRepeat(const Plan& plan) {
  if (plan.inputs.empty()) return true;
  return (plan.As<FilterNode>() || plan.As<ProjectNode>()) && AllDeterministic(ExpressionsOf(plan)) &&
         IsCheapToRepeat(*plan.input());
}

// REQUIRES: IsCheapToRepeat(plan)
PlanPtr CopyWithNewIds(const Plan& plan) {
  if (plan.inputs.empty()) return MakePlan(plan.node, {}, WithNewIds(plan.output));
  PlanPtr input = CopyWithNewIds(*plan.input());
  const std::span<const ExprPtr> old_exprs = ExpressionsOf(plan);
  std::vector<ExprPtr> exprs =
      Substitute({old_exprs.begin(), old_exprs.end()}, ByPosition(plan.input()->output, input->output));
  if (plan.As<FilterNode>()) return MakeFilter(std::move(input), std::move(exprs));
  return MakePlan(ProjectNode{std::move(exprs)}, {std::move(input)}, WithNewIds(plan.output));
}

}  // namespace

PlanPtr InlineSharedPlans(const PlanPtr& plan) {
  // A rewritten plan is another object, so uses are counted by the order in which both walks meet them.
  std::unordered_map<const Plan*, int> uses;
  std::vector<const Plan*> used;
  VisitUp(plan, [&](const PlanPtr& node) {
    if (node->As<SharedNode>()) ++uses[used.emplace_back(node->input().get())];
  });
  auto next = used.begin();
  return RewriteUp(plan, [&](const PlanPtr& node) {
    if (!node->As<SharedNode>()) return node;
    if (uses[*next++] == 1) return RenameColumns(node->input(), node->output);
    return IsCheapToRepeat(*node->input()) ? RenameColumns(CopyWithNewIds(*node->input()), node->output)
                                           : node;
  });
}

}  // namespace croupier
