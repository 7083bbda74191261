#include "sql/analyzer/set_operations.h"

#include <fmt/format.h>

#include "expression/calls.h"
#include "expression/coercion.h"
#include "plan/builders.h"
#include "sql/analyzer/analyzer.h"

namespace croupier {
namespace {

// Casts each plan's columns to the types that all have in common.
Status Align(std::vector<PlanPtr>& plans) {
  Attributes common = plans[0]->output;
  for (const PlanPtr& plan : plans) {
    if (plan->output.size() != common.size()) {
      return Status::Invalid("one side has ", FormatCount(common.size(), "column"), " and the other has ",
                             plan->output.size());
    }
    for (size_t i = 0; i < common.size(); ++i) {
      ARROW_ASSIGN_OR_RAISE(common[i].type, About(fmt::format("column {}", i + 1),
                                                  CommonType(common[i].type, plan->output[i].type)));
    }
  }
  for (PlanPtr& plan : plans) {
    ProjectNode casts;
    for (size_t i = 0; i < common.size(); ++i) {
      ARROW_ASSIGN_OR_RAISE(casts.exprs.emplace_back(), Cast(plan->output[i].Ref(), common[i].type));
    }
    plan = MakePlan(std::move(casts), {plan}, WithNewIds(common));
  }
  return Status::OK();
}

bool AreSameUnion(const Syntax& a, const Syntax& b) {
  return SameName(a[0].text, "UNION") && SameName(b[0].text, "UNION") && a.Has(Tag::kAll) == b.Has(Tag::kAll);
}

}  // namespace

Result<PlanPtr> ApplySetOperator(const std::string& name, bool all, std::vector<PlanPtr> plans) {
  if (all && name != "UNION") return Status::Invalid(name, " ALL is not supported");
  ARROW_RETURN_NOT_OK(About(name, Align(plans)));
  const Attributes& columns = plans[0]->output;
  for (size_t i = 0; i < columns.size() && !all; ++i)
    ARROW_RETURN_NOT_OK(CheckComparable(columns[i].type, name));
  if (name == "UNION") {
    const PlanPtr united = MakePlan(UnionNode{}, plans, WithNewIds(columns));
    return all ? united : MakeDistinct(united);
  }
  std::vector<ExprPtr> conditions;
  for (size_t i = 0; i < columns.size(); ++i) {
    ARROW_ASSIGN_OR_RAISE(conditions.emplace_back(),
                          Call("<=>", {columns[i].Ref(), plans[1]->output[i].Ref()}));
  }
  return MakeDistinct(
      MakeJoin(name == "INTERSECT" ? JoinKind::kSemi : JoinKind::kAnti, plans[0], plans[1], conditions));
}

Result<PlanPtr> ApplySetOperators(const Syntax& chain, const std::vector<PlanPtr>& operands) {
  std::vector<PlanPtr> pending = {operands[0]};
  for (size_t i = 1; i < operands.size(); ++i) {
    const Syntax& set_operator = chain[2 * i - 1];
    pending.push_back(operands[i]);
    // A run of unions becomes one node, however long it is.
    if (i + 1 < operands.size() && AreSameUnion(set_operator, chain[2 * i + 1])) continue;
    ARROW_ASSIGN_OR_RAISE(const PlanPtr plan, At(set_operator, ApplySetOperator(Upper(set_operator[0].text),
                                                                                set_operator.Has(Tag::kAll),
                                                                                std::move(pending))));
    ARROW_RETURN_NOT_OK(CheckDepth(*plan, set_operator));
    pending = {plan};
  }
  return pending[0];
}

}  // namespace croupier
