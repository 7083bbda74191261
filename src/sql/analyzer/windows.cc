#include "sql/analyzer/windows.h"

#include <algorithm>

namespace croupier {

std::vector<ExprPtr*> InputsOf(BoundWindow& window) {
  std::vector<ExprPtr*> inputs;
  inputs.reserve(window.args.size() + window.partition_by.size() + window.order_by.size());
  for (ExprPtr& arg : window.args) inputs.push_back(&arg);
  for (ExprPtr& key : window.partition_by) inputs.push_back(&key);
  for (SortExpr& key : window.order_by) inputs.push_back(&key.expr);
  return inputs;
}

std::vector<OrderKey> AddOrderKeys(const std::vector<SortExpr>& keys, ColumnAdder& adder) {
  std::vector<OrderKey> columns;
  columns.reserve(keys.size());
  for (const SortExpr& key : keys)
    columns.push_back({adder.Add(key.expr).id, key.descending, key.nulls_first});
  return columns;
}

Result<PlanPtr> ApplyWindows(Binder& binder, PlanPtr plan) {
  if (binder.windows.empty()) return plan;
  for (BoundWindow& window : binder.windows) {
    for (const ExprPtr* input : InputsOf(window)) {
      ARROW_ASSIGN_OR_RAISE(plan, binder.JoinSubqueries(std::move(plan), {input, 1}));
    }
  }
  ColumnAdder adder(std::move(plan));
  std::vector<WindowNode> nodes;
  for (const BoundWindow& window : binder.windows) {
    WindowNode wanted{.order_by = AddOrderKeys(window.order_by, adder)};
    for (const ExprPtr& key : window.partition_by) wanted.partition_by.push_back(adder.Add(key).id);
    auto node = std::ranges::find_if(nodes, [&](const WindowNode& known) {
      return known.partition_by == wanted.partition_by && known.order_by == wanted.order_by;
    });
    if (node == nodes.end()) {
      node = nodes.insert(std::ranges::find(nodes, wanted.partition_by, &WindowNode::partition_by), wanted);
    }
    WindowCall& call = node->calls.emplace_back(WindowCall{window.function, {}, window.result});
    for (const ExprPtr& arg : window.args) call.args.push_back(adder.Add(arg).id);
  }
  plan = adder.Finish();
  for (WindowNode& node : nodes) {
    plan = MakeWindow(std::move(plan), std::move(node));
    ARROW_RETURN_NOT_OK(CheckDepth(*plan, *binder.windows[0].syntax));
  }
  return plan;
}

}  // namespace croupier
