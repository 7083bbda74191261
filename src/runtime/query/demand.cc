#include "runtime/query/demand.h"

#include <algorithm>

namespace croupier {
namespace {

bool AllAmong(const std::vector<ColumnId>& columns, const std::vector<ColumnId>& others) {
  return std::ranges::all_of(columns,
                             [&](ColumnId column) { return std::ranges::count(others, column) > 0; });
}

// Dropping rows before rand() or monotonically_increasing_id() would change their values.
bool AreDeterministic(const std::vector<ExprPtr>& exprs) {
  return std::ranges::all_of(exprs, &Expr::deterministic);
}

}  // namespace

bool PassesThrough(const KeyFilter& filter, const Plan& plan) {
  const auto comes_from = [&](const PlanPtr& input) {
    return AllAmong(filter.columns, IdsOf(input->output));
  };
  if (std::ranges::none_of(plan.inputs, comes_from)) return false;
  if (const auto* node = plan.As<FilterNode>()) {
    // A scan's own predicates go first, since they are usually cheaper.
    return AreDeterministic(node->predicates) &&
           (filter.bounds != nullptr || plan.input()->As<ScanNode>() == nullptr);
  }
  if (const auto* node = plan.As<ProjectNode>()) return AreDeterministic(node->exprs);
  if (const auto* node = plan.As<JoinNode>()) return AreDeterministic(node->conditions);
  if (const auto* node = plan.As<WindowNode>()) return AllAmong(filter.columns, node->partition_by);
  return plan.As<AggregateNode>() != nullptr || plan.As<ExplodeNode>() != nullptr ||
         plan.As<SortNode>() != nullptr;
}

// This is safe for outer joins too. A row that loses its match gets null or unchanged keys, and the join
// above drops it either way.
std::vector<KeyFilter> FiltersForSide(const std::vector<KeyFilter>& filters, const Plan& join, bool left) {
  const std::vector<ColumnId> available = IdsOf(join.inputs[left ? 0 : 1]->output);
  std::vector<KeyFilter> for_side;
  for (KeyFilter filter : filters) {
    for (ColumnId& column : filter.columns) {
      for (const JoinKey& key : join.As<JoinNode>()->keys) {
        if (column == (left ? key.right : key.left) && !key.null_safe) column = left ? key.left : key.right;
      }
    }
    if (AllAmong(filter.columns, available)) for_side.push_back(std::move(filter));
  }
  return for_side;
}

}  // namespace croupier
